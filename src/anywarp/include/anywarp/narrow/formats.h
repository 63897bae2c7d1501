// Floating-point formats narrower than a float: their bits, and correct rounding into them.
// It is plain C++, for any host compiler, and has no branches, so that it runs on a whole warp.
#pragma once

#include "../base.h"

struct __half;
struct __nv_bfloat16;

namespace __anywarp {
namespace narrow {

enum Rounding { rn, rz, ru, rd };

#ifdef __ANYWARP_DEVICE_PASS
// Whether this kernel is being compiled for `sanitize` or `diff`.
__device__ int is_checked() __asm__("anywarp.is.checked");
#endif

template <class To, class From> __ANYWARP_HOST_DEVICE To pun(From from) {
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
}

template <class T> __ANYWARP_HOST_DEVICE T clamp(T x, T low, T high) {
  return x < low ? low : x > high ? high : x;
}

// What a format has besides numbers. A NaN becomes the pattern of all ones, whatever that means.
enum Specials { infinities_and_nans, one_nan, no_specials };

template <int exponent_bits, int fraction, Specials specials = infinities_and_nans> struct Format {
  static constexpr int fraction_bits = fraction, bias = (1 << (exponent_bits - 1)) - 1;
  static constexpr unsigned sign = 1u << (exponent_bits + fraction), not_a_number = sign - 1;
  static constexpr unsigned overflow =
      sign - (specials == infinities_and_nans ? 1u << fraction : specials == one_nan);
  static constexpr unsigned largest = overflow - 1, one = bias << fraction;
};

using Half = Format<5, 10>;
using Bfloat16 = Format<8, 7>;

template <class, class> struct Siblings {};
template <> struct Siblings<__half, __nv_bfloat16> { using Type = void; };
template <> struct Siblings<__nv_bfloat16, __half> { using Type = void; };

template <class F> __ANYWARP_HOST_DEVICE float decode(unsigned bits) {
  constexpr int shift = 23 - F::fraction_bits;
  if (F::bias == 127) return pun<float>(bits << shift);
#ifdef __ANYWARP_DEVICE_PASS
  if (F::sign == Half::sign) return pun<_Float16>((unsigned short)bits);
#endif
  const unsigned size = bits & ~F::sign, normal = (size << shift) + ((127u - F::bias) << 23);
  const float step = pun<float>((128u - F::bias - F::fraction_bits) << 23);
  const unsigned finite = size >> F::fraction_bits ? normal : pun<unsigned>(int(size) * step);
  const unsigned special = size > F::overflow || size == F::not_a_number ? 0x7fffffff : 0x7f800000;
  return pun<float>((size < F::overflow ? finite : special) | (bits & F::sign ? 1u << 31 : 0));
}

// With `saturate`, what would overflow becomes the largest finite value.
template <class F, Rounding mode = rn, bool saturate = false>
__ANYWARP_HOST_DEVICE unsigned encode(float x) {
#ifdef __ANYWARP_DEVICE_PASS
  if (F::overflow == Half::overflow && mode == rn && !saturate)
    return x == x ? pun<unsigned short>(_Float16(x)) : F::not_a_number;
  // The processor does the rounding, to the same result, so that `anywarp diff` can vary it.
  if (F::sign == Bfloat16::sign && mode == rn && is_checked()) {
    const float large = pun<float>(pun<unsigned>(x) & 0xff800000) * 0x1p16f;
    x = __builtin_fabsf(x) > 0x1p-100f && __builtin_fabsf(x) < 0x1p100f ? (x + large) - large : x;
  }
#endif
  if (F::bias == 127 && mode == rn && !saturate) {  // subnormals and overflow need no care
    constexpr int lost = 23 - F::fraction_bits;
    const unsigned bits = pun<unsigned>(x), nudge = (1u << (lost - 1)) - 1 + (bits >> lost & 1);
    return x == x ? (bits + nudge) >> lost : F::not_a_number;
  }
  constexpr unsigned least_normal = 128 - F::bias;
  const unsigned size = pun<unsigned>(x) & 0x7fffffff;
  const bool negative = pun<int>(x) < 0, away = mode == (negative ? rd : ru);
  // What becomes a subnormal keeps its leading one, and loses more of its other bits.
  const unsigned exponent = clamp(size >> 23, 1u, least_normal);
  const unsigned rebased = size - ((exponent - 1) << 23);
  const unsigned lost = clamp(23 - F::fraction_bits + least_normal - exponent, 0u, 31u);
  const unsigned all_lost = (1u << lost) - 1;
  const unsigned nudge = mode == rn ? all_lost / 2 + (rebased >> lost & 1) : away ? all_lost : 0;
  const bool may_overflow = !saturate && ((mode == rn) | away | (size == 0x7f800000));
  const unsigned rounded = clamp((rebased + nudge) >> lost, 0u, F::largest + may_overflow);
  return size > 0x7f800000 ? F::not_a_number : rounded | (negative ? F::sign : 0);
}

// Of the two floats around an inexact result, the one whose last bit is set. Rounding that again
// gives what rounding the exact result would. Only the sign of `excess`, the exact result less
// `nearest`, counts, and a NaN there means exact.
template <class T> __ANYWARP_HOST_DEVICE float to_odd(float nearest, T excess) {
  const bool inexact = (excess > 0) | (excess < 0);
  const bool too_large = inexact & ((excess < 0) != (pun<int>(nearest) < 0));
  return pun<float>((pun<unsigned>(nearest) - too_large) | inexact);
}

__ANYWARP_HOST_DEVICE float to_odd(double x) { return to_odd(float(x), x - float(x)); }

// A double holds each half of a 64-bit integer exactly.
template <class Whole> __ANYWARP_HOST_DEVICE float whole_to_odd(Whole n) {
  if (sizeof n == 2) return n;
  const Whole low = sizeof n == 8 ? n & 0xffffffff : 0;
  return to_odd(float(n), (double(n - low) - float(n)) + double(low));
}

// For operands whose product a double holds exactly.
__ANYWARP_HOST_DEVICE float fused_to_odd(double a, double b, double c) {
  const double product = a * b, sum = product + c, part_of_c = sum - product;
  const double residual = (product - (sum - part_of_c)) + (c - part_of_c);
  return to_odd(float(sum), (sum - float(sum)) + residual);
}

#ifdef __ANYWARP_DEVICE_PASS
#define __ANYWARP_FUSIBLE(name, sign)                                                  \
  __ANYWARP_DEVICE unsigned short fusible_##name(unsigned short a, unsigned short b) { \
    return pun<unsigned short, _Float16>(pun<_Float16>(a) sign pun<_Float16>(b));      \
  }
__ANYWARP_FUSIBLE(add, +)
__ANYWARP_FUSIBLE(sub, -)
__ANYWARP_FUSIBLE(mul, *)
#undef __ANYWARP_FUSIBLE
#endif

// Saturates as a GPU does, on the host too.
template <class Whole, Rounding mode> __ANYWARP_HOST_DEVICE Whole to_whole(float x) {
  x = mode == rn   ? __builtin_rintf(x)
      : mode == ru ? __builtin_ceilf(x)
      : mode == rd ? __builtin_floorf(x)
                   : x;
  constexpr bool is_signed = Whole(-1) < 0;
  constexpr Whole most = ~0ull >> (64 - 8 * sizeof(Whole) + is_signed), least = Whole(~most);
  if (x != x) return sizeof(Whole) == 8 ? Whole(1ull << 63) : 0;
  return x >= float(most) ? most : x <= float(least) ? least : Whole(x);
}

}  // namespace narrow
}  // namespace __anywarp
