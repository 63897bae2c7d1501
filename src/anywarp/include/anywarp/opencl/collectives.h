// Reductions and scans over a sub-group or a work-group, and a work-group's other functions.
#pragma once

#include "sub_groups.h"

namespace __anywarp {
namespace opencl {

// Integers wrap. `kind` is the warp's own reduction of an `int` or a `uint`, or else negative.
#define __ANYWARP_OPERATOR(Name, neutral, for_signed, for_unsigned, ...)                       \
  struct Name {                                                                                \
    template <class T> static constexpr int kind = __is_signed(T) ? for_signed : for_unsigned; \
    __ANYWARP_GENERIC T identity() { return T(neutral); }                                      \
    __ANYWARP_GENERIC T apply(T a, T b) { __VA_ARGS__; }                                       \
  };
#define __ANYWARP_WRAPPING(sign) \
  if constexpr (is_real<T>) return a sign b; else return T(ulong(a) sign ulong(b))
#define __ANYWARP_EXTREME(name)                                             \
  if constexpr (is_real<T>) return __builtin_elementwise_##name##num(a, b); \
  else return __builtin_elementwise_##name(a, b)

__ANYWARP_OPERATOR(Add, 0, add, add, __ANYWARP_WRAPPING(+))
__ANYWARP_OPERATOR(Mul, 1, -1, -1, __ANYWARP_WRAPPING(*))
__ANYWARP_OPERATOR(Min, highest<T>(), signed_min, unsigned_min, __ANYWARP_EXTREME(min))
__ANYWARP_OPERATOR(Max, lowest<T>(), signed_max, unsigned_max, __ANYWARP_EXTREME(max))
__ANYWARP_OPERATOR(And, -1, bit_and, bit_and, return a & b)
__ANYWARP_OPERATOR(Or, 0, bit_or, bit_or, return a | b)
__ANYWARP_OPERATOR(Xor, 0, bit_xor, bit_xor, return a ^ b)

#undef __ANYWARP_OPERATOR
#undef __ANYWARP_WRAPPING
#undef __ANYWARP_EXTREME

// The optimiser drops the two that a function does not return.
template <class T> struct Sums { T reduce, scan_inclusive, scan_exclusive; };

// A butterfly. After each step, all members in an aligned run of lanes hold the run's total, so
// the next step may ask any member of the neighbouring run. A whole warp asks in a fixed pattern.
template <class Operator, bool whole, class T>
__ANYWARP_DEVICE Sums<T> butterfly(Mask members, T value, uint cluster) {
  Sums<T> sums = {value, value, Operator::template identity<T>()};
  for (uint step = 1; step < cluster; step *= 2) {
    const uint first = (lane() ^ step) & -step;
    const Mask others = whole ? 1 : members >> first & ((Mask(1) << step) - 1);
    const T other = whole ? move(shuffle_xor, everyone, sums.reduce, step)
                          : move(shuffle_index, members, sums.reduce,
                                 others ? first + lowest_lane(others) : lane());
    const bool earlier = (others != 0) & (first < lane());
    const auto add_if = [=](bool condition, T sum) {
      const T more = Operator::apply(other, sum);
      return condition ? more : sum;
    };
    sums = {add_if(others, sums.reduce), add_if(earlier, sums.scan_inclusive),
            add_if(earlier, sums.scan_exclusive)};
  }
  return sums;
}

template <class Operator, class T>
__ANYWARP_DEVICE Sums<T> sums_of(Mask members, T value, uint cluster = width) {
  cluster = cluster < width ? cluster : width;
  return members == everyone ? butterfly<Operator, true>(members, value, cluster)
                             : butterfly<Operator, false>(members, value, cluster);
}

// All but those that have exited or were never launched.
__ANYWARP_DEVICE Mask present() { return __ballot_sync(everyone, true); }

template <class Operator, bool uniform, class T> __ANYWARP_DEVICE T total_of(T value) {
  constexpr int kind = Operator::template kind<T>;
  if constexpr (kind >= 0 && !is_real<T> && sizeof value <= 4)
    return T(__anywarp_reduce(width, kind, uniform ? everyone : __activemask(), value));
  else
    return sums_of<Operator>(uniform ? present() : __activemask(), value).reduce;
}

// A place for a value of each sub-group. Only kernels with work-group functions have it.
static __device__ inline ulong* mailboxes() {
  __shared__ ulong words[1024 / width] __asm__("anywarp.sub_group_values");
  return words;
}

template <class Operator, class T> __ANYWARP_DEVICE Sums<T> work_group_sums(T value) {
  const Mask members = present();
  const Sums<T> own = sums_of<Operator>(members, value);
  if (lane() == lowest_lane(members)) mailboxes()[get_sub_group_id()] = bits_of(own.reduce);
  __syncthreads();
  T total = Operator::template identity<T>(), before = total;
  for (uint group = 0; group < get_num_sub_groups(); group++) {
    before = group == get_sub_group_id() ? total : before;
    total = Operator::apply(total, with_bits<T>(mailboxes()[group]));
  }
  __syncthreads();
  return {total, Operator::apply(before, own.scan_inclusive),
          Operator::apply(before, own.scan_exclusive)};
}

// `given` is what the operator gets of `value`, and `kept` what is returned of its result.
#define __ANYWARP_SCAN(scan, name, Operator, given, kept)           \
  __ANYWARP_GENERIC T sub_group_##scan##name(T value) {             \
    return sums_of<Operator>(present(), given).scan kept;           \
  }                                                                 \
  __ANYWARP_GENERIC T sub_group_non_uniform_##scan##name(T value) { \
    return sums_of<Operator>(__activemask(), given).scan kept;      \
  }                                                                 \
  __ANYWARP_GENERIC T work_group_##scan##name(T value) {            \
    return work_group_sums<Operator>(given).scan kept;              \
  }
