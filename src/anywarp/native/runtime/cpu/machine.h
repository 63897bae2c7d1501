// How much of this machine the process may use.
#pragma once

#include <stddef.h>

namespace anywarp::cpu {

// The variable, else the processors that the affinity mask and the cgroup's quota allow.
unsigned worker_count(const char* variable);

size_t physical_memory();
size_t available_memory();

// How many separate mappings the kernel allows a process.
size_t mapping_limit();

}  // namespace anywarp::cpu
