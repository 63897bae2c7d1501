// Exponentials, logarithms and the functions that come from them.
#pragma once

#include "bits.h"
#include "libm.h"

#pragma STDC FP_CONTRACT OFF
namespace __anywarp {
namespace math {

template <class T> __ANYWARP_HOST_DEVICE constexpr Pair<T> log_of_2() {
  return constant<T>(0.6931471805599453, 2.3190468138462996e-17);
}
template <class T> __ANYWARP_HOST_DEVICE constexpr Pair<T> log2_of_e() {
  return constant<T>(1.4426950408889634, 2.0355273740931033e-17);
}

// (exp(r) - 1 - r) / r^2 for |r| <= log(2) / 2.
__ANYWARP_HOST_DEVICE float exp_tail(float r) {
  return polynomial(r, 0.00138166931f, 0.00836872589f, 0.041668348f, 0.166665211f, 0.49999994f);
}
__ANYWARP_HOST_DEVICE double exp_tail(double r) {
  return polynomial(r, 2.5000620417993228e-08, 2.7630084609822353e-07, 2.755758399756413e-06,
                    2.4801493681077194e-05, 0.00019841269510474153, 0.0013888888942918877,
                    0.008333333333491691, 0.041666666666533625, 0.1666666666666642,
                    0.500000000000001);
}

// 2^r for |r| <= 1/2.
__ANYWARP_HOST_DEVICE float exp2_near_zero(float r) {
  return polynomial(r, 0.000153477027f, 0.00133965036f, 0.00961844623f, 0.0555034019f, 0.240226477f,
                    0.693147182f, 1.0f);
}
__ANYWARP_HOST_DEVICE double exp2_near_zero(double r) {
  return polynomial(r, 4.434794407445645e-10, 7.073411268350418e-09, 1.0178195937958319e-07,
                    1.3215437627127218e-06, 1.5252733513730213e-05, 0.00015403530451954525,
                    0.0013333558146734524, 0.009618129107598683, 0.05550410866482038,
                    0.2402265069591012, 0.6931471805599453, 1.0);
}

template <class T> __ANYWARP_HOST_DEVICE T expm1_near_zero(T r) {
  return fma(exp_tail(r), r * r, r);
}

// x = octaves * log(2) + rest.
template <class T> struct Exponential { Integer<T> octaves; T rest; };

template <class T> __ANYWARP_HOST_DEVICE Exponential<T> reduce_exp(T x) {
  constexpr Pair<T> octave = log_of_2<T>(), per_nat = log2_of_e<T>();
  // The low end makes `scale` multiply by a true zero. An underflow there would be slow on some
  // processors, and masked softmax inputs are all -infinity.
  constexpr T limit = 2 * Format<T>::bias * octave.high;
  x = clamp(x, -limit, limit);
  const Integer<T> n = nearest_integer(x, per_nat.high);
  return {n, fma(n.value, -octave.low, fma(n.value, -octave.high, x))};
}

template <class T> __ANYWARP_HOST_DEVICE T exp(T x) {
  const Exponential<T> parts = reduce_exp(x);
  return scale(polynomial(parts.rest, exp_tail(parts.rest), T(1), T(1)), parts.octaves);
}

template <class T> __ANYWARP_HOST_DEVICE T exp2(T x) {
  constexpr T limit = 2 * Format<T>::bias;
  x = clamp(x, -limit, limit);
  const Integer<T> n = nearest_integer(x, T(1));
  return scale(exp2_near_zero(x - n.value), n);
}

// 2^x to 34 bits, so a result that a float can hold comes out exactly.
__ANYWARP_HOST_DEVICE float exp2_to_float(double x) {
  x = clamp(x, -200.0, 200.0);
  const Integer<double> n = nearest_integer(x, 1.0);
  return power_of_two<double>(n.number) *
         polynomial(x - n.value, 1.5196949633966293e-05, 0.0001546533373744664,
                    0.0013333916430246242, 0.009618043295986938, 0.055504104201135836,
                    0.24022651023654326, 0.6931471806687116, 1.0);
}

__ANYWARP_HOST_DEVICE float exp10(float x) { return exp2_to_float(x * 3.321928094887362); }
__ANYWARP_HOST_DEVICE double exp10(double x) { return libm::exp10(x); }

// In double, the cancellation near zero costs nothing that a float would show.
__ANYWARP_HOST_DEVICE double expm1_for_float(float x) {
  const Exponential<double> parts = reduce_exp<double>(clamp(x, -100.0f, 100.0f));
  const double whole = power_of_two<double>(parts.octaves.number);
  return fma(whole, expm1_near_zero(parts.rest), whole - 1);
}
__ANYWARP_HOST_DEVICE float expm1(float x) { return copysign(float(expm1_for_float(x)), x); }
__ANYWARP_HOST_DEVICE double expm1(double x) { return libm::expm1(x); }

// log(1 + f) - f for 1 + f between 1 / sqrt(2) and sqrt(2).
__ANYWARP_HOST_DEVICE float log_tail(float f) {
  return f * f * polynomial(f, -0.0787326768f, 0.129513308f, -0.13159892f, 0.141704649f,
                            -0.166185781f, 0.200027674f, -0.250011563f, 0.333333105f, -0.49999994f);
}
__ANYWARP_HOST_DEVICE double log_tail(double f) {
  // log(1 + f) = 2 atanh(s), and 2 s = f - s f.
  const double s = f / (2 + f), z = s * s;
  return s * fma(z, polynomial(z, 0.14799268685835876, 0.1531373656558204, 0.18183575872743818,
                               0.22222198365733986, 0.2857142874425672, 0.3999999999940701,
                               0.6666666666666735), -f);
}

// x = mantissa * 2^exponent, with the mantissa between 1 / sqrt(2) and sqrt(2).
template <class T> struct Magnitude { T mantissa, exponent; };

// For a positive normal x. AVX2 can neither convert a 64-bit integer nor shift one with its sign.
template <class T> __ANYWARP_HOST_DEVICE Magnitude<T> normal_magnitude(T x, T offset = 0) {
  constexpr T whole = Format<T>::first_without_fraction;
  const Bits<T> least = bits(T(0.7071067811865476)), moved = bits(x) + (bits(T(1)) - least);
  const T biased = from_bits<T>(moved >> Format<T>::fraction_bits | bits(whole));
  return {from_bits<T>((moved & (bits(Format<T>::smallest_normal) - 1)) + least),
          biased - (whole + Format<T>::bias + offset)};
}

// Puts the logarithm of zero, a negative, infinity or NaN in place of `usual`.
template <class T> __ANYWARP_HOST_DEVICE T with_log_limits(T x, T usual) {
  const T unless_low = select(x < infinity, usual, x);
  return select<T>(x < 0, not_a_number, select<T>(x == 0, -infinity, unless_low));
}

// For any x. The exponent of zero or infinity is infinite, and a negative gives a NaN in one part.
template <class T> __ANYWARP_HOST_DEVICE Magnitude<T> magnitude(T x) {
  const bool subnormal = x < Format<T>::smallest_normal;
  const T normal = select(subnormal, x * Format<T>::first_without_fraction, x);
  const T offset = select<T>(subnormal, Format<T>::fraction_bits, 0);
  const Magnitude<T> parts = normal_magnitude(normal, offset);
  const T mantissa = parts.mantissa, exponent = with_log_limits(x, parts.exponent);
  return {__ANYWARP_SHORTCUT(mantissa, mantissa, x, T(1.4142135623730951)),
          __ANYWARP_SHORTCUT(exponent, exponent, x, T(1.4142135623730951))};
}

// The same positive number with a positive low part, so that both parts times infinity agree.
template <class T> __ANYWARP_HOST_DEVICE constexpr Pair<T> from_below(Pair<T> x) {
  const T high = x.low > 0 ? x.high : x.high - x.high / Format<T>::first_without_fraction;
  return {high, x.high - high + x.low};
}

template <class T> __ANYWARP_HOST_DEVICE T log(T x) {
  constexpr Pair<T> octave = from_below(log_of_2<T>());
  const Magnitude<T> parts = magnitude(x);
  const T f = parts.mantissa - 1, n = parts.exponent;
  return fma(n, octave.high, f + fma(n, octave.low, log_tail(f)));
}

// The logarithm of 1 + f to the base in which that of e is `nat`, plus something small.
template <class T> __ANYWARP_HOST_DEVICE T logarithm(T f, Pair<T> nat, T small) {
  return fma(f, nat.high, fma(log_tail(f), nat.high, fma(f, nat.low, small)));
}
template <class T> __ANYWARP_HOST_DEVICE T log2(T x) {
  const Magnitude<T> parts = magnitude(x);
  return parts.exponent + logarithm<T>(parts.mantissa - 1, log2_of_e<T>(), 0);
}
template <class T> __ANYWARP_HOST_DEVICE T log10(T x) {
  constexpr Pair<T> octave = from_below(constant<T>(0.3010299956639812, -2.8037281277851704e-18));
  constexpr Pair<T> nat = constant<T>(0.4342944819032518, 1.098319650216765e-17);
  const Magnitude<T> parts = magnitude(x);
  const T n = parts.exponent;
  return fma(n, octave.high, logarithm(parts.mantissa - 1, nat, n * octave.low));
}

// log(1 + x) to well beyond a float's precision.
__ANYWARP_HOST_DEVICE double log1p_for_float(double x) {
  return select(fabs(x) < 0x1p-26, x * fma(x, -0.5, 1.0), log(1 + x));
}
__ANYWARP_HOST_DEVICE float log1p(float x) { return log1p_for_float(x); }
__ANYWARP_HOST_DEVICE double log1p(double x) { return libm::log1p(x); }

// log2(x) to 37 bits: a power multiplies its error by the exponent.
__ANYWARP_HOST_DEVICE double log2_for_power(float x) {
  const Magnitude<float> parts = magnitude(x);
  const double mantissa = parts.mantissa, s = (mantissa - 1) / (mantissa + 1);
  return fma(s, polynomial(s * s, 0.3407831350760114, 0.4116699057066016, 0.5770836310382398,
                           0.9617966731040145, 2.8853900817902742), double(parts.exponent));
}

// x^y from |x|^y, which is a NaN where its logarithm was zero times infinity.
__ANYWARP_HOST_DEVICE float with_power_limits(float x, float y, float size) {
  const bool whole = trunc(y) == y, odd = whole & (trunc(y / 2) != y / 2);
  const bool imaginary = (x < 0) & (x > -infinity) & !whole;
  const bool one = (y == 0) | (x == 1) | ((x == -1) & (fabs(y) == infinity));
  return select(one, 1.0f, select(imaginary, not_a_number, select(odd, copysign(size, x), size)));
}
__ANYWARP_HOST_DEVICE float pow(float x, float y) {
  float power = exp2_to_float(y * log2_for_power(fabs(x)));
  if (signbit(x) | (power != power)) power = with_power_limits(x, y, power);
  // Squares are common, and with a constant exponent the rest folds away.
  return select(y == 2, x * x, power);
}
__ANYWARP_HOST_DEVICE double pow(double x, double y) { return y == 2 ? x * x : libm::pow(x, y); }

__ANYWARP_HOST_DEVICE float cbrt(float x) {
  return copysign(exp2_to_float(log2_for_power(fabs(x)) * (1.0 / 3)), x);
}
__ANYWARP_HOST_DEVICE float rcbrt(float x) {
  return copysign(exp2_to_float(log2_for_power(fabs(x)) * (-1.0 / 3)), x);
}

// The C library's cube root may be several ulp off, so one Newton step follows it.
__ANYWARP_HOST_DEVICE Pair<double> cube_root(double x) {
  const double magnify = select(fabs(x) < 0x1p-900, 0x1p100, 1.0);
  x *= magnify * magnify * magnify;
  const double root = libm::cbrt(x);
  const Pair<double> square = exact_product(root, root);
  const double excess = fma(square.low, root, fma(square.high, root, -x));
  return {root / magnify, -excess / (3 * square.high * magnify)};
}
// 1 / (x.high + x.low)
__ANYWARP_HOST_DEVICE double reciprocal(Pair<double> x) {
  const double guess = 1 / x.high;
  return fma(fma(-x.low, guess, fma(-x.high, guess, 1.0)), guess, guess);
}
__ANYWARP_HOST_DEVICE double cbrt(double x) {
  const Pair<double> root = cube_root(x);
  return select(is_ordinary(x), root.high + root.low, x);
}
__ANYWARP_HOST_DEVICE double rcbrt(double x) {
  return select(is_ordinary(x), reciprocal(cube_root(x)), 1 / x);
}

__ANYWARP_HOST_DEVICE float tanh(float x) {
  const float size = fabs(x), z = x * x;
  const float near = fma(size * z, polynomial(z, -0.00590587454f, 0.0208053887f, -0.0537866838f,
                                              0.133319587f, -0.333332986f), size);
  const float far = 1 - 2 / (exp(2 * at_most(size, 10.0f)) + 1);
  return copysign(select(size < 0.6f, near, far), x);
}
__ANYWARP_HOST_DEVICE float sinh(float x) {
  const double grown = expm1_for_float(fabs(x));
  return copysign(float((grown + grown / (grown + 1)) / 2), x);
}
__ANYWARP_HOST_DEVICE float cosh(float x) {
  const double grown = expm1_for_float(fabs(x)) + 1;
  return (grown + 1 / grown) / 2;
}
__ANYWARP_HOST_DEVICE float asinh(float x) {
  const double size = fabs(x), z = size * size;
  const float usual = log1p_for_float(size + z / (1 + sqrt(1 + z)));
  return select(is_finite(x), copysign(usual, x), x);
}
__ANYWARP_HOST_DEVICE float acosh(float x) {
  return select<float>(x < 1, not_a_number, log(x + sqrt(fma<double>(x, x, -1))));
}
__ANYWARP_HOST_DEVICE float atanh(float x) {
  const double size = fabs(x);
  return copysign(float(log1p_for_float(2 * size / (1 - size)) / 2), x);
}
__ANYWARP_HOST_DEVICE double tanh(double x) { return libm::tanh(x); }
__ANYWARP_HOST_DEVICE double sinh(double x) { return libm::sinh(x); }
__ANYWARP_HOST_DEVICE double cosh(double x) { return libm::cosh(x); }
__ANYWARP_HOST_DEVICE double asinh(double x) { return libm::asinh(x); }
__ANYWARP_HOST_DEVICE double acosh(double x) { return libm::acosh(x); }
__ANYWARP_HOST_DEVICE double atanh(double x) { return libm::atanh(x); }

}  // namespace math
}  // namespace __anywarp
#pragma STDC FP_CONTRACT DEFAULT
