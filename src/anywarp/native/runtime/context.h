// All that the runtime API knows about one device.
#pragma once

#include "allocations.h"
#include "arrays.h"
#include "captures.h"
#include "modules.h"
#include "streams.h"
#include "support/threading.h"

namespace anywarp {

// What a program can set and read back.
struct Preferences {
  Settings device;
  size_t pending_launches = 2048;
  size_t fetch_granularity = 64;
  size_t persisting_cache_bytes = 0;
  unsigned flags = cudaDeviceMapHost;
  cudaFuncCache cache = cudaFuncCachePreferNone;
};

struct Pool {
  int reuse_policies[3] = {1, 1, 1};
  uint64_t release_threshold = 0;
};

struct Pools {
  static cudaMemPool_t initial() { return reinterpret_cast<cudaMemPool_t>(1); }

  std::map<cudaMemPool_t, Pool> by_handle = {{initial(), {}}};
  cudaMemPool_t current = initial();
  uintptr_t last_handle = 1;
};

// Every method is called with `mutex` held. Those that wait let go of it meanwhile, so a pointer
// into one of the tables does not survive them.
class Context {
 public:
  Context(Device& opened, const Registry& registry, Mutex& mutex)
      : device(opened),
        allocations(opened),
        modules(opened, registry, allocations),
        streams(opened),
        captures(graphs, streams),
        mutex_(mutex) {}

  // A kernel's failure, from the synchronisation that met it until the device is reset.
  cudaError_t sticky_error() const { return sticky_error_; }

  // The queue of a stream, ready for one more piece of work.
  Queue& enqueue(const StreamRef& stream);

  // These return the sticky error. A null stream stands for the whole device.
  cudaError_t synchronize(const Stream* stream);
  cudaError_t wait(MarkerRef marker);
  // The host has learnt that work is done, so it gets that work's output and errors.
  cudaError_t observe();

  // Frees memory once the work so far has ended, and does not wait for that.
  void free_later(const void* start) { allocations.remove_after(start, 0, streams.end_of_all()); }

  // Gives running work a moment to end, as when the process exits. Returns whether it did.
  bool drain();
  void reset();

  Device& device;
  Allocations allocations;
  Modules modules;
  Streams streams;
  Graphs graphs;
  Captures captures;
  Arrays arrays;
  Pools pools;
  Preferences preferences;

 private:
  void wait_quietly(const MarkerRef& marker);

  Mutex& mutex_;
  cudaError_t sticky_error_ = cudaSuccess;
  bool drain_timed_out_ = false;
};

}  // namespace anywarp
