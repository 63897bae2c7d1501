// What the command asks of this run, through the environment. `profile/runs.py` sets it.
#pragma once

#include <stdint.h>
#include <stdlib.h>

namespace anywarp::counter {

struct Settings {
  const char* folder = getenv("ANYWARP_TRACE_FOLDER");
  const char* kernels = getenv("ANYWARP_TRACE_KERNELS");      // an extended regular expression
  uint64_t most_launches = number("ANYWARP_TRACE_LAUNCHES");  // of each kernel; 0 is no limit
  const char* python = getenv("ANYWARP_TRACE_PYTHON");        // that can compile an image again
  uint64_t stride = number("ANYWARP_TRACE_STRIDE");  // count one block in so many; 0 goes by cost
  bool keeps_detail = number("ANYWARP_TRACE_DETAIL");  // one warp's steps, and the worst requests
  bool regroups = number("ANYWARP_TRACE_REGROUP");

  // `MemoryRules` in `hardware/architectures.py`.
  unsigned banks = number("ANYWARP_TRACE_BANKS");
  bool pairs_loads = number("ANYWARP_TRACE_PAIRS_LOADS");
  unsigned load_line = number("ANYWARP_TRACE_LOAD_LINE");
  bool by_half_warp = number("ANYWARP_TRACE_BY_HALF_WARP");

 private:
  static uint64_t number(const char* variable) {
    const char* text = getenv(variable);
    return text ? strtoull(text, nullptr, 10) : 0;
  }
};

inline const Settings settings;

}  // namespace anywarp::counter
