// The counts of a launch, or of one worker's share of it. `tools/profile/records.py` reads them.
#pragma once

#include <array>
#include <map>
#include <tuple>
#include <vector>

#include "lockstep.h"
#include "rules.h"

namespace anywarp::counter {

// The columns of a segment's counts, and those of a request's.
enum { kTimes, kLanes, kDivergent, kParted };
enum { kRequests, kSectors, kIdealSectors, kSharedRequests, kPasses, kIdealPasses, kCollisions,
       kLocalRequests, kColumns };

using Counts = std::array<uint64_t, kColumns>;

struct Step {
  uint32_t site;
  uint16_t cost;  // of a request
  Space space;
  uint64_t lanes;
};

// The start of one warp's run.
struct Trace {
  uint64_t block = 0, warp = 0, issued = 0, worked = 0;
  std::vector<Step> steps;

  // The longest wins, and then the one with the most idle lanes.
  bool is_better_than(const Trace& other) const {
    return std::tie(issued, other.worked, other.block, other.warp) >
           std::tie(other.issued, worked, block, warp);
  }
};

// The request of a site that was furthest from the ideal.
struct Example {
  uint64_t block, warp, active;
  Space space;
  Cost cost;
  uint64_t addresses[kMostLanes];

  unsigned excess() const { return cost.actual - cost.ideal; }
};

// The segments that a warp went through, from which each of its threads' paths can be read.
struct Path {
  uint64_t first_thread;  // in the grid
  unsigned threads;
  std::vector<Turn> turns;
};

struct Tally {
  std::vector<Counts> counts;  // by site
  uint64_t blocks = 0, counted_blocks = 0;
  Trace trace;
  std::map<uint32_t, Example> examples;
  std::vector<Path> paths;

  void add(Tally&& other);
};

inline void Tally::add(Tally&& other) {
  counts.resize(larger(counts.size(), other.counts.size()));
  for (size_t site = 0; site < other.counts.size(); ++site)
    for (unsigned column = 0; column < kColumns; ++column)
      counts[site][column] += other.counts[site][column];
  blocks += other.blocks;
  counted_blocks += other.counted_blocks;
  if (other.trace.is_better_than(trace)) trace = std::move(other.trace);
  for (const auto& [site, offered] : other.examples) {
    Example& kept = examples.emplace(site, offered).first->second;
    if (std::pair(offered.excess(), kept.block) > std::pair(kept.excess(), offered.block))
      kept = offered;
  }
  for (Path& path : other.paths) paths.push_back(std::move(path));
}

}  // namespace anywarp::counter
