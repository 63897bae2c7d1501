// Shuffles and masks as wide as the warp. hipCUB's shuffles ignore their masks.
#pragma once
#pragma GCC system_header

#include <cub/util_debug.cuh>
#include <cub/util_type.cuh>

#include "../../collectives/logical_warp.h"

#define WarpMask WarpMaskAt32
#define ShuffleUp ShuffleUpAt32
#define ShuffleDown ShuffleDownAt32
#define ShuffleIndex ShuffleIndexAt32
#define MatchAny MatchAnyAt32
#include_next <cub/util_ptx.cuh>
#undef WarpMask
#undef ShuffleUp
#undef ShuffleDown
#undef ShuffleIndex
#undef MatchAny

CUB_NAMESPACE_BEGIN
namespace detail {
template <int lanes> __ANYWARP_DEVICE cudaLaneMask_t shuffling(cudaLaneMask_t named) {
  return __anywarp::is_hip ? __anywarp::LogicalWarp<lanes>::members() : named;
}
}  // namespace detail

template <int lanes> __host__ __device__ __forceinline__ cudaLaneMask_t WarpMask(unsigned index) {
  using Warp = __anywarp::LogicalWarp<lanes>;
  return Warp::first_members << (Warp::divides ? index * lanes % __anywarp::width : 0);
}

template <int lanes, class T>
__device__ __forceinline__ T ShuffleUp(T value, int step, int first, cudaLaneMask_t mask) {
  return __anywarp::LogicalWarp<lanes>::up(value, step, first, detail::shuffling<lanes>(mask));
}

template <int lanes, class T>
__device__ __forceinline__ T ShuffleDown(T value, int step, int last, cudaLaneMask_t mask) {
  return __anywarp::LogicalWarp<lanes>::down(value, step, unsigned(last) % lanes,
                                             detail::shuffling<lanes>(mask));
}

template <int lanes, class T>
__device__ __forceinline__ T ShuffleIndex(T value, int source, cudaLaneMask_t mask) {
  return __anywarp::LogicalWarp<lanes>::from(value, source, detail::shuffling<lanes>(mask));
}

template <int bits, int lanes = __anywarp::width>
__device__ __forceinline__ cudaLaneMask_t MatchAny(unsigned label) {
  return __anywarp::match(__anywarp::match_any, __anywarp::LogicalWarp<lanes>::first_members,
                          label & ~0u >> (32 - bits));
}

namespace detail {
// CUB's own kernels find this one. They pass 0xffffffff, and mean the whole warp.
template <int lanes, class T> __device__ __forceinline__ T ShuffleIndex(T value, int source, int) {
  return __anywarp::LogicalWarp<lanes>::from(value, source);
}
}  // namespace detail
CUB_NAMESPACE_END
