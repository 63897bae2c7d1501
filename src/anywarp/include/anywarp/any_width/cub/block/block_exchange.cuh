// BlockExchange takes 0xffffffff for the whole warp.
#pragma once
#pragma GCC system_header

#include <cub/detail/uninitialized_copy.cuh>
#include <cub/warp/warp_exchange.cuh>

#pragma push_macro("__syncwarp")
#define __syncwarp(mask) ::__anywarp::WholeWarp::sync()
#include_next <cub/block/block_exchange.cuh>
#pragma pop_macro("__syncwarp")
