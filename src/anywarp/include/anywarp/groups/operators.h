// The operators that reduce and scan know by name.
#pragma once

#include "../../cooperative_groups.h"

// `update` applies the operator to a cuda::atomic or cuda::atomic_ref.
#define __ANYWARP_OPERATOR(name, result, fetch)                                           \
  namespace cooperative_groups {                                                          \
  template <class T> struct name {                                                        \
    __ANYWARP_MEMBER T operator()(T a, T b) const { return result; }                      \
  };                                                                                      \
  }                                                                                       \
  namespace __anywarp {                                                                   \
  namespace groups {                                                                      \
  template <class Atomic, class T, class Operand>                                         \
  __ANYWARP_DEVICE T update(Atomic& atomic, T value, cooperative_groups::name<Operand>) { \
    return atomic.fetch(value);                                                           \
  }                                                                                       \
  }                                                                                       \
  }

__ANYWARP_OPERATOR(plus, a + b, fetch_add)
__ANYWARP_OPERATOR(less, b < a ? b : a, fetch_min)
__ANYWARP_OPERATOR(greater, a < b ? b : a, fetch_max)
__ANYWARP_OPERATOR(bit_and, a & b, fetch_and)
__ANYWARP_OPERATOR(bit_or, a | b, fetch_or)
__ANYWARP_OPERATOR(bit_xor, a ^ b, fetch_xor)

#undef __ANYWARP_OPERATOR

namespace __anywarp {
namespace groups {

template <class Atomic, class T, class Operator>
__ANYWARP_DEVICE T update(Atomic& atomic, T value, Operator combine) {
  auto before = atomic.load();
  while (!atomic.compare_exchange_weak(before, combine(before, value))) {}
  return before;
}

// Loops run to this and not to the size, so that all groups of a warp stay in lockstep.
template <class Group> struct LargestSize : MostThreads<Group> {};
template <> struct LargestSize<cooperative_groups::coalesced_group> {
  static constexpr unsigned value = width;
};

}  // namespace groups
}  // namespace __anywarp
