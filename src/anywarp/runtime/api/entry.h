// The way into the runtime, which every API function takes.
#pragma once

#include <cuda_runtime_api.h>

#include "../context.h"

namespace anywarp {

// Never destroyed, so that static destructors may still call CUDA.
class Process {
 public:
  static Process& instance();

  // Call this with the mutex held. The device is opened on first use.
  Context& context();
  bool has_context() const { return context_; }
  // False in a stream callback, or in a signal handler that interrupted a kernel.
  bool may_call() const;

  Mutex mutex;
  Registry registry;

 private:
  Context* context_ = nullptr;
};

struct ThreadState {
  cudaError_t last_error;
  bool in_callback;
};

ThreadState& this_thread();

// Keeps a failure for cudaGetLastError, and returns it.
cudaError_t record(cudaError_t result);

// Runs `body(context)` under the lock, and records its result. It runs after a kernel has failed
// too, as device queries and cudaDeviceReset must.
template <class Body> cudaError_t with_any_context(Body body) {
  Process& process = Process::instance();
  Lock lock(process.mutex);
  return record(process.may_call() ? body(process.context()) : cudaErrorNotPermitted);
}

template <class Body> cudaError_t with_context(Body body) {
  return with_any_context([&](Context& context) -> cudaError_t {
    return context.sticky_error() ? context.sticky_error() : body(context);
  });
}

template <class Body> cudaError_t with_stream(cudaStream_t handle, Body body) {
  return with_context([&](Context& context) -> cudaError_t {
    StreamRef stream = context.streams.find(handle);
    return stream ? body(context, stream) : cudaErrorInvalidResourceHandle;
  });
}

// Stores a call's answer where the caller asked for it.
template <class Place, class Value> cudaError_t answer(Place* place, const Value& value) {
  if (!place) return cudaErrorInvalidValue;
  *place = value;
  return cudaSuccess;
}

constexpr cudaError_t valid_if(bool condition) {
  return condition ? cudaSuccess : cudaErrorInvalidValue;
}

constexpr bool has_only(unsigned flags, unsigned allowed) { return !(flags & ~allowed); }

// A program sees one device.
constexpr cudaError_t check_device(int ordinal) {
  return ordinal == 0 ? cudaSuccess : cudaErrorInvalidDevice;
}

}  // namespace anywarp
