#include "regions.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include <utility>

namespace anywarp::checker {
namespace {

constexpr size_t kMostRetired = 4096;
constexpr size_t kWorthHugePages = 4 * kMiB;
// Blocks of the device heap are numbered apart, since their order follows the schedule.
constexpr uint64_t kFirstHeapNumber = uint64_t(1) << 48;

// Large ones are committed only where they are touched.
template <class T> T* zeroed(size_t count) {
  size_t bytes = count * sizeof(T), page = getpagesize();
  char* memory = static_cast<char*>(calloc(bytes, 1));
  if (!memory) {
    write_event("failure", Fields().text("reason", "there is no memory left for the checks"));
    _exit(2);
  }
  if (bytes >= kWorthHugePages) madvise(align_up(memory, page), bytes - page, MADV_HUGEPAGE);
  return reinterpret_cast<T*>(memory);
}

size_t cell_count(size_t bytes, unsigned shift) { return (bytes >> shift) + 1; }

}  // namespace

void Region::create_shadow(bool is_defined) {
  cell_shift = 2;
  writes = zeroed<Stamp>(cell_count(bytes, cell_shift));
  reads = zeroed<Stamp>(cell_count(bytes, cell_shift));
  defined = zeroed<uint8_t>(bytes / 8 + sizeof(uint64_t));
  defined_start = 0;
  if (space == Space::Shared) labels = zeroed<Label>(cell_count(bytes, 2));
  if (is_defined) define(0, bytes, true);
}

void Region::drop_shadow() {
  free(writes);
  free(reads);
  free(defined);
  free(labels);
  writes = reads = nullptr, defined = nullptr, labels = nullptr;
}

// A read of part of a cell was noted for all of it, so reads cannot be carried over.
void Region::refine(unsigned shift) {
  Stamp* finer = zeroed<Stamp>(cell_count(bytes, shift));
  for (size_t i = 0; written && i < cell_count(bytes, shift); ++i)
    if (Stamp write = writes[i >> (cell_shift - shift)]) finer[i] = write;
  free(std::exchange(writes, finer));
  free(std::exchange(reads, zeroed<Stamp>(cell_count(bytes, shift))));
  cell_shift = shift;
}

size_t Region::defined_run(size_t offset, size_t most) const {
  for (size_t run = 0; run < most; run += 32)
    if (uint32_t missing = ~defined_bits(offset + run, 32))
      return smaller<size_t>(most, run + lowest_bit(missing));
  return most;
}

void Region::define(size_t offset, size_t length, bool is_defined) {
  if (!is_defined) defined_start = smaller(defined_start, offset);
  for (size_t end = offset + length; offset < end;) {
    if (size_t whole = offset % 8 ? 0 : (end - offset) / 8) {
      memset(defined + offset / 8, is_defined ? 0xff : 0, whole);
      offset += 8 * whole;
      continue;
    }
    size_t count = smaller(8 - offset % 8, end - offset);
    uint8_t bits = low_bits(count) << offset % 8, &byte = defined[offset / 8];
    byte = is_defined ? byte | bits : byte & ~bits;
    offset += count;
  }
}

void Region::copy_definedness(size_t offset, const Region& source, size_t from, size_t length) {
  if (source.defined_run(from, length) == length) return define(offset, length, true);
  for (size_t done = 0; done < length; done += 32) {
    unsigned count = smaller<size_t>(32, length - done);
    uint64_t missing = ~source.defined_bits(from + done, count) & low_bits(count);
    define(offset + done, count, true);
    for (unsigned index : Bits{missing}) {
      define(offset + done + index, 1, false);
      if (!labels) continue;
      labels[(offset + done + index) / 4] =
          source.labels ? source.labels[(from + done + index) / 4] : 0;
    }
  }
}

Fields Region::describe() const {
  static const char* const kNames[] = {"device", "managed", "pinned", "variable", "heap", "shared"};
  Fields fields;
  fields.text("space", kNames[int(space)]).add("size", size).add("number", number);
  return fields.add("made", made)
      .add("freed", freed)
      .add("made_at", made_at)
      .add("freed_at", freed_at);
}

Region& Regions::add(char* start, size_t bytes, Space space, bool is_defined) {
  std::lock_guard<std::recursive_mutex> lock(mutex_);
  auto overlap = by_start_.lower_bound(start);
  if (Region* before = find(start)) overlap = by_start_.find(before->start);
  while (overlap != by_start_.end() && overlap->first < start + bytes) overlap = forget(overlap);

  if (spare_.empty()) spare_.push_back(new Region);
  Region& region = *spare_.back() = {};
  spare_.pop_back();
  region.start = start;
  region.bytes = region.size = bytes;
  region.space = space;
  region.number = space == Space::Heap ? kFirstHeapNumber + heap_count_++ : ++count_;
  region.create_shadow(is_defined);
  by_start_[start] = &region;
  return region;
}

void Regions::retire(Region& region) {
  std::lock_guard<std::recursive_mutex> lock(mutex_);
  region.bytes = 0;
  region.drop_shadow();
  retired_.push_back({region.start, region.number});
  if (retired_.size() < 2 * kMostRetired) return;
  for (size_t i = 0; i < kMostRetired; ++i) {
    auto entry = by_start_.find(retired_[i].first);
    if (entry != by_start_.end() && entry->second->number == retired_[i].second) forget(entry);
  }
  retired_.erase(retired_.begin(), retired_.begin() + kMostRetired);
}

Regions::Map::iterator Regions::forget(Map::iterator entry) {
  entry->second->bytes = 0;
  entry->second->drop_shadow();
  spare_.push_back(entry->second);
  return by_start_.erase(entry);
}

Region* Regions::find(const char* address) {
  std::lock_guard<std::recursive_mutex> lock(mutex_);
  auto after = by_start_.upper_bound(address);
  if (after == by_start_.begin()) return nullptr;
  Region* region = (--after)->second;
  return size_t(address - region->start) < region->size ? region : nullptr;
}

Region* Regions::nearest(const char* address, size_t reach) {
  Region* best = nullptr;
  for_each_live([&](Region& region) {
    size_t distance = address < region.start                 ? region.start - address
                      : address < region.start + region.size ? 0
                                                             : address - region.start - region.size;
    if (distance <= reach) best = &region, reach = distance;
  });
  return best;
}

}  // namespace anywarp::checker
