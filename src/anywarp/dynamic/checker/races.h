// Find races, by setting each access against the last write and the oldest read of its cell.
#pragma once

#include <utility>

#include "settings.h"
#include "threads.h"
#include "watch.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define INLINE inline __attribute__((always_inline))
#define RARE __attribute__((noinline))

namespace anywarp::checker {

// Atomics and volatile flags are meant to meet. Volatile shared data is how old code for one
// warp passes values, which is a race like any other.
inline bool are_meant_to_meet(uint32_t one, uint32_t other, const Region& region) {
  constexpr uint32_t kMarked = kAtomic | kVolatile | kSignal;
  if (!(one & kMarked) || !(other & kMarked)) return false;
  return (one | other) & (kAtomic | kSignal) || region.space != Space::Shared || block_has_fenced();
}

RARE inline void judge(const Site& site, const Region& region, const Cell& cell, Stamp earlier) {
  if (are_meant_to_meet(site.flags, site_flags(site_of(earlier)), region)) return;
  Order order = order_of(earlier);
  if (order == Order::Ordered) return;
  const char* rule = order == Order::SameWarp ? "lockstep-race" : "data-race";
  if (!is_new_fault(rule, site.id, site_of(earlier))) return;
  Fields details;
  details.add("earlier", describe_access(earlier)).add("region", region.describe());
  report(rule, site.id, site_of(earlier),
         details.add("offset", (&cell - region.cells) << region.cell_shift));
}

// False if the access is plainly ordered before the running thread's.
template <bool kShared> INLINE bool is_recent(Stamp stamp, const Region& region) {
  if (kShared || region.space == Space::Shared) return stamp >= running.barrier;
  return stamp >= running.launch && (stamp < running.block || stamp >= running.barrier);
}

INLINE bool is_own(Stamp stamp) {
  return thread_of(stamp) == running.number && stamp >= running.block;
}

INLINE bool was_before_warp_met(Stamp stamp) {
  return stamp < running.synced && stamp >= running.block &&
         (thread_of(stamp) ^ running.number) < launch.warp_size;
}

template <bool kShared> INLINE bool may_race(Stamp stamp, const Region& region) {
  return is_recent<kShared>(stamp, region) && !is_own(stamp);
}

// An earlier read stays for as long as a write could still race with it.
template <bool kShared> INLINE void keep_read(const Site& site, const Region& region, Cell& cell) {
  if (!is_recent<kShared>(cell.read, region) || was_before_warp_met(cell.read))
    cell.read = running.stamp | site.id;
}

template <bool kShared> INLINE void note_read(const Site& site, const Region& region, Cell& cell) {
  if (!LIKELY(!may_race<kShared>(cell.write, region))) judge(site, region, cell, cell.write);
  keep_read<kShared>(site, region, cell);
}

// A write of the value that is there already can harm nobody. The lanes of a warp all announce a
// volatile store before the first of them makes it, so the last one announced counts as made.
inline bool changes_nothing(const Site& site, const Region& region, const char* address,
                            uint64_t value) {
  static std::pair<const char*, uint64_t> last_volatile;
  if (!(site.flags & kKnowsValue)) return false;
  if (site.flags & kVolatile &&
      std::exchange(last_volatile, {address, value}) == std::pair(address, value))
    return true;
  return region.defined_bits(address - region.start, site.bytes) &&
         !memcmp(address, &value, site.bytes);
}

template <bool kShared>
INLINE void note_write(const Site& site, const Region& region, Cell& cell, const char* address,
                       uint64_t value) {
  bool after_write = may_race<kShared>(cell.write, region) &&
                     !(site.flags & kAtomic && site_of(cell.write) == site.id);
  bool after_read = may_race<kShared>(cell.read, region);
  if (!LIKELY(!after_write && !after_read && !(site.flags & kVolatile))) {
    if (changes_nothing(site, region, address, value)) {
      if (after_write && !(site.flags & (kAtomic | kVolatile))) return;
    } else {
      if (after_write) judge(site, region, cell, cell.write);
      if (after_read) judge(site, region, cell, cell.read);
    }
  }
  cell.write = running.stamp | site.id;
}

template <bool kShared>
INLINE void read_cells(const Site& site, Region& region, size_t offset, size_t bytes) {
  Cell* last = region.cells + ((offset + bytes - 1) >> region.cell_shift);
  Cell* cell = region.cells + (offset >> region.cell_shift);
  do note_read<kShared>(site, region, *cell);
  while (cell++ != last);
}

template <bool kShared>
INLINE void write_cells(const Site& site, Region& region, size_t offset, size_t bytes,
                        uint64_t value) {
  if (!LIKELY(!((offset | bytes) & low_bits(region.cell_shift))))
    region.refine(lowest_bit(offset | bytes));
  if (region.space == Space::Shared) settled.clear();
  if (site.flags & kReleases) note_fence(true);
  if (site.flags & (kAtomic | kVolatile)) tick();
  Cell* last = region.cells + ((offset + bytes - 1) >> region.cell_shift);
  Cell* cell = region.cells + (offset >> region.cell_shift);
  do note_write<kShared>(site, region, *cell, region.start + offset, value);
  while (cell++ != last);
  running.thread->has_written = true;
  if (kShared) return;
  region.written = region.unseen = true;
  if (region.number == settings.watched_allocation && settings.watched_offset - offset < bytes)
    note_watched_write(site, region);
}

}  // namespace anywarp::checker
