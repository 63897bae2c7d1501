// What one warp's request costs the memory system.
#pragma once

#include "../runtime/support/numbers.h"
#include "counters_abi.h"

namespace anywarp::counter {

constexpr unsigned kMostLanes = 64;

struct Request {
  const Site& site;
  uint64_t active;
  const uint64_t* addresses;  // by lane
};

struct Cost {
  unsigned actual, ideal;  // sectors or passes
  unsigned phase_lanes;    // lanes are served in aligned runs of this many
};

// Counts distinct numbers among a warp's. Each worker needs its own.
class Distinct {
 public:
  void clear() { ++round_; }

  bool is_new(uint64_t number) {
    for (uint8_t slot = number * 0x9E3779B97F4A7C15 >> 56;; ++slot) {
      if (slots_[slot].round != round_) return slots_[slot] = {round_, number}, true;
      if (slots_[slot].number == number) return false;
    }
  }

 private:
  struct Slot {
    uint64_t round, number;
  };

  uint64_t round_ = 1;
  Slot slots_[256] = {};
};

// Prices one site's requests. Most are the one before moved along, and cost the same.
class Pricer {
 public:
  Cost cost(const Request& request, Space space, unsigned width, Distinct& seen);

 private:
  Space space_ = Space::Generic;  // until there has been a request of a whole warp
  Cost cost_;
  uint64_t addresses_[kMostLanes];
};

// The lanes that go to an address that a lower lane goes to.
unsigned collisions(const Request& request, Distinct& seen);

}  // namespace anywarp::counter
