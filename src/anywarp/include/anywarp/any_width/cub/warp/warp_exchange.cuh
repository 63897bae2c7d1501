// Both of WarpExchange's algorithms keep their masks in 32 bits.
#pragma once
#pragma GCC system_header

#include <cub/util_ptx.cuh>
#include <cuda/ptx>

#pragma push_macro("__syncwarp")
#define __syncwarp(mask) ::__anywarp::LogicalWarp<LOGICAL_WARP_THREADS>::sync()
#pragma push_macro("__shfl_xor_sync")
#define __shfl_xor_sync(mask, value, flipped, lanes) \
  ::__anywarp::LogicalWarp<lanes>::from(value, ::__anywarp::lane() ^ flipped)
#include_next <cub/warp/warp_exchange.cuh>
#pragma pop_macro("__syncwarp")
#pragma pop_macro("__shfl_xor_sync")
