// What the command asks of the checker, through the environment. `tools/sanitize/runs.py` sets it.
#pragma once

#include "../tool/settings.h"

namespace anywarp::checker {

// As in `tools/sanitize/diff/rounding.py`.
enum class Rounding { Nearest, Up, Down, BySite, Random };

struct Settings : tool::Settings {
  bool records_data = number("ANYWARP_TRACE_DATA");
  bool reverses_warps = number("ANYWARP_TRACE_REVERSE");
  Rounding rounding = Rounding(number("ANYWARP_TRACE_ROUNDING"));
  uint64_t seed = number("ANYWARP_TRACE_SEED");
  // Every write to this byte of this allocation is recorded. Allocations count from 1.
  uint64_t watched_allocation = number("ANYWARP_TRACE_ALLOCATION");
  uint64_t watched_offset = number("ANYWARP_TRACE_OFFSET");
};

inline const Settings settings;

}  // namespace anywarp::checker
