// What stands behind cub::WarpReduce, and so behind cub::BlockReduce.
#pragma once

#include "logical_warp.h"

namespace __anywarp {

template <class T, int lanes> struct WarpReduction {
  using Warp = LogicalWarp<lanes>;
  struct TempStorage {};

  explicit __device__ __forceinline__ WarpReduction(TempStorage&) {}

  template <bool all_are_valid, class Combine>
  __ANYWARP_DEVICE T Reduce(T value, int valid, Combine combine) {
    return up_to(all_are_valid || valid > lanes ? lanes - 1 : valid - 1, value, combine);
  }

  template <bool flags_heads, class Flag, class Combine>
  __ANYWARP_DEVICE T SegmentedReduce(T value, Flag flag, Combine combine) {
    const unsigned long long tails = Warp::ballot(flag) >> flags_heads | 1ull << (lanes - 1);
    return up_to(Warp::rank() + __builtin_ctzll(tails >> Warp::rank()), value, combine);
  }

 private:
  // Each lane gets the values from its own to that of the rank `last`, combined in their order.
  template <class Combine> __ANYWARP_DEVICE T up_to(int last, T value, Combine& combine) {
#pragma unroll
    for (int step = 1; step < lanes; step *= 2) {
      T later = Warp::down(value, step, last);
      if (Warp::rank() + step <= last) value = combine(value, later);
    }
    return value;
  }
};

}  // namespace __anywarp
