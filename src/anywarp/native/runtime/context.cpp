#include "context.h"

#include <unistd.h>

#include "observer.h"

namespace anywarp {
namespace {

// A stream holds up to twice this many pieces of work. Then, as on a GPU, the host has to wait.
constexpr unsigned kCheckpointInterval = 4096;

constexpr uint64_t kDrainTime = 1000 * kMillisecond;

}  // namespace

Queue& Context::enqueue(const StreamRef& stream) {
  if (++stream->submissions % kCheckpointInterval == 0) {
    MarkerRef earlier = std::move(stream->checkpoint);
    stream->checkpoint = stream->queue->end();
    wait_quietly(earlier);
  }
  streams.begin_work(stream);
  return *stream->queue;
}

cudaError_t Context::synchronize(const Stream* stream) {
  for (const MarkerRef& marker : streams.unfinished(stream)) wait_quietly(marker);
  return observe();
}

cudaError_t Context::wait(MarkerRef marker) {
  wait_quietly(marker);
  return observe();
}

cudaError_t Context::observe() {
  if (observer) observer->synchronized();
  allocations.release_finished();
  device.flush_output();
  return sticky_error_ = device.fault();
}

bool Context::drain() {
  uint64_t deadline = now_nanoseconds() + kDrainTime;
  while (!streams.unfinished(nullptr).empty() && !drain_timed_out_) {
    drain_timed_out_ = now_nanoseconds() > deadline;
    Unlock unlock(mutex_);
    usleep(100);
  }
  allocations.release_finished();
  device.flush_output();
  return streams.unfinished(nullptr).empty();
}

void Context::reset() {
  // Other host threads may add work while this one waits.
  do synchronize(nullptr);
  while (!streams.unfinished(nullptr).empty());
  streams.clear();
  captures.clear();
  graphs.clear();
  arrays = {};
  pools = {};
  allocations.clear();
  device.reset();
  modules.reload_all();
  preferences = {};
  sticky_error_ = cudaSuccess;
}

void Context::wait_quietly(const MarkerRef& marker) {
  if (!marker || marker->reached()) return;
  Unlock unlock(mutex_);
  marker->wait();
}

}  // namespace anywarp
