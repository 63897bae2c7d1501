// Streams, host callbacks and events.
#include "work.h"

using namespace anywarp;

namespace {

// Priorities are kept and reported. Work starts in the order in which it becomes ready.
constexpr int kLeastPriority = 0, kGreatestPriority = -5;

cudaError_t add_callback(cudaStream_t handle, cudaHostFn_t function, cudaStreamCallback_t legacy,
                         void* data) {
  return with_stream(handle, [&](Context& context, const StreamRef& stream) {
    if (!function && !legacy) return cudaErrorInvalidValue;
    if (context.captures.intercept(*stream))
      return legacy ? context.captures.refuse(*stream)
                    : capture<HostWork>(context, *stream, cudaHostNodeParams{function, data});
    queue_callback(context, context.enqueue(stream), function, data, legacy, handle);
    return cudaSuccess;
  });
}

template <class Body> cudaError_t with_event(cudaEvent_t handle, Body body) {
  return with_context([&](Context& context) -> cudaError_t {
    if (cudaError_t error = context.captures.check_event(handle)) return error;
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

// These two advise a GPU's cache.
cudaError_t cudaStreamSetAttribute(cudaStream_t handle, cudaStreamAttrID id,
                                   const cudaStreamAttrValue* value) {
  return with_stream(handle, [&](Context&, const StreamRef&) {
    return valid_if(value && id == cudaStreamAttributeAccessPolicyWindow);
  });
}

cudaError_t cudaCtxResetPersistingL2Cache() { return cudaSuccess; }

cudaError_t cudaStreamQuery(cudaStream_t handle) {
  return with_stream(handle, [](Context& context, const StreamRef& stream) {
    if (context.captures.intercept(*stream)) return context.captures.refuse(*stream);
    return context.streams.unfinished(stream.get()).empty() ? context.observe() : cudaErrorNotReady;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
  return with_stream(handle, [](Context& context, const StreamRef& stream) {
    if (context.captures.intercept(*stream)) return context.captures.refuse(*stream);
    return context.synchronize(stream.get());
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event_handle, unsigned flags) {
  return with_stream(handle, [&](Context& context, const StreamRef& stream) {
    const Event* event = context.streams.find(event_handle);
    if (!event) return cudaErrorInvalidResourceHandle;
    if (!has_only(flags, cudaEventWaitExternal)) return cudaErrorInvalidValue;
    bool is_captured = context.captures.intercept(*stream);
    if (flags == cudaEventWaitExternal)
      return is_captured
                 ? capture<EventWork>(context, *stream, cudaGraphNodeTypeWaitEvent, event_handle)
                 : cudaErrorIllegalState;
    if (context.captures.holds_event(event_handle) || (is_captured && event->marker))
      return context.captures.wait_for_event(*stream, event_handle);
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
    context.captures.forget_event(handle);
    return context.streams.destroy(handle) ? cudaSuccess : cudaErrorInvalidResourceHandle;
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event_handle, cudaStream_t handle,
                                     unsigned flags) {
  return with_stream(handle, [&](Context& context, const StreamRef& stream) {
    if (!has_only(flags, cudaEventRecordExternal)) return cudaErrorInvalidValue;
    if (context.captures.intercept(*stream)) {
      if (!context.streams.find(event_handle)) return cudaErrorInvalidResourceHandle;
      if (flags == cudaEventRecordDefault)
        return context.captures.record_event(*stream, event_handle);
      return capture<EventWork>(context, *stream, cudaGraphNodeTypeEventRecord, event_handle);
    }
    if (flags == cudaEventRecordExternal) return cudaErrorIllegalState;
    context.captures.forget_event(event_handle);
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
    if (cudaError_t error = context.captures.check_event(end)) return error;
    const Event* last = context.streams.find(end);
    if (!last || !is_timed(first) || !is_timed(*last) || !first.marker || !last->marker)
      return cudaErrorInvalidResourceHandle;
    if (is_pending(first) || is_pending(*last)) return cudaErrorNotReady;
    return answer(milliseconds, last->marker->milliseconds_since(*first.marker));
  });
}
