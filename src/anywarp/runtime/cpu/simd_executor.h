// The SIMD executor's part of the runtime. Compiled code runs whole blocks; this deals them out.
#pragma once

namespace anywarp::cpu {

class Worker;

// Runs blocks of the worker's grid until none is left to claim.
void run_simd(Worker& worker);

}  // namespace anywarp::cpu
