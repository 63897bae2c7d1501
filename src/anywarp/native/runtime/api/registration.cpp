// The calls that the compiler adds to a translation unit, to announce its device code.
#include <dlfcn.h>
#include <link.h>

#include "entry.h"

using namespace anywarp;

namespace {

struct ContainerWrapper {
  int magic, version;
  const void* data;
};

bool is_in_main_program(const void* address) {
  Dl_info info;
  link_map* object = nullptr;
  bool found = dladdr1(address, &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  return !found || !object->l_prev;
}

Binary& binary_of(void** handle) { return *reinterpret_cast<Binary*>(handle); }

}  // namespace

extern "C" {

void** __cudaRegisterFatBinary(void* wrapper) {
  const void* container = static_cast<ContainerWrapper*>(wrapper)->data;
  bool in_main_program = is_in_main_program(container);
  Process& process = Process::instance();
  Lock lock(process.mutex);
  return reinterpret_cast<void**>(process.registry.add(container, in_main_program));
}

void __cudaRegisterFunction(void** handle, const void* stub, const char*, const char* name, int,
                            uint3*, uint3*, dim3*, dim3*, int*) {
  Process& process = Process::instance();
  Lock lock(process.mutex);
  process.registry.add_kernel(binary_of(handle), {stub, name});
}

void __cudaRegisterVar(void** handle, void* host_copy, const char*, const char* name, int, size_t,
                       int, int) {
  Lock lock(Process::instance().mutex);
  binary_of(handle).variables.push_back({host_copy, name});
}

// The driver renames __cudaRegisterFatBinaryEnd to this, so that a build which picks up NVIDIA's
// runtime by mistake fails to link, and says why.
void needs_anywarps_libcudart_not_nvidias(void** handle) {
  Process& process = Process::instance();
  Lock lock(process.mutex);
  // Opening a GPU is slow and does not survive a fork, so it waits until it is needed.
  const Binary& binary = binary_of(handle);
  bool may_take_gpu = binary.container && binary.container->has_gpu_image();
  if (binary.variables.empty() || (may_take_gpu && !process.has_context())) return;
  process.context().modules.load_if_it_has_variables(binary);
}

// Host code that was built for a GPU calls this before it first uses a managed variable.
void* const* __anywarp_find_managed(void* host_copy) {
  Process& process = Process::instance();
  Lock lock(process.mutex);
  return &process.context().modules.find_managed(host_copy);
}

// Called at exit, and when a shared library is closed.
void __cudaUnregisterFatBinary(void** handle) {
  Process& process = Process::instance();
  Lock lock(process.mutex);
  bool is_idle = process.has_context() && process.may_call() && process.context().drain();
  // The program's own kernels stay, for the static destructors that have yet to run.
  Binary& binary = binary_of(handle);
  if (binary.is_in_main_program) return;
  if (process.has_context()) {
    process.context().modules.unload(binary, !is_idle);
    process.context().modules.forget_managed(binary);
  }
  process.registry.remove(&binary);
}

}  // extern "C"
