#include "threading.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "processor.h"
#include "report.h"

namespace anywarp {
namespace {

constexpr uint64_t kSecond = 1000 * kMillisecond;

}  // namespace

void pin_own_code() {
  Dl_info self;
  if (dladdr(reinterpret_cast<void*>(pin_own_code), &self))
    dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

uint64_t now_nanoseconds() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * kSecond + now.tv_nsec;
}

void start_thread(const char* name, void* (*body)(void*), void* argument) {
  pin_own_code();
  sigset_t all_but_faults, previous;
  sigfillset(&all_but_faults);
  for (int fault : kFaultSignals) sigdelset(&all_but_faults, fault);

  pthread_sigmask(SIG_SETMASK, &all_but_faults, &previous);
  pthread_t thread;
  int error = pthread_create(&thread, nullptr, body, argument);
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  if (error) {
    report_error("cannot start a thread: %s", strerror(error));
    report_help("set ANYWARP_WORKERS to a smaller number");
    abort();
  }
  pthread_setname_np(thread, name);
  pthread_detach(thread);
}

void Mutex::lock_contended() {
  for (int attempt = 0; attempt < 200; ++attempt) {
    relax_processor();
    if (pthread_mutex_trylock(&handle_) == 0) return;
  }
  pthread_mutex_lock(&handle_);
}

Condition::Condition() {
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  pthread_cond_init(&handle_, &attributes);
  pthread_condattr_destroy(&attributes);
}

void Condition::wait_at_most(Mutex& mutex, uint64_t nanoseconds) {
  uint64_t end = now_nanoseconds() + nanoseconds;
  timespec deadline = {time_t(end / kSecond), long(end % kSecond)};
  pthread_cond_timedwait(&handle_, &mutex.handle_, &deadline);
}

}  // namespace anywarp
