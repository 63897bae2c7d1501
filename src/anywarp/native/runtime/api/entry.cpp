// The process's state, and the calls that report errors.
#include "entry.h"

#include "../observer.h"
#include "../support/report.h"
#include "sharing.h"

namespace anywarp {
namespace {

const SharedState kOwnState = {
    []() -> Process& {
      static Process* process = new Process;
      return *process;
    },
    []() -> ThreadState& {
      static thread_local ThreadState state;
      return state;
    },
};

}  // namespace

Process& Process::instance() {
  load_observer();
  return shared_state(kOwnState).process();
}

Context& Process::context() {
  if (!context_) {
    context_ = new Context(registry.open_device(!observer), registry, mutex);
    context_->modules.reload_all();
  }
  return *context_;
}

const Environment& Process::environment() {
  return environment_ ? *environment_ : environment_.emplace(registry);
}

bool Process::may_call() const {
  return !this_thread().in_callback && !(context_ && context_->device.runs_on_this_thread());
}

ThreadState& this_thread() { return shared_state(kOwnState).thread(); }

cudaError_t record(cudaError_t result) {
  if (observer) observer->returned(result);
  if (result != cudaSuccess && result != cudaErrorNotReady) this_thread().last_error = result;
  return result;
}

cudaError_t lacking(const char* what) {
  report_error("anywarp does not support %s", what);
  return cudaErrorNotSupported;
}

}  // namespace anywarp

using namespace anywarp;

// It is here, and not with the rest of HIP, because HIP's header refers to it only weakly.
extern "C" void __hipAnnounceProgram() {
  Process& process = Process::instance();
  Lock lock(process.mutex);
  process.registry.has_hip = true;
}

// On a GPU even a sticky error is cleared here, until the next call returns it again. The lack of a
// device is not.
cudaError_t cudaPeekAtLastError() {
  Process& process = Process::instance();
  Lock lock(process.mutex);
  return process.environment().hides_device ? cudaErrorNoDevice : this_thread().last_error;
}

cudaError_t cudaGetLastError() {
  cudaError_t error = cudaPeekAtLastError();
  this_thread().last_error = cudaSuccess;
  return error;
}

const char* cudaGetErrorName(cudaError_t error) {
  switch (int(error)) {
#define __ANYWARP_ERROR(name, value, text) \
  case name: return #name;
#include <anywarp/error_codes.h>
#undef __ANYWARP_ERROR
  }
  return "unrecognized error code";
}

const char* cudaGetErrorString(cudaError_t error) {
  switch (int(error)) {
#define __ANYWARP_ERROR(name, value, text) \
  case name: return text;
#include <anywarp/error_codes.h>
#undef __ANYWARP_ERROR
  }
  return "unrecognized error code";
}
