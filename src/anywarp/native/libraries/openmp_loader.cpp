// Loads the copy of LLVM's OpenMP library that a program carries. It needs no C++ library.
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#pragma GCC visibility push(hidden)
namespace __anywarp_openmp {

inline const unsigned char bytes[] = {
#embed <libomp.so>
};
inline pthread_once_t once = PTHREAD_ONCE_INIT;
inline void* library;

[[noreturn]] inline void fail(const char* reason) {
  fprintf(stderr, "anywarp: error: cannot load OpenMP's library: %s\n", reason);
  abort();
}

// The library refuses to run beside a second copy of itself, so one that is there already serves.
inline void* loaded_already() {
  Dl_info found;
  void* function = dlsym(RTLD_DEFAULT, "__kmpc_fork_call");
  const char* name = function && dladdr(function, &found) ? found.dli_fname : "libomp.so";
  return dlopen(name, RTLD_NOW | RTLD_NOLOAD);
}

inline void load() {
  if ((library = loaded_already())) return;
  // The file stays open, or the next one to take its number would pass for it.
  const int file = memfd_create("libomp.so", MFD_CLOEXEC);
  if (file < 0 || write(file, bytes, sizeof bytes) != sizeof bytes) fail("no room for it");
  char process[32] = {}, path[64];  // a debugger would take /proc/self for its own
  if (readlink("/proc/self", process, sizeof process - 1) < 0) fail("/proc is not mounted");
  snprintf(path, sizeof path, "/proc/%s/fd/%d", process, file);
  if (!(library = dlopen(path, RTLD_NOW))) fail(dlerror());
}

extern "C" inline __attribute__((used, noinline)) void* __anywarp_openmp_function(const char* name) {
  pthread_once(&once, load);
  void* function = dlsym(library, name);
  if (!function) fail(dlerror());
  return function;
}

}  // namespace __anywarp_openmp
#pragma GCC visibility pop
