// Reductions over a tile or a coalesced group. Values are combined in the order that a GPU uses,
// so sums of floats round alike.
#pragma once

#ifdef __CUDA__
#include "../anywarp/groups/operators.h"

namespace __anywarp {
namespace groups {

// The warp operation that does an operator's work in one step, if there is one.
template <class T, class Operator> struct Builtin { static constexpr int kind = -1; };

#define __ANYWARP_BUILTIN(name, for_int, for_unsigned)                       \
  template <> struct Builtin<int, cooperative_groups::name<int>> {           \
    static constexpr int kind = for_int;                                     \
  };                                                                         \
  template <> struct Builtin<unsigned, cooperative_groups::name<unsigned>> { \
    static constexpr int kind = for_unsigned;                                \
  };

__ANYWARP_BUILTIN(plus, add, add)
__ANYWARP_BUILTIN(less, signed_min, unsigned_min)
__ANYWARP_BUILTIN(greater, signed_max, unsigned_max)
__ANYWARP_BUILTIN(bit_and, bit_and, bit_and)
__ANYWARP_BUILTIN(bit_or, bit_or, bit_or)
__ANYWARP_BUILTIN(bit_xor, bit_xor, bit_xor)

#undef __ANYWARP_BUILTIN

// Even in a wide tile, a partner in the same warp needs no memory.
template <class Tile, class T>
__ANYWARP_DEVICE T from_partner(const Tile& tile, T value, unsigned step) {
  if (step >= width) return tile.shfl_xor(value, step);
  return from_lane(shuffle_xor, Access::mask(tile), value, lane() ^ step);
}

template <class T, class Operator, unsigned Size>
__ANYWARP_DEVICE T reduce(const cooperative_groups::thread_block_tile<Size>& tile, T value,
                          Operator& combine) {
  // Each 32 threads first, whatever the warp size.
  for (unsigned step = Size < 32 ? Size / 2 : 16; step > 0; step /= 2)
    value = combine(value, from_partner(tile, value, step));
  for (unsigned step = Size / 2; step >= 32; step /= 2)
    value = combine(value, from_partner(tile, value, step));
  return value;
}

// A whole warp goes as a tile does. Any other group scans, and takes the last result. One loop
// does both, so that the choice is no branch.
template <class T, class Operator>
__ANYWARP_DEVICE T reduce(const cooperative_groups::coalesced_group& group, T value,
                          Operator& combine) {
  const unsigned rank = group.thread_rank();
  const bool whole = group.size() == width;
  for (unsigned step = 1; step < width; step *= 2) {
    const T other = group.shfl(value, whole ? rank ^ width / 2 / step : rank - step);
    if (whole | (rank >= step)) value = combine(value, other);
  }
  return group.shfl(value, whole ? rank : group.size() - 1);
}

}  // namespace groups
}  // namespace __anywarp

namespace cooperative_groups {

template <class Group, class T, class Operator>
__ANYWARP_DEVICE auto reduce(const Group& group, T value, Operator&& combine)
    -> __decay(decltype(combine(value, value))) {
  using namespace __anywarp::groups;
  using Result = __decay(decltype(combine(value, value)));
  constexpr int builtin = Builtin<Result, __decay(Operator)>::kind;
  if constexpr (builtin >= 0 && LargestSize<Group>::value <= __anywarp::width)
    return __anywarp_reduce(__anywarp::width, builtin, Access::mask(group), Result(value));
  else
    return __anywarp::groups::reduce<Result>(group, value, combine);
}

template <class Group, class Atomic, class T, class Operator>
__ANYWARP_DEVICE void reduce_update_async(const Group& group, Atomic&& atomic, T value,
                                          Operator&& combine) {
  const auto result = cooperative_groups::reduce(group, value, combine);
  if (group.thread_rank() == 0) __anywarp::groups::update(atomic, result, combine);
}

template <class Group, class Atomic, class T, class Operator>
__ANYWARP_DEVICE void reduce_store_async(const Group& group, Atomic&& atomic, T value,
                                         Operator&& combine) {
  const auto result = cooperative_groups::reduce(group, value, combine);
  if (group.thread_rank() != 0) return;
  if constexpr (__is_pointer(__decay(Atomic)))
    *atomic = result;
  else
    atomic.store(result);
}

}  // namespace cooperative_groups
#endif
