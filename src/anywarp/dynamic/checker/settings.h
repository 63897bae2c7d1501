// What the command asks of this run, through the environment. `dynamic/runs.py` sets it.
#pragma once

#include <stdint.h>
#include <stdlib.h>

namespace anywarp::checker {

struct Settings {
  const char* folder = getenv("ANYWARP_TRACE_FOLDER");
  const char* kernels = getenv("ANYWARP_TRACE_KERNELS");      // an extended regular expression
  uint64_t most_launches = number("ANYWARP_TRACE_LAUNCHES");  // of each kernel; 0 is no limit
  bool records_data = number("ANYWARP_TRACE_DATA");
  bool reverses_warps = number("ANYWARP_TRACE_REVERSE");
  bool rounds_upward = number("ANYWARP_TRACE_ROUND_UP");
  // Every write to this byte of this allocation is recorded. Allocations count from 1.
  uint64_t watched_allocation = number("ANYWARP_TRACE_ALLOCATION");
  uint64_t watched_offset = number("ANYWARP_TRACE_OFFSET");

 private:
  static uint64_t number(const char* variable) {
    const char* text = getenv(variable);
    return text ? strtoull(text, nullptr, 10) : 0;
  }
};

inline const Settings settings;

}  // namespace anywarp::checker
