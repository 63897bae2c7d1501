// The tools that the math library is built from. None of them branches or reads a table, so a
// function made of them runs on a whole warp at once.
#pragma once

#include "../base.h"

#pragma STDC FP_CONTRACT OFF
namespace __anywarp {
namespace math {

template <class T> struct Format;
template <> struct Format<float> {
  using Bits = unsigned;
  using Signed = int;
  static constexpr int fraction_bits = 23, bias = 127;
  static constexpr float smallest_normal = 0x1p-126f, first_without_fraction = 0x1p23f;
};
template <> struct Format<double> {
  using Bits = unsigned long long;
  using Signed = long long;
  static constexpr int fraction_bits = 52, bias = 1023;
  static constexpr double smallest_normal = 0x1p-1022, first_without_fraction = 0x1p52;
};
template <class T> using Bits = typename Format<T>::Bits;
template <class T> using Signed = typename Format<T>::Signed;

constexpr float infinity = __builtin_inff(), not_a_number = __builtin_nanf("");

template <class T> __ANYWARP_HOST_DEVICE Bits<T> bits(T x) {
  return __builtin_bit_cast(Bits<T>, x);
}
template <class T> __ANYWARP_HOST_DEVICE T from_bits(Bits<T> pattern) {
  return __builtin_bit_cast(T, pattern);
}
template <class T> __ANYWARP_HOST_DEVICE T fma(T a, T b, T c) {
  return __builtin_elementwise_fma(a, b, c);
}
template <class T> __ANYWARP_HOST_DEVICE T fabs(T x) { return __builtin_elementwise_abs(x); }
template <class T> __ANYWARP_HOST_DEVICE T sqrt(T x) { return __builtin_elementwise_sqrt(x); }
template <class T> __ANYWARP_HOST_DEVICE T floor(T x) { return __builtin_elementwise_floor(x); }
template <class T> __ANYWARP_HOST_DEVICE T ceil(T x) { return __builtin_elementwise_ceil(x); }
template <class T> __ANYWARP_HOST_DEVICE T trunc(T x) { return __builtin_elementwise_trunc(x); }
template <class T> __ANYWARP_HOST_DEVICE T rint(T x) { return __builtin_elementwise_rint(x); }
template <class T> __ANYWARP_HOST_DEVICE T copysign(T x, T sign) {
  return __builtin_elementwise_copysign(x, sign);
}
template <class T> __ANYWARP_HOST_DEVICE bool signbit(T x) { return Signed<T>(bits(x)) < 0; }
template <class T> __ANYWARP_HOST_DEVICE bool is_finite(T x) { return fabs(x) < infinity; }
template <class T> __ANYWARP_HOST_DEVICE bool is_ordinary(T x) { return (x != 0) & is_finite(x); }

// Unlike `?:`, this computes both sides, which leaves the optimiser nothing to branch around.
template <class T> __ANYWARP_HOST_DEVICE T select(bool condition, T yes, T no) {
  return condition ? yes : no;
}
// A NaN passes through these three.
template <class T> __ANYWARP_HOST_DEVICE T at_most(T x, T limit) { return x > limit ? limit : x; }
template <class T> __ANYWARP_HOST_DEVICE T at_least(T x, T limit) { return x < limit ? limit : x; }
template <class T> __ANYWARP_HOST_DEVICE T clamp(T x, T low, T high) {
  return at_most(at_least(x, low), high);
}

// Horner's rule, highest power first. tools/fit_polynomials.py derives the coefficients.
template <class T, class... Rest> __ANYWARP_HOST_DEVICE T polynomial(T x, T sum, Rest... rest) {
  ((sum = __builtin_elementwise_fma(sum, x, rest)), ...);
  return sum;
}

// The unevaluated sum high + low, with twice the precision of T.
template <class T> struct Pair { T high, low; };

template <class T> __ANYWARP_HOST_DEVICE constexpr Pair<T> constant(double high, double low) {
  return {T(high), T(high - T(high) + low)};
}
template <class T> __ANYWARP_HOST_DEVICE Pair<T> exact_product(T a, T b) {
  const T high = a * b;
  return {high, fma(a, b, -high)};
}
// Knuth's two-sum.
template <class T> __ANYWARP_HOST_DEVICE Pair<T> exact_sum(T a, T b) {
  const T high = a + b, part_of_b = high - a;
  return {high, (a - (high - part_of_b)) + (b - part_of_b)};
}

// Some processors have an instruction for a step whose result by ordinary arithmetic is `plain`.
// A CPU's back end then uses that on the other operands (compiler/cpu/float_instructions.py).
#ifdef __ANYWARP_CPU_DEVICE_PASS
#define __ANYWARP_SHORTCUT_FOR(T, name, ...)                                          \
  __host__ __device__ __attribute__((const, nothrow)) T name##_shortcut(__VA_ARGS__) \
      __asm__("anywarp.libm.shortcut." #name "." #T);
__ANYWARP_SHORTCUT_FOR(float, scale, float, float, float, float)
__ANYWARP_SHORTCUT_FOR(double, scale, double, double, double, double)
__ANYWARP_SHORTCUT_FOR(float, mantissa, float, float, float)
__ANYWARP_SHORTCUT_FOR(double, mantissa, double, double, double)
__ANYWARP_SHORTCUT_FOR(float, exponent, float, float, float)
__ANYWARP_SHORTCUT_FOR(double, exponent, double, double, double)
__ANYWARP_SHORTCUT_FOR(float, odd_fma, float, float, float, float)
#undef __ANYWARP_SHORTCUT_FOR
#define __ANYWARP_SHORTCUT(name, plain, ...) \
  select(__builtin_constant_p(plain), plain, name##_shortcut(plain, __VA_ARGS__))
#else
#define __ANYWARP_SHORTCUT(name, plain, ...) plain
#endif

template <class T> struct Integer { T value; Signed<T> number; };

// The integer nearest to x * factor, if that is small. Adding a large constant rounds it and
// leaves it in the low bits, which is cheaper than a saturating cast.
template <class T> __ANYWARP_HOST_DEVICE Integer<T> nearest_integer(T x, T factor) {
  constexpr T shifter = 1.5 * Format<T>::first_without_fraction;
  const T shifted = fma(x, factor, shifter);
  return {shifted - shifter, Signed<T>(bits(shifted) - bits(shifter))};
}

// 2^n, or 0 for n = -bias.
template <class T> __ANYWARP_HOST_DEVICE T power_of_two(Signed<T> n) {
  return from_bits<T>((Bits<T>(n) + Format<T>::bias) << Format<T>::fraction_bits);
}
// x * 2^n for x near 1 and |n| <= 2 * bias. Two steps reach the subnormals with one rounding.
template <class T> __ANYWARP_HOST_DEVICE T scale(T x, Signed<T> n) {
  constexpr int shift = Format<T>::fraction_bits;
  const Bits<T> biased = Bits<T>(n) + 2 * Format<T>::bias, half = biased >> 1;
  return x * from_bits<T>(half << shift) * from_bits<T>((biased - half) << shift);
}
// The same for a positive x below 4.
template <class T> __ANYWARP_HOST_DEVICE T scale(T x, Integer<T> n) {
  const T plain = scale(x, n.number);
  return __ANYWARP_SHORTCUT(scale, plain, x, n.value,
                            T(-Format<T>::bias - Format<T>::fraction_bits - 2));
}

template <class T> struct Parts { T mantissa; int exponent; };

// Writes a positive finite x as mantissa * 2^exponent, with least <= mantissa < 2 * least.
template <class T> __ANYWARP_HOST_DEVICE Parts<T> split(T x, T least) {
  constexpr int shift = Format<T>::fraction_bits;
  const bool subnormal = x < Format<T>::smallest_normal;
  const Bits<T> normal = bits(select(subnormal, x * Format<T>::first_without_fraction, x));
  const Signed<T> exponent = Signed<T>(normal - bits(least)) >> shift;
  return {from_bits<T>(normal - (Bits<T>(exponent) << shift)),
          int(exponent) - select(subnormal, shift, 0)};
}

template <class T> __ANYWARP_HOST_DEVICE Parts<T> frexp(T x) {
  const Parts<T> parts = split(fabs(x), T(0.5));
  const bool ordinary = is_ordinary(x);
  return {select(ordinary, copysign(parts.mantissa, x), x), select(ordinary, parts.exponent, 0)};
}

template <class T> __ANYWARP_HOST_DEVICE T ldexp(T x, int n) {
  constexpr int limit = 2 * Format<T>::bias - 2;
  const Parts<T> parts = frexp(x);
  const int exponent = parts.exponent + clamp(n, -2 * limit, 2 * limit);
  return scale(parts.mantissa, clamp(exponent, -limit, limit));
}

}  // namespace math
}  // namespace __anywarp
#pragma STDC FP_CONTRACT DEFAULT
