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
    if (context.captures.find(*stream))
      return legacy ? context.captures.refuse(*stream)
                    : capture<HostWork>(context, *stream, cudaHostNodeParams{function, data});
    queue_callback(context, context.enqueue(stream), function, data, legacy, handle);
    return cudaSuccess;
  });
}

int clamp_priority(int priority) {
  return larger(kGreatestPriority, smaller(priority, kLeastPriority));
}

// CUDA refuses these questions about a stream that is being captured, and ROCm does not.
template <class Body> cudaError_t ask_stream(cudaStream_t handle, Body body) {
  return follows_hip() ? with_stream(handle, body) : with_uncaptured_stream(handle, body);
}

// For a call that asks whether an event has been reached, or waits for that.
template <class Body> cudaError_t with_event(cudaEvent_t handle, Body body) {
  return with_context([&](Context& context) -> cudaError_t {
    if (cudaError_t error = context.captures.check_event(handle, true)) return error;
    Event* event = context.streams.find(handle);
    return event ? unsafe_in_capture(body)(context, *event) : cudaErrorInvalidResourceHandle;
  });
}

bool is_valid(const cudaAccessPolicyWindow& window) {
  return window.hitRatio >= 0 && window.hitRatio <= 1 &&
         window.missProp != cudaAccessPropertyPersisting;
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
    return answer(stream, context.streams.create(flags, clamp_priority(priority)));
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t handle) {
  return with_context([&](Context& context) {
    StreamRef stream = context.streams.find(handle);
    if (!context.streams.destroy(handle)) return cudaErrorInvalidResourceHandle;
    context.captures.abandon(*stream);
    return cudaSuccess;
  });
}

cudaError_t cudaStreamGetFlags(cudaStream_t handle, unsigned* flags) {
  return ask_stream(
      handle, [&](Context&, const StreamRef& stream) { return answer(flags, stream->flags); });
}

cudaError_t cudaStreamGetPriority(cudaStream_t handle, int* priority) {
  return with_stream(handle, [&](Context& context, const StreamRef& stream) {
    if (context.captures.is_spoiled(*stream)) return cudaErrorStreamCaptureInvalidated;
    return answer(priority, stream->priority);
  });
}

cudaError_t cudaStreamGetDevice(cudaStream_t handle, int* device) {
  return ask_stream(handle, [&](Context&, const StreamRef&) { return answer(device, 0); });
}

cudaError_t cudaStreamGetId(cudaStream_t handle, unsigned long long* id) {
  return ask_stream(handle,
                    [&](Context&, const StreamRef& stream) { return answer(id, stream->id); });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return with_context([&](Context&) {
    if (least) *least = kLeastPriority;
    if (greatest) *greatest = kGreatestPriority;
    return cudaSuccess;
  });
}

// A window only advises a GPU's cache.
cudaError_t cudaStreamSetAttribute(cudaStream_t handle, cudaStreamAttrID id,
                                   const cudaStreamAttrValue* value) {
  return with_stream(handle, [&](Context&, const StreamRef& stream) {
    if (!value) return cudaErrorInvalidValue;
    if (id == cudaStreamAttributePriority)
      return answer(&stream->priority, clamp_priority(value->priority));
    return valid_if(id == cudaStreamAttributeAccessPolicyWindow &&
                    is_valid(value->accessPolicyWindow));
  });
}

cudaError_t cudaCtxResetPersistingL2Cache() {
  return with_context([](Context&) { return cudaSuccess; });
}

cudaError_t cudaStreamQuery(cudaStream_t handle) {
  auto query = [](Context& context, const StreamRef& stream) {
    return context.streams.unfinished(stream.get()).empty() ? context.observe() : cudaErrorNotReady;
  };
  return with_uncaptured_stream(handle, unsafe_in_capture(query));
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
  auto wait = [](Context& context, const StreamRef& stream) {
    return context.synchronize(stream.get());
  };
  return with_uncaptured_stream(handle, unsafe_in_capture(wait));
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event_handle, unsigned flags) {
  return with_stream(handle, [&](Context& context, const StreamRef& stream) {
    if (context.captures.is_spoiled(*stream)) return cudaErrorStreamCaptureInvalidated;
    const Event* event = context.streams.find(event_handle);
    if (!event) return cudaErrorInvalidResourceHandle;
    if (!has_only(flags, cudaEventWaitExternal)) return cudaErrorInvalidValue;
    bool is_captured = context.captures.find(*stream);
    if (flags == cudaEventWaitExternal)
      return is_captured
                 ? capture<EventWork>(context, *stream, cudaGraphNodeTypeWaitEvent, event_handle)
                 : cudaErrorIllegalState;
    // ROCm lets a capture wait for work outside it that has ended.
    bool isolates = follows_hip() ? is_pending(*event) : event->is_recorded;
    if (context.captures.holds_event(event_handle) || (is_captured && isolates))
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
    if (context.captures.find(*stream)) {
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
    event->is_recorded = true;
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
  return with_context([&](Context& context) {
    if (!milliseconds) return cudaErrorInvalidValue;
    for (cudaEvent_t handle : {start, end}) {
      if (cudaError_t error = context.captures.check_event(handle, false)) return error;
      const Event* event = context.streams.find(handle);
      if (!event || !is_timed(*event) || !event->marker) return cudaErrorInvalidResourceHandle;
    }
    const Event &first = *context.streams.find(start), &last = *context.streams.find(end);
    if (is_pending(first) || is_pending(last)) return cudaErrorNotReady;
    return answer(milliseconds, last.marker->milliseconds_since(*first.marker));
  });
}
