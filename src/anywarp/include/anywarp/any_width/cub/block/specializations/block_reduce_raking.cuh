// The raking reduction keeps its mask in 32 bits.
#pragma once
#pragma GCC system_header

#include <cub/block/block_raking_layout.cuh>
#include <cub/thread/thread_reduce.cuh>
#include <cub/util_ptx.cuh>
#include <cub/warp/warp_reduce.cuh>

#pragma push_macro("__syncwarp")
#define __syncwarp(mask) ::__anywarp::LogicalWarp<RAKING_THREADS>::sync()
#include_next <cub/block/specializations/block_reduce_raking.cuh>
#pragma pop_macro("__syncwarp")
