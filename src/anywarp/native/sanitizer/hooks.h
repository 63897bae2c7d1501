// The hooks that checked device code calls.
#pragma once

#include "checks_abi.h"

namespace anywarp::checker {

// `is_private` tells whether a pointer is into a thread's stack.
void provide_memory_hooks(Hooks& hooks, uint32_t (*is_private)(const void*));
void provide_sync_hooks(Hooks& hooks);

// After a launch has failed: reports the threads that were waiting for others, if that is why.
void explain_stall();

}  // namespace anywarp::checker
