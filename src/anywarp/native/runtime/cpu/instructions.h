// Whether this processor can run an image. Otherwise a kernel would die of an illegal instruction.
#pragma once

#include <stdint.h>

namespace anywarp::cpu {

// The same on processors for which the compiler makes the same code. Caches are shared by machines.
uint64_t processor_signature();

// `needs` is an image's `anywarp_processor`. Says on stderr why not.
bool can_run_instructions(const char* needs);

}  // namespace anywarp::cpu
