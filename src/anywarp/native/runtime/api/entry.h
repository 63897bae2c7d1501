// The way into the runtime, which every API function takes.
#pragma once

#include <cuda_runtime_api.h>

#include "../context.h"
#include "../environment.h"

namespace anywarp {

// Never destroyed, so that static destructors may still call CUDA.
class Process {
 public:
  static Process& instance();

  // Call this with the mutex held. The device is opened on first use.
  Context& context();
  bool has_context() const { return context_; }
  // Call this with the mutex held. It is read on first use, since `main` may set the variables.
  const Environment& environment();
  // False in a stream callback, or in a signal handler that interrupted a kernel.
  bool may_call() const;

  Mutex mutex;
  Registry registry;

 private:
  Context* context_ = nullptr;
  std::optional<Environment> environment_;
};

struct ThreadState {
  cudaError_t last_error;
  bool in_callback;
  cudaStream_t default_stream;  // what stream 0 stands for in the present call
};

ThreadState& this_thread();

inline cudaStream_t resolve(cudaStream_t handle) {
  return handle ? handle : this_thread().default_stream;
}

// Whether calls follow ROCm's rules where those differ from CUDA's.
inline bool follows_hip() { return Process::instance().registry.has_hip; }

// Keeps a failure for cudaGetLastError, and returns it.
cudaError_t record(cudaError_t result);
// Says on stderr what anywarp does not support, and returns the error for that.
cudaError_t lacking(const char* what);

// Runs `body()` under the lock, and records its result. It opens no device.
template <class Body> cudaError_t with_visible_device(Body body) {
  Process& process = Process::instance();
  Lock lock(process.mutex);
  return record(process.environment().hides_device ? cudaErrorNoDevice : body());
}

// The same for `body(context)`. It runs after a kernel has failed too, as device queries must.
template <class Body> cudaError_t with_any_context(Body body) {
  return with_visible_device([&]() -> cudaError_t {
    Process& process = Process::instance();
    return process.may_call() ? body(process.context()) : cudaErrorNotPermitted;
  });
}

template <class Body> cudaError_t with_context(Body body) {
  return with_any_context([&](Context& context) -> cudaError_t {
    return context.sticky_error() ? context.sticky_error() : body(context);
  });
}

// A call with nothing to do succeeds whatever its other arguments are, and after a failure too.
inline cudaError_t nothing_to_do() {
  return with_visible_device([] { return cudaSuccess; });
}

// For a call that CUDA holds to be unsafe during a capture. ROCm says so only of allocation.
inline cudaError_t check_unsafe_in_cuda(Context& context) {
  return follows_hip() ? cudaSuccess : context.captures.check_unsafe_call();
}

// Makes the body of such a call.
template <class Body> auto unsafe_in_capture(Body body) {
  return [=](Context& context, auto&... more) -> cudaError_t {
    cudaError_t error = check_unsafe_in_cuda(context);
    return error ? error : body(context, more...);
  };
}

// Any use of the legacy stream fails while a stream that it would wait for is captured.
template <class Body> cudaError_t with_stream(cudaStream_t handle, Body body) {
  return with_context([&](Context& context) -> cudaError_t {
    StreamRef stream = context.streams.find(resolve(handle));
    if (!stream) return cudaErrorInvalidResourceHandle;
    if (cudaError_t error = context.captures.check_implicit_wait(*stream)) return error;
    return body(context, stream);
  });
}

// For a call that a graph has no node for.
template <class Body> cudaError_t with_uncaptured_stream(cudaStream_t handle, Body body) {
  return with_stream(handle, [&](Context& context, const StreamRef& stream) -> cudaError_t {
    return context.captures.find(*stream) ? context.captures.refuse(*stream)
                                          : body(context, stream);
  });
}

// Follows a launch, and waits for it if the environment says so.
inline cudaError_t launched(Context& context, const Stream& stream) {
  return Process::instance().environment().launches_block ? context.synchronize(&stream)
                                                          : cudaSuccess;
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

constexpr bool is_this_device(cudaMemLocation location) {
  return location.type == cudaMemLocationTypeDevice && location.id == 0;
}

constexpr bool is_for_this_device(const cudaMemPoolProps& pool) {
  return pool.allocType == cudaMemAllocationTypePinned && is_this_device(pool.location);
}

}  // namespace anywarp
