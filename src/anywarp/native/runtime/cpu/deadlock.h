// Reports of waits that can never end.
#pragma once

#include "../image_abi.h"

namespace anywarp::cpu {

class Grid;
class ThreadBlock;

// Lists each place where threads of a stuck block wait.
void explain_deadlock(const Grid& grid, const ThreadBlock& block);

// The SIMD executor knows only the two places.
void explain_deadlock(const Grid& grid, const abi::Block& block, const abi::Site* collective,
                      const abi::Site* barrier);

}  // namespace anywarp::cpu
