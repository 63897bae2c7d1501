// The segmented sort gives a segment up to 32 lanes. Here it gets at most the narrowest warp.
#pragma once
#pragma GCC system_header

#include <cub/block/radix_rank_sort_operations.cuh>
#include <cub/warp/warp_load.cuh>
#include <cub/warp/warp_merge_sort.cuh>
#include <cub/warp/warp_store.cuh>
#include <thrust/system/cuda/detail/core/util.h>

#define AgentSubWarpMergeSortPolicy AgentSubWarpMergeSortPolicyAt32
#pragma push_macro("__syncwarp")
#define __syncwarp(mask) ::__anywarp::LogicalWarp<PolicyT::WARP_THREADS>::sync()
#include_next <cub/agent/agent_sub_warp_merge_sort.cuh>
#undef AgentSubWarpMergeSortPolicy
#pragma pop_macro("__syncwarp")

CUB_NAMESPACE_BEGIN
template <int lanes, int items, WarpLoadAlgorithm load = WARP_LOAD_DIRECT,
          CacheLoadModifier modifier = LOAD_LDG, WarpStoreAlgorithm store = WARP_STORE_DIRECT>
using AgentSubWarpMergeSortPolicy =
    AgentSubWarpMergeSortPolicyAt32<lanes < 8 ? lanes : 8, items, load, modifier, store>;
CUB_NAMESPACE_END
