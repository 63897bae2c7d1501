// The process's state, and the calls that report errors.
#include "entry.h"

#include "../observer.h"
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

bool Process::may_call() const {
  return !this_thread().in_callback && !(context_ && context_->device.runs_on_this_thread());
}

ThreadState& this_thread() { return shared_state(kOwnState).thread(); }

cudaError_t record(cudaError_t result) {
  if (observer) observer->returned(result);
  if (result != cudaSuccess && result != cudaErrorNotReady) this_thread().last_error = result;
  return result;
}

}  // namespace anywarp

using namespace anywarp;

// On a GPU even a sticky error is cleared here, until the next call returns it again.
cudaError_t cudaPeekAtLastError() { return this_thread().last_error; }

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
