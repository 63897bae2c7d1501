// The allocators behind cudaMalloc and device malloc. Their records are kept apart from the memory
// they hand out, so that an overrun in a kernel cannot corrupt them.
#pragma once

#include <map>
#include <set>

#include "../support/threading.h"
#include "mapping.h"

namespace anywarp::cpu {

// Unused address ranges: best fit, with neighbours merged.
class FreeRanges {
 public:
  struct Range {
    char* start;
    size_t bytes;
  };

  // Null if no range is long enough.
  char* take(size_t bytes);
  // Returns the merged range.
  Range add(Range range);
  void remove(Range range);

 private:
  std::map<char*, size_t> by_address_;
  std::set<std::pair<size_t, uintptr_t>> by_size_;
};

// Small allocations share arenas. A large one has a mapping of its own.
class GlobalMemory {
 public:
  GlobalMemory();

  void* allocate(size_t bytes);
  void release(void* pointer, size_t bytes);
  size_t available() const { return capacity_ - used_; }

 private:
  char* allocate_in_arena(size_t bytes);
  char* allocate_alone(size_t bytes);
  char* add_mapping(size_t bytes, size_t offset);

  std::map<char*, Mapping> mappings_;  // by their first usable byte
  // The latest large frees. A stale pointer must not reach a stack that took their place.
  static constexpr unsigned kRetired = 16;
  Mapping retired_[kRetired];
  FreeRanges free_;
  size_t capacity_, used_ = 0;
  unsigned arena_count_ = 0, next_colour_ = 0, next_retired_ = 0;
};

// The heap of device malloc and new. Any worker may call it.
class Heap {
 public:
  void* allocate(size_t bytes);
  // False if the pointer is not a live allocation.
  bool release(void* pointer);
  // As in CUDA, the size is fixed once a kernel has used the heap.
  bool resize(size_t bytes);
  void clear();

 private:
  Mutex mutex_;
  size_t capacity_ = 0;
  Mapping mapping_;
  FreeRanges free_;
  std::map<char*, size_t> live_;
};

}  // namespace anywarp::cpu
