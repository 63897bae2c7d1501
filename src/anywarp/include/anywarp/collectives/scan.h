// What stands behind cub::WarpScan, and so behind cub::BlockScan.
#pragma once

#include <cuda/std/functional>
#include <cuda/std/type_traits>

#include "logical_warp.h"

namespace __anywarp {

template <class T, int lanes> struct WarpScanning {
  using Warp = LogicalWarp<lanes>;
  struct TempStorage {};

  explicit __device__ __forceinline__ WarpScanning(TempStorage&) {}

  __ANYWARP_DEVICE T Broadcast(T value, int rank) { return Warp::from(value, rank); }

  template <class Combine>
  __ANYWARP_DEVICE void InclusiveScan(T value, T& inclusive, Combine combine) {
#pragma unroll
    for (int step = 1; step < lanes; step *= 2) {
      T earlier = Warp::up(value, step);
      if (Warp::rank() >= step) value = combine(earlier, value);
    }
    inclusive = value;
  }

  template <class Combine>
  __ANYWARP_DEVICE void InclusiveScan(T value, T& inclusive, Combine combine, T& total) {
    InclusiveScan(value, inclusive, combine);
    total = Broadcast(inclusive, lanes - 1);
  }

  // These follow an inclusive scan. Without an `initial` value, the first lane's `exclusive` means
  // nothing, unless integers are being added.
  template <class Combine, class IsWhole>
  __ANYWARP_DEVICE void Update(T value, T& inclusive, T& exclusive, Combine, IsWhole) {
    if constexpr (IsWhole::value && ::cuda::std::is_same_v<Combine, ::cuda::std::plus<>>)
      exclusive = inclusive - value;
    else
      exclusive = Warp::up(inclusive, 1);
  }

  template <class Combine, class IsWhole>
  __ANYWARP_DEVICE void Update(T, T& inclusive, T& exclusive, Combine combine, T initial, IsWhole) {
    inclusive = combine(initial, inclusive);
    const T before = Warp::up(inclusive, 1);
    exclusive = Warp::rank() ? before : initial;
  }

  template <class Combine, class IsWhole>
  __ANYWARP_DEVICE void Update(T value, T& inclusive, T& exclusive, T& total, Combine combine,
                               IsWhole whole) {
    total = Broadcast(inclusive, lanes - 1);
    Update(value, inclusive, exclusive, combine, whole);
  }

  template <class Combine, class IsWhole>
  __ANYWARP_DEVICE void Update(T value, T& inclusive, T& exclusive, T& total, Combine combine,
                               T initial, IsWhole whole) {
    total = Broadcast(inclusive, lanes - 1);
    Update(value, inclusive, exclusive, combine, initial, whole);
  }
};

}  // namespace __anywarp
