// Find races, by setting each access against the last write and the oldest read of its cell.
#pragma once

#include <utility>

#include "settings.h"
#include "threads.h"
#include "watch.h"

namespace anywarp::checker {

// Atomics and volatile flags are meant to meet. Volatile shared data is how old code for one
// warp passes values, which is a race like any other.
inline bool are_meant_to_meet(uint32_t one, uint32_t other, const Region& region) {
  constexpr uint32_t kMarked = kAtomic | kVolatile | kSignal;
  if (!(one & kMarked) || !(other & kMarked)) return false;
  return (one | other) & (kAtomic | kSignal) || region.space != Space::Shared || block_has_fenced();
}

RARE inline void judge(const Site& site, const Region& region, size_t cell, Stamp earlier) {
  if (are_meant_to_meet(site.flags, site_flags(site_of(earlier)), region)) return;
  Order order = order_of(earlier);
  if (order == Order::Ordered) return;
  const char* rule = order == Order::SameWarp ? "lockstep-race" : "data-race";
  if (!is_new_fault(rule, site.id, site_of(earlier))) return;
  Fields details;
  details.add("earlier", describe_access(earlier)).add("region", region.describe());
  report(rule, site.id, site_of(earlier), details.add("offset", cell << region.cell_shift));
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
  return (thread_of(stamp) ^ running.number) < launch.warp_size && stamp >= running.block &&
         time_of(stamp) < running.warp().synced;
}

template <bool kShared> INLINE bool may_race(Stamp stamp, const Region& region) {
  return is_recent<kShared>(stamp, region) && !is_own(stamp);
}

// Whether the running launch is sure not to write the region.
INLINE bool is_read_only(const Region& region) {
  return launch.knows_writes && region.writable_in != launch.number &&
         region.space != Space::Shared;
}

// A region that the launch has not read is spared the look, which would commit its pages.
template <bool kShared> INLINE Stamp kept_read(const Region& region, size_t cell) {
  return kShared || region.last_read >= running.launch ? region.reads[cell] : 0;
}

// An earlier read stays for as long as a write could still race with it.
template <bool kShared> INLINE void keep_read(const Site& site, Region& region, size_t cell) {
  Stamp earlier = region.reads[cell];
  if (!is_recent<kShared>(earlier, region) || was_before_warp_met(earlier))
    region.last_read = region.reads[cell] = running.stamp(site);
}

template <bool kShared> INLINE void note_read(const Site& site, Region& region, size_t cell) {
  Stamp write = region.writes[cell];
  if (!LIKELY(!may_race<kShared>(write, region))) judge(site, region, cell, write);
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

// An atomic does not race with itself.
template <bool kShared>
INLINE bool may_race_write(const Site& site, const Region& region, Stamp write) {
  return may_race<kShared>(write, region) && !(site.flags & kAtomic && site_of(write) == site.id);
}

template <bool kShared>
INLINE void note_write(const Site& site, Region& region, size_t cell, const char* address,
                       uint64_t value) {
  Stamp write = region.writes[cell], read = kept_read<kShared>(region, cell);
  bool after_write = may_race_write<kShared>(site, region, write);
  bool after_read = may_race<kShared>(read, region);
  if (!LIKELY(!after_write && !after_read && !(site.flags & kVolatile))) {
    if (changes_nothing(site, region, address, value)) {
      if (after_write && !(site.flags & (kAtomic | kVolatile))) return;
    } else {
      if (after_write) judge(site, region, cell, write);
      if (after_read) judge(site, region, cell, read);
    }
  }
  region.writes[cell] = running.stamp(site);
}

template <bool kShared>
INLINE void read_cells(const Site& site, Region& region, size_t offset, size_t bytes) {
  if (!kShared && is_read_only(region)) return;
  size_t cell = offset >> region.cell_shift, last = (offset + bytes - 1) >> region.cell_shift;
  do note_read<kShared>(site, region, cell);
  while (cell++ != last);
}

template <bool kShared>
INLINE void write_cells(const Site& site, Region& region, size_t offset, size_t bytes,
                        uint64_t value) {
  if (!LIKELY(!((offset | bytes) & low_bits(region.cell_shift))))
    region.refine(lowest_bit(offset | bytes));
  if (!kShared && is_read_only(region)) {  // an offset from null has led here
    launch.knows_writes = false;
    global_windows.close();
  }
  if (site.flags & kReleases) note_fence(true);
  if (site.flags & (kAtomic | kVolatile)) tick();
  size_t cell = offset >> region.cell_shift, last = (offset + bytes - 1) >> region.cell_shift;
  do note_write<kShared>(site, region, cell, region.start + offset, value);
  while (cell++ != last);
  running.of->writers[running.number] = true;
  if (kShared) return;
  region.written = region.unseen = true;
  if (region.number == settings.watched_allocation && settings.watched_offset - offset < bytes)
    note_watched_write(site, region);
}

}  // namespace anywarp::checker
