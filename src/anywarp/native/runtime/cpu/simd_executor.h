// The SIMD executor's part of the runtime. Compiled code runs whole blocks; this deals them out.
#pragma once

#include "../image_abi.h"
#include "mapping.h"

namespace anywarp::cpu {

class Worker;

// Points `block.scratch` at enough of `scratch`. False when memory has run out.
bool reserve_scratch(abi::Block& block, const abi::Entry& entry, Workspace& scratch);

// Runs blocks of the worker's grid until none is left to claim.
void run_simd(Worker& worker);

}  // namespace anywarp::cpu
