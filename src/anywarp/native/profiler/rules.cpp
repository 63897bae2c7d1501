#include "rules.h"

#include <algorithm>

#include "settings.h"

namespace anywarp::counter {
namespace {

constexpr unsigned kSector = 32, kWord = 4, kHalfWarp = 16, kMostBanks = 32;

// How many aligned runs of `bytes` the lanes touch. Most requests ascend, and need no table.
unsigned count_runs(const Request& request, unsigned bytes, Distinct& seen) {
  unsigned shift = lowest_bit(bytes), count = 1;
  uint64_t last = request.addresses[lowest_bit(request.active)] >> shift;
  bool ascends = true;
  for (unsigned lane : Bits{request.active}) {
    uint64_t run = request.addresses[lane] >> shift;
    ascends &= run >= last;
    count += run != last;
    last = run;
  }
  if (ascends) return count;
  seen.clear();
  count = 0;
  for (unsigned lane : Bits{request.active}) count += seen.is_new(request.addresses[lane] >> shift);
  return count;
}

// On G80 lane k must take word k of an aligned segment. If not, each lane is served on its own.
unsigned half_warp_sectors(const Request& request, uint64_t lanes) {
  unsigned size = request.site.size, segment = kHalfWarp * size;
  auto start = [&](unsigned lane) { return request.addresses[lane] - lane % kHalfWarp * size; };
  uint64_t first = start(lowest_bit(lanes));
  bool is_coalesced = size >= kWord && first % segment == 0;
  for (unsigned lane : Bits{lanes}) is_coalesced &= start(lane) == first;
  return is_coalesced ? segment / kSector : count_bits(lanes);
}

// A pass of G80 broadcasts one word, and serves one more lane from each other bank.
unsigned half_warp_passes(const Request& request, uint64_t lanes) {
  unsigned passes = 0;
  for (; lanes; ++passes) {
    uint64_t broadcast = request.addresses[lowest_bit(lanes)] / kWord, busy = 0;
    for (unsigned lane : Bits{lanes}) {
      uint64_t word = request.addresses[lane] / kWord, bank = bit(word % settings.banks);
      if (word == broadcast || !(busy & bank)) lanes &= ~bit(lane);
      busy |= bank;
    }
  }
  return passes * divide_up(request.site.size, kWord);
}

// The most distinct words that one bank must give. Atomics to one word take turns as well.
unsigned phase_passes(const Request& request, uint64_t lanes, Distinct& seen) {
  unsigned shift = lowest_bit(larger<unsigned>(request.site.size, kWord));
  unsigned last_column = (settings.banks * kWord >> shift) - 1;
  bool shares = request.site.kind != Kind::Atomic, is_clear = true;
  uint64_t first[kMostBanks], used = 0;
  for (unsigned lane : Bits{lanes}) {
    uint64_t cell = request.addresses[lane] >> shift, column = cell & last_column;
    is_clear &= !(used & bit(column)) || (shares && first[column] == cell);
    first[column] = cell;
    used |= bit(column);
  }
  if (is_clear) return 1;
  uint8_t depths[kMostBanks] = {}, deepest = 0;
  seen.clear();
  for (unsigned lane : Bits{lanes}) {
    uint64_t cell = request.addresses[lane] >> shift;
    if (!shares || seen.is_new(cell)) deepest = larger(deepest, ++depths[cell & last_column]);
  }
  return deepest;
}

// Whether each lane reads what the lane `distance` from it reads, or that one is idle.
bool reads_in_pairs(const Request& request, unsigned distance) {
  for (unsigned lane : Bits{request.active}) {
    unsigned other = lane ^ distance;
    if (request.active & bit(other) && request.addresses[lane] != request.addresses[other])
      return false;
  }
  return true;
}

template <class Body> void for_each_phase(uint64_t active, unsigned phase_lanes, Body body) {
  while (active) {
    uint64_t lanes = active & low_bits(phase_lanes) << (lowest_bit(active) & -phase_lanes);
    body(lanes);
    active &= ~lanes;
  }
}

Cost global_cost(const Request& request, Distinct& seen) {
  unsigned size = request.site.size;
  unsigned ideal = divide_up(count_runs(request, size, seen) * size, kSector);
  if (settings.by_half_warp) {
    unsigned sectors = 0;
    for_each_phase(request.active, kHalfWarp,
                   [&](uint64_t lanes) { sectors += half_warp_sectors(request, lanes); });
    return {sectors, smaller(ideal, sectors), kHalfWarp};
  }
  unsigned line = request.site.kind == Kind::Load ? settings.load_line : kSector;
  unsigned per_line = line / kSector;
  return {count_runs(request, line, seen) * per_line, unsigned(round_up(ideal, per_line)),
          kMostLanes};
}

// A phase is as many lanes as the banks can serve at once. One that has no active lane is skipped.
Cost shared_cost(const Request& request, Distinct& seen) {
  unsigned words = divide_up(request.site.size, kWord);
  Cost cost = {0, 0, settings.by_half_warp ? kHalfWarp : settings.banks / words};
  bool may_pair = settings.pairs_loads && words > 1 && request.site.kind == Kind::Load;
  if (may_pair && (reads_in_pairs(request, 1) || reads_in_pairs(request, 2))) cost.phase_lanes *= 2;
  for_each_phase(request.active, cost.phase_lanes, [&](uint64_t lanes) {
    cost.actual += settings.by_half_warp ? half_warp_passes(request, lanes)
                                         : phase_passes(request, lanes, seen);
    cost.ideal += settings.by_half_warp ? words : 1;
  });
  return cost;
}

}  // namespace

Cost Pricer::cost(const Request& request, Space space, unsigned width, Distinct& seen) {
  bool is_whole = request.active == low_bits(width), is_shared = space == Space::Shared;
  if (is_whole && space == space_) {
    unsigned period = is_shared ? larger<unsigned>(request.site.size, kWord)
                      : settings.by_half_warp ? kHalfWarp * request.site.size
                                              : settings.load_line;
    uint64_t shift = request.addresses[0] - addresses_[0], differences = shift & (period - 1);
    for (unsigned lane = 0; lane < width; ++lane)
      differences |= (request.addresses[lane] - addresses_[lane]) ^ shift;
    if (!differences) return cost_;
  }
  Cost found = is_shared ? shared_cost(request, seen) : global_cost(request, seen);
  if (!is_whole) return found;
  std::copy_n(request.addresses, width, addresses_);
  space_ = space;
  return cost_ = found;
}

unsigned collisions(const Request& request, Distinct& seen) {
  return count_bits(request.active) - count_runs(request, request.site.size, seen);
}

}  // namespace anywarp::counter
