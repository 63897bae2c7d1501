// Scans over a tile or a coalesced group.
#pragma once

#ifdef __CUDA__
#include "../anywarp/groups/operators.h"

// The operator's result, which is also the type that a scan computes in.
#define __ANYWARP_RESULT __decay(decltype(combine(value, value)))

namespace cooperative_groups {

template <class Group, class T, class Operator = plus<T>>
__ANYWARP_DEVICE auto inclusive_scan(const Group& group, T value, Operator&& combine = {})
    -> __ANYWARP_RESULT {
  __ANYWARP_RESULT sum = value;
  for (unsigned step = 1; step < __anywarp::groups::LargestSize<Group>::value; step *= 2) {
    const auto earlier = group.shfl_up(sum, step);
    if (group.thread_rank() >= step) sum = combine(sum, earlier);
  }
  return sum;
}

// The first thread gets a zero, whatever the operator.
template <class Group, class T, class Operator = plus<T>>
__ANYWARP_DEVICE auto exclusive_scan(const Group& group, T value, Operator&& combine = {})
    -> __ANYWARP_RESULT {
  const auto earlier = group.shfl_up(cooperative_groups::inclusive_scan(group, value, combine), 1);
  return group.thread_rank() == 0 ? decltype(earlier){} : earlier;
}

// These two add the group's total to an atomic, and scan from what it held.

template <class Group, class Atomic, class T, class Operator = plus<T>>
__ANYWARP_DEVICE auto inclusive_scan_update(const Group& group, Atomic&& atomic, T value,
                                            Operator&& combine = {}) -> __ANYWARP_RESULT {
  const unsigned last = group.size() - 1;
  auto sum = cooperative_groups::inclusive_scan(group, value, combine), before = sum;
  if (group.thread_rank() == last) before = __anywarp::groups::update(atomic, sum, combine);
  return combine(group.shfl(before, last), sum);
}

template <class Group, class Atomic, class T, class Operator = plus<T>>
__ANYWARP_DEVICE auto exclusive_scan_update(const Group& group, Atomic&& atomic, T value,
                                            Operator&& combine = {}) -> __ANYWARP_RESULT {
  const unsigned last = group.size() - 1;
  auto sum = cooperative_groups::inclusive_scan(group, value, combine), before = sum;
  if (group.thread_rank() == last) before = __anywarp::groups::update(atomic, sum, combine);
  before = group.shfl(before, last), sum = group.shfl_up(sum, 1);
  return group.thread_rank() == 0 ? before : combine(before, sum);
}

}  // namespace cooperative_groups

#undef __ANYWARP_RESULT
#endif
