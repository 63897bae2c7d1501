// What CUB calls a logical warp: `lanes` threads of a warp of any size that work together.
#pragma once

#include "../warp.h"

namespace __anywarp {

// Each word of a value of any type, from another lane of this warp.
template <class T>
__ANYWARP_DEVICE T fetch(Shuffle kind, cudaLaneMask_t members, T value, unsigned source) {
  unsigned words[(sizeof value + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof value);
  for (unsigned& word : words) word = __anywarp_permute(width, kind, members, word, source);
  __builtin_memcpy((void*)&value, words, sizeof value);
  return value;
}

// A power of two divides the warp among several. Of any other size there is one, at its start.
template <int lanes> struct LogicalWarp {
  static_assert(lanes <= width, "this logical warp is wider than the warp: give CUB "
                                "__ANYWARP_WARP_SIZE__ as its size, or build with --warp-size 32");
  static constexpr bool divides = (lanes & (lanes - 1)) == 0;
  static constexpr cudaLaneMask_t first_members = ~0ull >> (64 - lanes);

  __ANYWARP_DEVICE int first() { return divides ? lane() & -lanes : 0; }
  __ANYWARP_DEVICE int rank() { return lane() - first(); }
  __ANYWARP_DEVICE cudaLaneMask_t members() { return first_members << first(); }
  __ANYWARP_DEVICE void sync() { __anywarp_sync(width, members()); }
  __ANYWARP_DEVICE unsigned long long ballot(bool yes) {
    return vote(ballot_vote, members(), yes) >> first();
  }

  template <class T> __ANYWARP_DEVICE T from(T value, int source, cudaLaneMask_t mask = members()) {
    return fetch(shuffle_index, mask, value, first() + source % lanes);
  }
  // Beyond the rank `bound`, a lane keeps its own value.
  template <class T>
  __ANYWARP_DEVICE T up(T value, int step, int bound = 0, cudaLaneMask_t mask = members()) {
    return fetch(shuffle_up, mask, value, lane() - (rank() - step >= bound ? step : 0));
  }
  template <class T>
  __ANYWARP_DEVICE T down(T value, int step, int bound, cudaLaneMask_t mask = members()) {
    return fetch(shuffle_down, mask, value, lane() + (rank() + step <= bound ? step : 0));
  }
};

using WholeWarp = LogicalWarp<width>;

}  // namespace __anywarp
