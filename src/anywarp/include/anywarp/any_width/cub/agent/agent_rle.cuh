// Run-length encoding needs blocks of whole warps, and takes 0xffffffff for a whole warp.
#pragma once
#pragma GCC system_header

#include <cub/agent/single_pass_scan_operators.cuh>
#include <cub/block/block_discontinuity.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/grid/grid_queue.cuh>

#define AgentRlePolicy AgentRlePolicyAt32
#pragma push_macro("__syncwarp")
#define __syncwarp(mask) ::__anywarp::WholeWarp::sync()
#include_next <cub/agent/agent_rle.cuh>
#undef AgentRlePolicy
#pragma pop_macro("__syncwarp")

CUB_NAMESPACE_BEGIN
template <int threads, int items, BlockLoadAlgorithm load, CacheLoadModifier modifier, bool sliced,
          BlockScanAlgorithm scan, class... Delay>
using AgentRlePolicy = AgentRlePolicyAt32<threads < 64 ? 64 : threads / 64 * 64, items, load,
                                          modifier, sliced, scan, Delay...>;
CUB_NAMESPACE_END
