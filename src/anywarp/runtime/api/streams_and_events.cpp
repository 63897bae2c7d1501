// Streams, host callbacks and events.
#include "entry.h"

using namespace anywarp;

namespace {

// Priorities are kept and reported. Work starts in the order in which it becomes ready.
constexpr int kLeastPriority = 0, kGreatestPriority = -5;

struct Callback {
  Device& device;
  cudaHostFn_t function;        // is skipped after a failure
  cudaStreamCallback_t legacy;  // is told of it
  cudaStream_t stream;
  void* data;

  static void run_and_delete(void* argument) {
    std::unique_ptr<Callback> self(static_cast<Callback*>(argument));
    self->device.flush_output();
    cudaError_t status = self->device.fault();
    this_thread().in_callback = true;
    if (self->legacy)
      self->legacy(self->stream, status, self->data);
    else if (status == cudaSuccess)
      self->function(self->data);
    this_thread().in_callback = false;
  }
};

cudaError_t add_callback(cudaStream_t handle, cudaHostFn_t function, cudaStreamCallback_t legacy,
                         void* data) {
  return with_stream(handle, [&](Context& context, const StreamRef& stream) {
    if (!function && !legacy) return cudaErrorInvalidValue;
    auto* callback = new Callback{context.device, function, legacy, handle, data};
    context.enqueue(stream).call(Callback::run_and_delete, callback);
    return cudaSuccess;
  });
}

template <class Body> cudaError_t with_event(cudaEvent_t handle, Body body) {
  return with_context([&](Context& context) -> cudaError_t {
    Event* event = context.streams.find(handle);
    return event ? body(context, *event) : cudaErrorInvalidResourceHandle;
  });
}

bool is_pending(const Event& event) { return event.marker && !event.marker->reached(); }
bool is_timed(const Event& event) { return !(event.flags & cudaEventDisableTiming); }

}  // namespace

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, kLeastPriority);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return with_context([&](Context& context) {
    if (!stream || !has_only(flags, cudaStreamNonBlocking)) return cudaErrorInvalidValue;
    int clamped = larger(kGreatestPriority, smaller(priority, kLeastPriority));
    return answer(stream, context.streams.create(flags, clamped));
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t handle) {
  return with_context([&](Context& context) {
    return context.streams.destroy(handle) ? cudaSuccess : cudaErrorInvalidResourceHandle;
  });
}

cudaError_t cudaStreamGetFlags(cudaStream_t handle, unsigned* flags) {
  return with_stream(
      handle, [&](Context&, const StreamRef& stream) { return answer(flags, stream->flags); });
}

cudaError_t cudaStreamGetPriority(cudaStream_t handle, int* priority) {
  return with_stream(handle, [&](Context&, const StreamRef& stream) {
    return answer(priority, stream->priority);
  });
}

cudaError_t cudaStreamGetDevice(cudaStream_t handle, int* device) {
  return with_stream(handle, [&](Context&, const StreamRef&) { return answer(device, 0); });
}

cudaError_t cudaStreamGetId(cudaStream_t handle, unsigned long long* id) {
  return with_stream(handle,
                     [&](Context&, const StreamRef& stream) { return answer(id, stream->id); });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least) *least = kLeastPriority;
  if (greatest) *greatest = kGreatestPriority;
  return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t handle, cudaStreamCaptureStatus* status) {
  return with_stream(handle, [&](Context&, const StreamRef&) {
    return answer(status, cudaStreamCaptureStatusNone);
  });
}

cudaError_t cudaStreamQuery(cudaStream_t handle) {
  return with_stream(handle, [](Context& context, const StreamRef& stream) {
    return context.streams.unfinished(stream.get()).empty() ? context.observe() : cudaErrorNotReady;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
  return with_stream(handle, [](Context& context, const StreamRef& stream) {
    return context.synchronize(stream.get());
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event_handle, unsigned flags) {
  return with_stream(handle, [&](Context& context, const StreamRef& stream) {
    const Event* event = context.streams.find(event_handle);
    if (!event) return cudaErrorInvalidResourceHandle;
    if (flags != cudaEventWaitDefault) return cudaErrorInvalidValue;
    if (MarkerRef marker = event->marker) context.enqueue(stream).wait_for(marker);
    return cudaSuccess;
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t handle, cudaStreamCallback_t callback, void* data,
                                  unsigned flags) {
  return flags ? record(cudaErrorInvalidValue) : add_callback(handle, nullptr, callback, data);
}

cudaError_t cudaLaunchHostFunc(cudaStream_t handle, cudaHostFn_t function, void* data) {
  return add_callback(handle, function, nullptr, data);
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return with_context([&](Context& context) {
    unsigned allowed = cudaEventBlockingSync | cudaEventDisableTiming;
    if (flags & cudaEventDisableTiming) allowed |= cudaEventInterprocess;
    if (!event || !has_only(flags, allowed)) return cudaErrorInvalidValue;
    return answer(event, context.streams.create_event(flags));
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t handle) {
  return with_context([&](Context& context) {
    return context.streams.destroy(handle) ? cudaSuccess : cudaErrorInvalidResourceHandle;
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event_handle, cudaStream_t handle,
                                     unsigned flags) {
  return with_stream(handle, [&](Context& context, const StreamRef& stream) {
    if (flags != cudaEventRecordDefault) return cudaErrorInvalidValue;
    Queue& queue = context.enqueue(stream);
    Event* event = context.streams.find(event_handle);
    if (!event) return cudaErrorInvalidResourceHandle;
    event->marker = is_timed(*event) ? queue.timestamp() : queue.end();
    return cudaSuccess;
  });
}

cudaError_t cudaEventQuery(cudaEvent_t handle) {
  return with_event(handle, [](Context& context, const Event& event) {
    return is_pending(event) ? cudaErrorNotReady : context.observe();
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t handle) {
  return with_event(
      handle, [](Context& context, const Event& event) { return context.wait(event.marker); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  if (!milliseconds) return record(cudaErrorInvalidValue);
  return with_event(start, [&](Context& context, const Event& first) {
    const Event* last = context.streams.find(end);
    if (!last || !is_timed(first) || !is_timed(*last) || !first.marker || !last->marker)
      return cudaErrorInvalidResourceHandle;
    if (is_pending(first) || is_pending(*last)) return cudaErrorNotReady;
    int64_t elapsed = last->marker->nanoseconds() - first.marker->nanoseconds();
    return answer(milliseconds, float(double(elapsed) / kMillisecond));
  });
}
