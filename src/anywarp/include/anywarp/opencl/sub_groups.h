// Sub-group functions. A sub-group is the warp that the kernel sees.
//
// Those that every work-item must call name the whole warp, and so wait for it. The non-uniform
// ones take the lanes that are active.
#pragma once

#include "work_items.h"

namespace __anywarp {
namespace opencl {

using Mask = cudaLaneMask_t;
using Ballot = Vector<uint, 4>;
constexpr Mask everyone = whole_warp;

__ANYWARP_DEVICE uint get_max_sub_group_size() { return warpSize; }
__ANYWARP_DEVICE uint get_sub_group_local_id() { return lane(); }
// Less the lane, it is plain to the compiler that all lanes agree.
__ANYWARP_DEVICE uint first_work_item() { return get_local_linear_id() - lane(); }
__ANYWARP_DEVICE uint get_sub_group_id() { return first_work_item() / warpSize; }
__ANYWARP_DEVICE uint get_num_sub_groups() { return (work_items() + warpSize - 1) / warpSize; }
__ANYWARP_DEVICE uint get_enqueued_num_sub_groups() { return get_num_sub_groups(); }
__ANYWARP_DEVICE uint get_sub_group_size() {
  return __builtin_elementwise_min(work_items() - first_work_item(), uint(warpSize));
}

__ANYWARP_DEVICE void sub_group_barrier(uint) { __syncwarp(); }
__ANYWARP_DEVICE void sub_group_barrier(uint spaces, memory_scope scope) {
  fence_beyond_group(spaces, scope);
  __syncwarp();
  fence_beyond_group(spaces, scope);
}

// Shuffles.

__ANYWARP_GENERIC T move(Shuffle kind, Mask members, T value, uint operand) {
  return with_bits<T>(__anywarp::shuffle(kind, members, bits_of(value) + 0u, operand, width));
}
__ANYWARP_DEVICE uint lowest_lane(Mask lanes) { return __builtin_ctzg(lanes, bits_in<Mask>); }

#define __ANYWARP_SHUFFLE(name, kind, operand)         \
  __ANYWARP_GENERIC T name(T value, uint n) {          \
    return move(kind, __activemask(), value, operand); \
  }

__ANYWARP_SHUFFLE(sub_group_shuffle, shuffle_index, n)
__ANYWARP_SHUFFLE(sub_group_shuffle_xor, shuffle_xor, n)
__ANYWARP_SHUFFLE(sub_group_shuffle_up, shuffle_up, n)
__ANYWARP_SHUFFLE(sub_group_shuffle_down, shuffle_down, n)
__ANYWARP_SHUFFLE(sub_group_non_uniform_broadcast, shuffle_index, n)
__ANYWARP_SHUFFLE(intel_sub_group_shuffle, shuffle_index, n)
__ANYWARP_SHUFFLE(intel_sub_group_shuffle_xor, shuffle_xor, n)

#undef __ANYWARP_SHUFFLE

__ANYWARP_GENERIC T sub_group_broadcast(T value, uint source) {
  return move(shuffle_index, everyone, value, source);
}
__ANYWARP_GENERIC T sub_group_broadcast_first(T value) {
  const Mask active = __activemask();
  return move(shuffle_index, active, value, lowest_lane(active));
}
__ANYWARP_GENERIC T sub_group_clustered_rotate(T value, int delta, uint cluster) {
  return sub_group_shuffle(value, (lane() & -cluster) | ((lane() + delta) & (cluster - 1)));
}
__ANYWARP_GENERIC T sub_group_rotate(T value, int delta) {
  return sub_group_clustered_rotate(value, delta, width);
}

// These two look into two warps' worth of values, laid end to end.
__ANYWARP_GENERIC T intel_sub_group_shuffle_down(T current, T next, uint delta) {
  const uint source = lane() + delta;
  const T near = sub_group_shuffle(current, source), far = sub_group_shuffle(next, source);
  return source < width ? near : far;
}
__ANYWARP_GENERIC T intel_sub_group_shuffle_up(T previous, T current, uint delta) {
  return intel_sub_group_shuffle_down(previous, current, width - delta);
}

template <class V, class T> __ANYWARP_DEVICE V intel_sub_group_block_read(const T* start) {
  return generate<V>([=](int n) { return start[lane() + n * width]; });
}
template <class T, class V> __ANYWARP_DEVICE void intel_sub_group_block_write(T* start, V data) {
  each_lane<V>([=](int n) { start[lane() + n * width] = at(data, n); });
}

// Votes and ballots.

__ANYWARP_DEVICE int sub_group_all(int vote) { return __all_sync(everyone, vote); }
__ANYWARP_DEVICE int sub_group_any(int vote) { return __any_sync(everyone, vote); }
__ANYWARP_DEVICE int sub_group_non_uniform_all(int vote) { return __all(vote); }
__ANYWARP_DEVICE int sub_group_non_uniform_any(int vote) { return __any(vote); }
__ANYWARP_DEVICE int sub_group_elect() { return lane() == lowest_lane(__activemask()); }
__ANYWARP_GENERIC int sub_group_non_uniform_all_equal(T value) {
  return __all(value == sub_group_broadcast_first(value));
}

__ANYWARP_DEVICE Ballot as_ballot(Mask lanes) {
  return {uint(lanes), uint(ulong(lanes) >> 32), 0, 0};
}
__ANYWARP_DEVICE Mask as_mask(Ballot ballot) { return Mask(ulong(ballot.y) << 32 | ballot.x); }
__ANYWARP_DEVICE Mask below() { return (Mask(1) << lane()) - 1; }
__ANYWARP_DEVICE Mask through() { return below() << 1 | 1; }
__ANYWARP_DEVICE Mask launched() { return everyone >> (width - get_sub_group_size()); }

__ANYWARP_DEVICE Ballot get_sub_group_eq_mask() { return as_ballot(below() + 1); }
__ANYWARP_DEVICE Ballot get_sub_group_lt_mask() { return as_ballot(below()); }
__ANYWARP_DEVICE Ballot get_sub_group_le_mask() { return as_ballot(through()); }
__ANYWARP_DEVICE Ballot get_sub_group_gt_mask() { return as_ballot(launched() & ~through()); }
__ANYWARP_DEVICE Ballot get_sub_group_ge_mask() { return as_ballot(launched() & ~below()); }

__ANYWARP_DEVICE Ballot sub_group_ballot(int vote) { return as_ballot(__ballot(vote)); }
__ANYWARP_DEVICE int sub_group_inverse_ballot(Ballot ballot) { return named_in(as_mask(ballot)); }
__ANYWARP_DEVICE int sub_group_ballot_bit_extract(Ballot ballot, uint index) {
  return as_mask(ballot) >> index & 1;
}
__ANYWARP_DEVICE uint sub_group_ballot_bit_count(Ballot ballot) {
  return __builtin_popcountg(as_mask(ballot) & launched());
}
__ANYWARP_DEVICE uint sub_group_ballot_inclusive_scan(Ballot ballot) {
  return __builtin_popcountg(as_mask(ballot) & through());
}
__ANYWARP_DEVICE uint sub_group_ballot_exclusive_scan(Ballot ballot) {
  return __builtin_popcountg(as_mask(ballot) & below());
}
__ANYWARP_DEVICE uint sub_group_ballot_find_lsb(Ballot ballot) {
  return lowest_lane(as_mask(ballot) & launched());
}
__ANYWARP_DEVICE uint sub_group_ballot_find_msb(Ballot ballot) {
  return bits_in<Mask> - 1 - __builtin_clzg(as_mask(ballot) & launched(), bits_in<Mask>);
}

}  // namespace opencl
}  // namespace __anywarp
