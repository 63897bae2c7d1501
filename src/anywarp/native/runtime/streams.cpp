#include "streams.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <utility>

namespace anywarp {
namespace {

uint64_t serial(const void* handle) { return reinterpret_cast<uintptr_t>(handle); }

}  // namespace

StreamRef Streams::make(unsigned flags, int priority) {
  return StreamRef(new Stream{device_.create_queue(), next_handle_++, flags, priority});
}

cudaStream_t Streams::create(unsigned flags, int priority) {
  StreamRef stream = make(flags, priority);
  by_handle_[stream->id] = stream;
  return reinterpret_cast<cudaStream_t>(stream->id);
}

StreamRef Streams::find(cudaStream_t handle) {
  if (!handle || handle == cudaStreamLegacy) return legacy_;
  if (handle == cudaStreamPerThread) {
    static thread_local const long caller = syscall(SYS_gettid);
    auto& [owner, own] = by_thread_[pthread_self()];
    if (std::exchange(owner, caller) != caller) own = make(cudaStreamDefault, 0);
    return own;
  }
  auto found = by_handle_.find(serial(handle));
  return found == by_handle_.end() ? nullptr : found->second;
}

bool Streams::destroy(cudaStream_t handle) { return by_handle_.erase(serial(handle)); }

cudaEvent_t Streams::create_event(unsigned flags) {
  events_[next_handle_] = {flags, nullptr, false};
  return reinterpret_cast<cudaEvent_t>(next_handle_++);
}

Event* Streams::find(cudaEvent_t handle) {
  auto found = events_.find(serial(handle));
  return found == events_.end() ? nullptr : &found->second;
}

bool Streams::destroy(cudaEvent_t handle) { return events_.erase(serial(handle)); }

bool Streams::are_ordered(const Stream& a, const Stream& b) const {
  bool one_is_legacy = (&a == legacy_.get()) != (&b == legacy_.get());
  return one_is_legacy && !((a.flags | b.flags) & cudaStreamNonBlocking);
}

// Asking is not free on a GPU, so the stream that is about to get work is spared.
void Streams::forget_idle_streams(const StreamRef& spared) {
  for (size_t i = busy_.size(); i-- > 0;)
    if (busy_[i] != spared && !busy_[i]->queue->end()) busy_.erase(busy_.begin() + i);
}

void Streams::begin_work(const StreamRef& stream) {
  forget_idle_streams(stream);
  bool is_listed = false;
  for (const StreamRef& other : busy_) {
    is_listed |= other == stream;
    if (!are_ordered(*stream, *other)) continue;
    if (MarkerRef end = other->queue->end()) stream->queue->wait_for(end);
  }
  if (!is_listed) busy_.push_back(stream);
}

bool Streams::would_start_at_once(const Stream& stream) {
  for (const StreamRef& other : busy_)
    if ((other.get() == &stream || are_ordered(stream, *other)) && other->queue->end())
      return false;
  return true;
}

std::vector<MarkerRef> Streams::unfinished(const Stream* stream) {
  std::vector<MarkerRef> markers;
  for (const StreamRef& other : busy_) {
    bool counts = !stream || stream == other.get() ||
                  (stream == legacy_.get() && are_ordered(*stream, *other));
    if (MarkerRef end = counts ? other->queue->end() : nullptr) markers.push_back(std::move(end));
  }
  return markers;
}

MarkerRef Streams::end_of_all() {
  std::vector<MarkerRef> ends = unfinished(nullptr);
  if (ends.size() < 2) return ends.empty() ? nullptr : ends.front();
  std::unique_ptr<Queue> join = device_.create_queue();
  for (const MarkerRef& end : ends) join->wait_for(end);
  return join->end();
}

void Streams::clear() {
  by_handle_.clear();
  by_thread_.clear();
  busy_.clear();
  events_.clear();
  legacy_ = make(cudaStreamDefault, 0);
}

}  // namespace anywarp
