#include "captures.h"

#include <set>
#include <utility>

namespace anywarp {
namespace {

bool is_blocking(const Stream& stream) { return !(stream.flags & cudaStreamNonBlocking); }
bool began_here(const Capture& capture) { return pthread_equal(capture.thread, pthread_self()); }

}  // namespace

template <class Test> bool Captures::spoil_where(Test test) {
  bool any = false;
  for (auto& [stream, place] : by_stream_)
    if (test(place)) any = place.capture->spoiled = true;
  return any;
}

cudaError_t Captures::begin(const Stream& stream, cudaStreamCaptureMode mode) {
  if (streams_.is_legacy(stream)) return cudaErrorStreamCaptureUnsupported;
  if (find(stream)) return cudaErrorIllegalState;
  std::shared_ptr<Capture> capture(
      new Capture{graphs_.create(), stream.id, mode, pthread_self(), false});
  by_stream_[stream.id] = {capture, {}, is_blocking(stream)};
  return cudaSuccess;
}

cudaError_t Captures::end(const Stream& stream, cudaGraph_t& graph) {
  graph = nullptr;
  if (!find(stream)) return cudaErrorIllegalState;
  const Place origin = by_stream_[stream.id];
  Capture& capture = *origin.capture;
  if (capture.origin != stream.id) {
    capture.spoiled = true;
    return cudaErrorStreamCaptureUnmatched;
  }
  cudaError_t error = capture.spoiled ? cudaErrorStreamCaptureInvalidated : cudaSuccess;
  if (!error && capture.mode != cudaStreamCaptureModeRelaxed && !began_here(capture))
    error = cudaErrorStreamCaptureWrongThread;
  if (!error && !has_joined(origin)) error = cudaErrorStreamCaptureUnjoined;

  forget(capture);
  std::swap(graph, capture.graph);
  if (error) graphs_.destroy(std::exchange(graph, nullptr));
  return error;
}

void Captures::abandon(const Stream& stream) {
  if (!find(stream) || find(stream)->origin != stream.id) return;
  spoil(stream);
  cudaGraph_t none;
  end(stream, none);
}

void Captures::forget(const Capture& capture) {
  for (auto it = by_stream_.begin(); it != by_stream_.end();)
    it = it->second.capture.get() == &capture ? by_stream_.erase(it) : std::next(it);
}

bool Captures::is_making(cudaGraph_t graph) const {
  for (const auto& [stream, place] : by_stream_)
    if (place.capture->graph == graph) return true;
  return false;
}

// Whether the last work of every stream in the capture precedes the end of the first stream.
bool Captures::has_joined(const Place& origin) {
  std::set<cudaGraphNode_t> joined;
  for (Nodes pending = origin.last; !pending.empty();) {
    cudaGraphNode_t handle = pending.back();
    pending.pop_back();
    const Node* node = graphs_.find(handle);
    if (joined.insert(handle).second && node)
      pending.insert(pending.end(), node->dependencies.begin(), node->dependencies.end());
  }
  for (const auto& [stream, place] : by_stream_)
    for (cudaGraphNode_t node : place.last)
      if (place.capture == origin.capture && !joined.count(node)) return false;
  return true;
}

const Capture* Captures::find(const Stream& stream) const {
  auto found = by_stream_.find(stream.id);
  return found == by_stream_.end() ? nullptr : found->second.capture.get();
}

bool Captures::entangles(const Stream& stream) const {
  for (const auto& [other, place] : by_stream_)
    if (place.is_blocking) return streams_.is_legacy(stream);
  return false;
}

cudaError_t Captures::check_implicit_wait(const Stream& stream) {
  if (!entangles(stream)) return cudaSuccess;
  spoil_where([](const Place& place) { return place.is_blocking; });
  return cudaErrorStreamCaptureImplicit;
}

cudaError_t Captures::record(const Stream& stream, WorkRef work) {
  Place& place = by_stream_.at(stream.id);
  if (place.capture->spoiled) return cudaErrorStreamCaptureInvalidated;
  if (!graphs_.admit(place.capture->graph, *work)) return cudaErrorInvalidValue;
  place.last = {graphs_.add(place.capture->graph, std::move(work), place.last)};
  return cudaSuccess;
}

cudaError_t Captures::record_event(const Stream& stream, cudaEvent_t event) {
  if (is_spoiled(stream)) return cudaErrorStreamCaptureInvalidated;
  events_[event] = by_stream_[stream.id];
  return cudaSuccess;
}

cudaError_t Captures::wait_for_event(const Stream& stream, cudaEvent_t event) {
  if (!holds_event(event) || !events_[event].capture->graph) {
    if (find(stream)) spoil(stream);
    return holds_event(event) ? cudaErrorInvalidValue : cudaErrorStreamCaptureIsolation;
  }
  const Place& awaited = events_[event];
  if (streams_.is_legacy(stream)) {
    awaited.capture->spoiled = true;
    return cudaErrorStreamCaptureImplicit;
  }
  Place& place =
      by_stream_.emplace(stream.id, Place{awaited.capture, {}, is_blocking(stream)}).first->second;
  if (place.capture != awaited.capture) {
    place.capture->spoiled = awaited.capture->spoiled = true;
    return cudaErrorStreamCaptureMerge;
  }
  for (cudaGraphNode_t node : awaited.last)
    if (!contains(place.last, node)) place.last.push_back(node);
  return place.capture->spoiled ? cudaErrorStreamCaptureInvalidated : cudaSuccess;
}

cudaError_t Captures::refuse(const Stream& stream) {
  spoil(stream);
  return cudaErrorStreamCaptureUnsupported;
}

cudaError_t Captures::check_event(cudaEvent_t event, bool spoils) {
  if (!holds_event(event)) return cudaSuccess;
  Capture& capture = *events_[event].capture;
  capture.spoiled |= spoils;
  return capture.graph ? cudaErrorCapturedEvent : cudaErrorInvalidValue;
}

cudaError_t Captures::check_device_wait() {
  return spoil_where([](const Place&) { return true; }) ? cudaErrorStreamCaptureUnsupported
                                                        : cudaSuccess;
}

cudaError_t Captures::check_unsafe_call() {
  bool forbidden = spoil_where([&](const Place& place) {
    cudaStreamCaptureMode own = mode_of_this_thread(), theirs = place.capture->mode;
    if (own == cudaStreamCaptureModeRelaxed || theirs == cudaStreamCaptureModeRelaxed) return false;
    return began_here(*place.capture) || (own == theirs && own == cudaStreamCaptureModeGlobal);
  });
  return forbidden ? cudaErrorStreamCaptureUnsupported : cudaSuccess;
}

cudaStreamCaptureMode& Captures::mode_of_this_thread() {
  static thread_local cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  return mode;
}

void Captures::clear() {
  by_stream_.clear();
  events_.clear();
}

}  // namespace anywarp
