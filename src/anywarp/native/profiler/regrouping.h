// What a launch would issue if threads with similar paths shared a warp.
#pragma once

#include "tally.h"

namespace anywarp::counter {

struct Regrouping {
  uint64_t worked = 0, issued = 0, issued_regrouped = 0;
  std::vector<uint64_t> order;  // thread k of the grid does the work of thread `order[k]`
};

Regrouping regroup(std::vector<Path>& paths, const Site* sites);

}  // namespace anywarp::counter
