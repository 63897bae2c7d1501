// The integer functions, and those that take integers and floats alike, for one lane.
#pragma once

#include "../integer.h"
#include "conversions.h"

namespace __anywarp {
namespace opencl {

__ANYWARP_GENERIC T min(T x, T y) {
  if constexpr (is_real<T>) return math::fmin(x, y);
  else return y < x ? y : x;
}
__ANYWARP_GENERIC T max(T x, T y) {
  if constexpr (is_real<T>) return math::fmax(x, y);
  else return x < y ? y : x;
}
__ANYWARP_GENERIC T clamp(T x, T low, T high) { return min(max(x, low), high); }

__ANYWARP_GENERIC Unsigned<T> abs_diff(T x, T y) { return bits_of(max(x, y)) - bits_of(min(x, y)); }
__ANYWARP_GENERIC Unsigned<T> abs(T x) { return abs_diff(x, T(0)); }
__ANYWARP_GENERIC T add_sat(T x, T y) { return __builtin_elementwise_add_sat(x, y); }
__ANYWARP_GENERIC T sub_sat(T x, T y) { return __builtin_elementwise_sub_sat(x, y); }
__ANYWARP_GENERIC T hadd(T x, T y) { return (x & y) + ((x ^ y) >> 1); }
__ANYWARP_GENERIC T rhadd(T x, T y) { return (x | y) - ((x ^ y) >> 1); }
__ANYWARP_GENERIC T clz(T x) { return __builtin_clzg(bits_of(x), bits_in<T>); }
__ANYWARP_GENERIC T ctz(T x) { return __builtin_ctzg(bits_of(x), bits_in<T>); }
__ANYWARP_GENERIC T popcount(T x) { return __builtin_popcountg(bits_of(x)); }
__ANYWARP_GENERIC T bit_reverse(T x) { return __builtin_elementwise_bitreverse(x); }
__ANYWARP_GENERIC T rotate(T x, T n) { return __builtin_elementwise_fshl(x, x, n); }

template <class High, class Low> __ANYWARP_DEVICE auto upsample(High high, Low low) {
  return typename Word<2 * sizeof low>::Type(ulong(high) << bits_in<Low> | low);
}

// Operands beyond 24 bits give an undefined result, so the whole product will do.
__ANYWARP_GENERIC T mul24(T x, T y) { return uint(x) * uint(y); }
__ANYWARP_GENERIC T mad24(T x, T y, T z) { return uint(x) * uint(y) + uint(z); }

__ANYWARP_GENERIC T mul_hi(T x, T y) {
  if constexpr (sizeof x == 8) return __is_signed(T) ? __mul64hi(x, y) : __umul64hi(x, y);
  else if constexpr (sizeof x == 4) return __is_signed(T) ? __mulhi(x, y) : __umulhi(x, y);
  else return T(uint(x) * uint(y) >> bits_in<T>);
}
__ANYWARP_GENERIC T mad_hi(T x, T y, T z) { return bits_of(mul_hi(x, y)) + bits_of(z); }
// The result fits if its upper half only repeats the sign of its lower.
__ANYWARP_GENERIC T mad_sat(T x, T y, T z) {
  const Unsigned<T> low = ulong(x) * ulong(y) + ulong(z);
  const T high = bits_of(mul_hi(x, y)) + (low < bits_of(z)) - (z < 0);
  return high == -T(T(low) < 0) ? T(low) : high < 0 ? lowest<T>() : highest<T>();
}

// A shift by the whole width gives zero, or the sign.
__ANYWARP_GENERIC T bitfield_insert(T base, T field, uint offset, uint count) {
  const ulong mask = ((1ul << count) - 1) << offset;
  return (base & ~mask) | (ulong(field) << offset & mask);
}
__ANYWARP_GENERIC ulong bitfield_extract_unsigned(T base, uint offset, uint count) {
  return ulong(base) >> offset & ((1ul << count) - 1);
}
__ANYWARP_GENERIC long bitfield_extract_signed(T base, uint offset, uint count) {
  return long(ulong(base) >> offset << (64 - count)) >> (64 - count);
}

__ANYWARP_GENERIC T bitselect(T no, T yes, T bits) {
  return with_bits<T>((bits_of(no) & ~bits_of(bits)) | (bits_of(yes) & bits_of(bits)));
}
template <class T, class Condition> __ANYWARP_DEVICE T select(T no, T yes, Condition condition) {
  return condition ? yes : no;
}
namespace in_vector {
template <class T, class Condition> __ANYWARP_DEVICE T select(T no, T yes, Condition condition) {
  return top_bit(condition) ? yes : no;
}
}  // namespace in_vector

}  // namespace opencl
}  // namespace __anywarp
