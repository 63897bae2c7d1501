// WarpReduce on our own reduction.
#pragma once
#pragma GCC system_header

#include <cub/warp/specializations/warp_reduce_shfl.cuh>
#include <cub/warp/specializations/warp_reduce_smem.cuh>

#include "../../../collectives/reduction.h"

CUB_NAMESPACE_BEGIN
namespace detail { using __anywarp::WarpReduction; }
CUB_NAMESPACE_END

#define WarpReduceShfl WarpReduction
#define WarpReduceSmem WarpReduction
#include_next <cub/warp/warp_reduce.cuh>
#undef WarpReduceShfl
#undef WarpReduceSmem
