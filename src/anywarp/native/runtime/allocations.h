// Every range of memory that a context knows.
#pragma once

#include <map>
#include <vector>

#include "device.h"

namespace anywarp {

struct Allocation {
  enum class Origin { Allocated, Registered, Variable };
  static constexpr unsigned kFromPool = 1;

  char* start;
  size_t bytes;
  cudaMemoryType type;
  Origin origin;
  unsigned flags;  // for device memory, kFromPool or 0

  bool is_from_pool() const { return type == cudaMemoryTypeDevice && flags == kFromPool; }
  // Given a pointer into this allocation.
  bool has_room(const void* pointer, size_t length) const {
    return length <= bytes - (static_cast<const char*>(pointer) - start);
  }
};

class Allocations {
 public:
  explicit Allocations(Device& device) : device_(device) {}

  // Null when memory has run out. Given a stream id, it may reuse what that stream is to free.
  void* allocate(size_t bytes, cudaMemoryType type, unsigned flags, uint64_t stream = 0);
  // Records memory that belongs to the program or to a module.
  void adopt(const Allocation& allocation);
  // Frees the memory too, if it was allocated here.
  void remove(const void* start);
  // Like `remove`, but the memory stays usable until the marker is reached. Meanwhile only
  // `stream` may reuse it, unless that is 0.
  void remove_after(const void* start, uint64_t stream, MarkerRef marker);
  void clear();

  // The allocation that holds the address, or null.
  const Allocation* find(const void* pointer) const;
  bool overlaps(const void* start, size_t bytes) const;

  // A marker that some memory is waiting for, or null.
  MarkerRef pending_release() const;
  void release_finished();

 private:
  struct Deferred {
    Allocation allocation;
    uint64_t stream;
    MarkerRef marker;
  };

  void release(const Allocation& allocation);

  Device& device_;
  std::map<const void*, Allocation> by_start_;
  std::vector<Deferred> deferred_;
};

}  // namespace anywarp
