// What the command asks of the counter, through the environment. `tools/profile/runs.py` sets it.
#pragma once

#include "../tool/settings.h"

namespace anywarp::counter {

struct Settings : tool::Settings {
  uint64_t stride = number("ANYWARP_TRACE_STRIDE");  // count one block in so many; 0 goes by cost
  bool keeps_detail = number("ANYWARP_TRACE_DETAIL");  // one warp's steps, and the worst requests
  bool regroups = number("ANYWARP_TRACE_REGROUP");

  // `MemoryRules` in `targets/gpus/architectures.py`.
  unsigned banks = number("ANYWARP_TRACE_BANKS");
  bool pairs_loads = number("ANYWARP_TRACE_PAIRS_LOADS");
  unsigned load_line = number("ANYWARP_TRACE_LOAD_LINE");
  bool by_half_warp = number("ANYWARP_TRACE_BY_HALF_WARP");
};

inline const Settings settings;

}  // namespace anywarp::counter
