#include "memory.h"

#include "machine.h"

namespace anywarp::cpu {
namespace {

constexpr size_t kGlobalGranule = 256;
constexpr size_t kHeapGranule = 16;
constexpr size_t kArenaBytes = 64 * kMiB - 2 * kSlack;
constexpr size_t kLargestInArena = 8 * kMiB;

// Large arrays start at staggered offsets. On huge pages a[i], b[i] and c[i] would otherwise
// compete for one cache set.
constexpr size_t kColourStep = 4 * kKiB + 3 * kGlobalGranule;
constexpr unsigned kColours = 16;

}  // namespace

char* FreeRanges::take(size_t bytes) {
  auto best = by_size_.lower_bound({bytes, 0});
  if (best == by_size_.end()) return nullptr;
  Range range = {reinterpret_cast<char*>(best->second), best->first};
  remove(range);
  if (range.bytes > bytes) add({range.start + bytes, range.bytes - bytes});
  return range.start;
}

FreeRanges::Range FreeRanges::add(Range range) {
  auto after = by_address_.find(range.start + range.bytes);
  if (after != by_address_.end()) {
    range.bytes += after->second;
    remove({after->first, after->second});
  }
  auto before = by_address_.lower_bound(range.start);
  if (before != by_address_.begin() && (--before, before->first + before->second == range.start)) {
    range = {before->first, before->second + range.bytes};
    remove({before->first, before->second});
  }
  by_address_.emplace(range.start, range.bytes);
  by_size_.emplace(range.bytes, reinterpret_cast<uintptr_t>(range.start));
  return range;
}

void FreeRanges::remove(Range range) {
  by_address_.erase(range.start);
  by_size_.erase({range.bytes, reinterpret_cast<uintptr_t>(range.start)});
}

// The kernel would promise more than it has, and kill the process when the memory is touched.
GlobalMemory::GlobalMemory() : capacity_(available_memory() / kGlobalGranule * kGlobalGranule) {}

void* GlobalMemory::allocate(size_t bytes) {
  if (bytes > available()) return nullptr;
  bytes = round_up(bytes, kGlobalGranule);
  char* pointer = bytes <= kLargestInArena ? allocate_in_arena(bytes) : allocate_alone(bytes);
  if (pointer) used_ += bytes;
  return pointer;
}

void GlobalMemory::release(void* pointer, size_t bytes) {
  char* start = static_cast<char*>(pointer);
  bytes = round_up(bytes, kGlobalGranule);
  used_ -= bytes;
  if (bytes > kLargestInArena) {
    Mapping& slot = retired_[next_retired_++ % kRetired];
    slot = std::move(mappings_.extract(start).mapped());
    slot.retire();
    return;
  }
  // A few arenas stay even when empty, so that a loop of malloc and free causes no page faults.
  FreeRanges::Range merged = free_.add({start, bytes});
  if (merged.bytes == kArenaBytes && arena_count_ > 4) {
    free_.remove(merged);
    mappings_.erase(merged.start);
    --arena_count_;
  }
}

char* GlobalMemory::allocate_in_arena(size_t bytes) {
  if (char* pointer = free_.take(bytes)) return pointer;
  char* arena = add_mapping(kArenaBytes, 0);
  if (!arena) return nullptr;
  ++arena_count_;
  free_.add({arena, kArenaBytes});
  return free_.take(bytes);
}

char* GlobalMemory::allocate_alone(size_t bytes) {
  return add_mapping(bytes, next_colour_++ % kColours * kColourStep);
}

char* GlobalMemory::add_mapping(size_t bytes, size_t offset) {
  Mapping mapping(offset + bytes + 2 * kSlack, Mapping::Pages::Huge);
  if (!mapping) return nullptr;
  char* start = mapping.start() + kSlack + offset;
  mappings_.emplace(start, std::move(mapping));
  return start;
}

void* Heap::allocate(size_t bytes) {
  Lock lock(mutex_);
  if (bytes > capacity_) return nullptr;
  if (!mapping_) {
    mapping_ = Mapping(capacity_ + 2 * kSlack, Mapping::Pages::Small);
    if (!mapping_) return nullptr;
    free_.add({mapping_.start() + kSlack, round_up(capacity_, kHeapGranule)});
  }
  bytes = larger<size_t>(round_up(bytes, kHeapGranule), kHeapGranule);
  char* pointer = free_.take(bytes);
  if (pointer) live_.emplace(pointer, bytes);
  return pointer;
}

bool Heap::release(void* pointer) {
  Lock lock(mutex_);
  auto allocation = live_.find(static_cast<char*>(pointer));
  if (allocation == live_.end()) return false;
  free_.add({allocation->first, allocation->second});
  live_.erase(allocation);
  return true;
}

bool Heap::resize(size_t bytes) {
  Lock lock(mutex_);
  if (mapping_) return bytes == capacity_;
  capacity_ = bytes;
  return true;
}

void Heap::clear() {
  Lock lock(mutex_);
  mapping_ = Mapping();
  free_ = FreeRanges();
  live_.clear();
}

}  // namespace anywarp::cpu
