// What the command asks of any tool, through the environment. `tools/sanitize/runs.py` sets it.
#pragma once

#include <stdint.h>
#include <stdlib.h>

namespace anywarp::tool {

struct Settings {
  const char* folder = getenv("ANYWARP_TRACE_FOLDER");
  const char* kernels = getenv("ANYWARP_TRACE_KERNELS");      // an extended regular expression
  uint64_t most_launches = number("ANYWARP_TRACE_LAUNCHES");  // of each kernel; 0 is no limit

 protected:
  static uint64_t number(const char* variable) {
    const char* text = getenv(variable);
    return text ? strtoull(text, nullptr, 10) : 0;
  }
};

}  // namespace anywarp::tool
