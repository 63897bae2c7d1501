// Ranking by matches needs 32 lanes. No other kind waits for the warp, so that is where we refuse.
#pragma once
#pragma GCC system_header

#include <cub/block/block_scan.cuh>
#include <cub/block/radix_rank_sort_operations.cuh>
#include <cub/util_ptx.cuh>
#include <cuda/ptx>

#pragma push_macro("__syncwarp")
#define __syncwarp(mask)                                                                          \
  static_assert(RADIX_BITS < 0 || ::__anywarp::width == 32,                                       \
                "ranking by matches needs 32 lanes: use BlockRadixRank, or "                      \
                "build with --warp-size 32");                                                     \
  ::__anywarp::WholeWarp::sync()
#include_next <cub/block/block_radix_rank.cuh>
#pragma pop_macro("__syncwarp")