#define __ANYWARP_COLLECTIVES(name, Operator, given, kept)                   \
  __ANYWARP_GENERIC T sub_group_reduce##name(T value) {                      \
    return total_of<Operator, true>(given) kept;                             \
  }                                                                          \
  __ANYWARP_GENERIC T sub_group_non_uniform_reduce##name(T value) {          \
    return total_of<Operator, false>(given) kept;                            \
  }                                                                          \
  __ANYWARP_GENERIC T sub_group_clustered_reduce##name(T value, uint size) { \
    return sums_of<Operator>(__activemask(), given, size).reduce kept;       \
  }                                                                          \
  __ANYWARP_GENERIC T work_group_reduce##name(T value) {                     \
    return work_group_sums<Operator>(given).reduce kept;                     \
  }                                                                          \
  __ANYWARP_SCAN(scan_inclusive, name, Operator, given, kept)                \
  __ANYWARP_SCAN(scan_exclusive, name, Operator, given, kept)

__ANYWARP_COLLECTIVES(_add, Add, value, )
__ANYWARP_COLLECTIVES(_mul, Mul, value, )
__ANYWARP_COLLECTIVES(_min, Min, value, )
__ANYWARP_COLLECTIVES(_max, Max, value, )
__ANYWARP_COLLECTIVES(_and, And, value, )
__ANYWARP_COLLECTIVES(_or, Or, value, )
__ANYWARP_COLLECTIVES(_xor, Xor, value, )
__ANYWARP_COLLECTIVES(_logical_and, And, int(value != 0), & 1)
__ANYWARP_COLLECTIVES(_logical_or, Or, int(value != 0), & 1)
__ANYWARP_COLLECTIVES(_logical_xor, Xor, int(value != 0), & 1)

#undef __ANYWARP_SCAN
#undef __ANYWARP_COLLECTIVES

__ANYWARP_DEVICE int work_group_all(int vote) { return __syncthreads_and(vote); }
__ANYWARP_DEVICE int work_group_any(int vote) { return __syncthreads_or(vote); }

__ANYWARP_GENERIC T work_group_broadcast(T value, ulong x, ulong y = 0, ulong z = 0) {
  if (get_local_linear_id() == (z * blockDim.y + y) * blockDim.x + x) *mailboxes() = bits_of(value);
  __syncthreads();
  value = with_bits<T>(*mailboxes());
  __syncthreads();
  return value;
}

}  // namespace opencl
}  // namespace __anywarp
