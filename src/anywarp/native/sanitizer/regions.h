// The ranges of memory that device code may use, each with its shadow.
#pragma once

#include <string.h>

#include <map>
#include <mutex>
#include <vector>

#include "checks_abi.h"
#include "trace.h"

namespace anywarp::checker {

// Counts the events that order accesses, through all launches.
using Time = uint64_t;

// One access: when, by which thread of its block, and at which site. Zero is none.
using Stamp = uint64_t;
constexpr unsigned kSiteBits = 18, kThreadBits = 10;

constexpr Stamp make_stamp(Time time, unsigned thread = 0) {
  return (time << kThreadBits | thread) << kSiteBits;
}
constexpr Time time_of(Stamp stamp) { return stamp >> (kSiteBits + kThreadBits); }
constexpr unsigned thread_of(Stamp stamp) { return stamp >> kSiteBits & low_bits(kThreadBits); }
constexpr unsigned site_of(Stamp stamp) { return stamp & low_bits(kSiteBits); }

enum class Space { Device, Managed, Pinned, Variable, Heap, Shared };

struct Region {
  char* start = nullptr;
  size_t bytes = 0;  // zero once it is freed, so that no site's cache still matches
  // For each cell: its last write, and the oldest read that a new write could race with. They are
  // apart so that memory which is only read, or only written, commits just one of them.
  Stamp *writes = nullptr, *reads = nullptr;
  Stamp last_read = 0;         // no read is later
  uint64_t writable_in = 0;    // the last launch that said that it may write here
  unsigned cell_shift = 2;     // a cell is a word, until something writes less than a word
  uint8_t* defined = nullptr;  // a bit for each byte
  size_t defined_start = 0;    // at least this many bytes at the start are defined
  Label* labels = nullptr;     // shared memory only: why each undefined word is
  bool written = false;        // by a kernel, since the host last overwrote all of it
  bool unseen = false;         // the host can reach it, and a kernel has written it since it looked
  bool is_owed = false;        // the program ought to free it

  Space space = Space::Device;
  size_t size = 0;
  uint64_t number = ~uint64_t(0);  // allocations count from 1
  uint64_t launches_before = 0;    // these were submitted too early to know of it
  CallSite made = {}, freed = {};
  uint32_t made_at = 0, freed_at = 0;  // the sites of a device malloc and free

  void create_shadow(bool is_defined);
  void drop_shadow();
  // Makes cells no larger than 2^shift bytes.
  void refine(unsigned shift);

  bool is_live() const { return bytes > 0; }
  bool holds(const char* address, size_t length) const {
    size_t offset = address - start;
    return offset < bytes && length <= bytes - offset;
  }

  // For up to 32 bytes.
  uint64_t defined_bits(size_t offset, unsigned length) const {
    uint64_t word;
    memcpy(&word, defined + offset / 8, sizeof word);
    return word >> offset % 8 & (bit(length) - 1);
  }
  // How many bytes from `offset` on are all defined, up to `most`.
  size_t defined_run(size_t offset, size_t most) const;
  void define(size_t offset, size_t length, bool is_defined);
  void copy_definedness(size_t offset, const Region& source, size_t from, size_t length);

  Fields describe() const;
};

// Records of freed regions stay for a while, to name a use after free. None is ever deleted.
class Regions {
 public:
  Region& add(char* start, size_t bytes, Space space, bool is_defined);
  void retire(Region& region);

  // The region that holds the address or did before it was freed, or null.
  Region* find(const char* address);
  // The live region that is no further than `reach` from the address, or null.
  Region* nearest(const char* address, size_t reach);

  template <class Visit> void for_each_live(Visit visit) {
    std::lock_guard<std::recursive_mutex> lock(mutex_);
    for (auto& entry : by_start_)
      if (entry.second->is_live()) visit(*entry.second);
  }

 private:
  using Map = std::map<const char*, Region*>;
  Map::iterator forget(Map::iterator entry);

  std::recursive_mutex mutex_;
  Map by_start_;
  std::vector<Region*> spare_;
  std::vector<std::pair<const char*, uint64_t>> retired_;
  uint64_t count_ = 0, heap_count_ = 0;
};

inline Regions& regions = *new Regions;

}  // namespace anywarp::checker
