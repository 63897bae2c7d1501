// A context's streams and events, and the order that the legacy default stream imposes.
#pragma once

#include <pthread.h>

#include <map>
#include <vector>

#include "device.h"

namespace anywarp {

struct Stream {
  std::unique_ptr<Queue> queue;
  uint64_t id;
  unsigned flags;
  int priority;
  // These hold a host back that runs too far ahead of the device.
  unsigned submissions;
  MarkerRef checkpoint;
  size_t staged_bytes;  // of pageable memory, since it was last seen to be idle
};

using StreamRef = std::shared_ptr<Stream>;

struct Event {
  unsigned flags;
  MarkerRef marker;  // null before it is recorded, and for an untimed one with nothing to wait for
  bool is_recorded;
};

// A handle is a serial number, never reused, so that a stale one is an error and not a crash.
class Streams {
 public:
  explicit Streams(Device& device) : device_(device) { clear(); }

  cudaStream_t create(unsigned flags, int priority);
  // Null for a bad handle.
  StreamRef find(cudaStream_t handle);
  bool destroy(cudaStream_t handle);
  bool is_legacy(const Stream& stream) const { return &stream == legacy_.get(); }

  cudaEvent_t create_event(unsigned flags);
  Event* find(cudaEvent_t handle);
  bool destroy(cudaEvent_t handle);

  // Precedes each submission: makes the stream wait for those that it is implicitly ordered after.
  void begin_work(const StreamRef& stream);
  bool would_start_at_once(const Stream& stream);
  // What the host must wait for to synchronise with a stream, or given null with the device.
  std::vector<MarkerRef> unfinished(const Stream* stream);
  // The end of all work so far, or null if it is all done.
  MarkerRef end_of_all();

  void clear();

 private:
  StreamRef make(unsigned flags, int priority);
  bool are_ordered(const Stream& a, const Stream& b) const;
  void forget_idle_streams(const StreamRef& spared);

  Device& device_;
  uint64_t next_handle_ = 0x100;
  StreamRef legacy_;
  std::map<uint64_t, StreamRef> by_handle_;
  // A thread's pthread_t passes to a later one, so its id tells the two apart.
  std::map<pthread_t, std::pair<long, StreamRef>> by_thread_;
  std::vector<StreamRef> busy_;  // destroyed ones too
  std::map<uint64_t, Event> events_;
};

}  // namespace anywarp
