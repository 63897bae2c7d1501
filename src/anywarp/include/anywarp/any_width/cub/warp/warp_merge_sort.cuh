// WarpMergeSort keeps its mask in 32 bits.
#pragma once
#pragma GCC system_header

#include <cub/block/block_merge_sort.cuh>
#include <cub/util_ptx.cuh>
#include <cuda/ptx>

#pragma push_macro("__syncwarp")
#define __syncwarp(mask) ::__anywarp::LogicalWarp<LOGICAL_WARP_THREADS>::sync()
#include_next <cub/warp/warp_merge_sort.cuh>
#pragma pop_macro("__syncwarp")
