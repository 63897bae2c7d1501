// Powers, roots, remainders, and the trigonometric and hyperbolic functions of doubles.
#pragma once

#include "pairs.h"

namespace anywarp::vector_math {

// Below this, exp and its reciprocal are both normal numbers.
constexpr double exp_limit = 708;

// Before its last rounding the error is under half an ulp, so an exact power comes out exactly.
ANYWARP_INLINE double pow(double x, double y) {
  const double size = fabs(x);
  Magnitude base = math::normal_magnitude(size);
  base.exponent = select((size >= smallest_normal) & (size < infinity), base.exponent,
                         only_if(size == 0, -infinity));
  const Pair log = long_log(base), exponent = exact_product(y, log.high);
  const Growth parts = growth({exponent.high, fma(y, log.low, exponent.low)});
  const double power = from_bits<double>(bits(rounded(mantissa(parts))) +
                                         (math::Bits<double>(parts.octaves) << 52));
  const double parity = fabs(fma(trunc(y / 2), -2.0, y));
  const double sign = select(signbit(x) & (parity != 0), only_if(parity == 1, -1), 1.0);
  return sign * select(fabs(exponent.high) < exp_limit, power, only_if(exponent.high < -746, 0));
}

ANYWARP_INLINE double exp10(double x) {
  x = clamp(x, -400.0, 400.0);
  constexpr Pair decade = {2.302585092994046, -2.1707562233822494e-16};
  const Growth parts = growth(plus(exact_product(x, decade.high), x * decade.low));
  return math::scale(rounded(mantissa(parts)), parts.octaves);
}

ANYWARP_INLINE double expm1(double x) {
  return only_if(x < exp_limit, copysign(rounded(expm1_of_pair({at_least(x, -40.0), -0.0})), x));
}

ANYWARP_INLINE double log1p(double x) {
  return only_if((x > -1) & (x < 0x1p1000), copysign(log_of_pair(exact_sum(1.0, x)), x));
}

ANYWARP_INLINE double sinh(double x) {
  const Pair grown = normalized(expm1_of_pair({fabs(x), -0.0}));
  const double twice = grown.high + (grown.low + grown.high / (grown.high + 1));
  return only_if(fabs(x) < exp_limit, copysign(twice / 2, x));
}

ANYWARP_INLINE double cosh(double x) {
  const Growth parts = growth({fabs(x), -0.0});
  const Pair grown = mantissa(parts);
  const double half = power_of_two<double>(parts.octaves - 1);
  const double shrunk = 0.25 / (half * rounded(grown));
  return only_if(fabs(x) < exp_limit, fma(half, grown.high, fma(half, grown.low, shrunk)));
}

ANYWARP_INLINE double tanh(double x) {
  const Pair grown = normalized(expm1_of_pair({2 * at_most(fabs(x), 20.0), -0.0}));
  return copysign(rounded(quotient(grown, plus(exact_sum(grown.high, 2.0), grown.low))), x);
}

ANYWARP_INLINE double asinh(double x) {
  const double z = x * x;
  return copysign(log1p(fabs(x) + z / (1 + sqrt(1 + z))), x);
}

ANYWARP_INLINE double acosh(double x) {
  const double above = x - 1;
  return only_if(x >= 1, log1p(above + sqrt(fma(above, above, 2 * above))));
}

ANYWARP_INLINE double atanh(double x) {
  const double size = fabs(x);
  return only_if(size < 1, copysign(log1p(2 * size / (1 - size)) / 2, x));
}

ANYWARP_INLINE double tan(double x) {
  constexpr Pair quarter = math::half_pi<double>();
  constexpr double third_part = math::rest_of_half_pi<double>();
  const auto n = math::nearest_integer(fabs(x), 0.6366197723675814);
  const Pair rough = exact_fma(n.value, -quarter.low, fma(n.value, -quarter.high, fabs(x)));
  const auto [r, lost] = plus(exact_fma(n.value, -third_part, rough.high), rough.low);
  const double z = r * r;
  const Pair cos = plus(exact_fma(z, math::cos_tail(z), 1), -r * lost);
  const Pair sin = plus(exact_fma(r * z, math::sin_tail(z), r), cos.high * lost);
  const bool odd = n.number & 1;
  const Pair rise = {select(odd, -cos.high, sin.high), select(odd, -cos.low, sin.low)};
  const Pair run = {select(odd, sin.high, cos.high), select(odd, sin.low, cos.low)};
  return only_if(fabs(x) < 0x1p30, rounded(quotient(rise, run)) * copysign(1.0, x));
}

ANYWARP_INLINE double asin(double x) { return math::arcsine(x); }
ANYWARP_INLINE double acos(double x) { return math::arccosine(x); }
ANYWARP_INLINE double atan(double x) { return math::arctangent(x, 1.0); }
ANYWARP_INLINE double atan2(double y, double x) { return math::arctangent(y, x); }

// Here the cube of a root neither overflows nor leaves a subnormal residual.
ANYWARP_INLINE bool is_moderate(double x) { return (fabs(x) > 0x1p-900) & (fabs(x) < 0x1p900); }

// The correction to a guess at x^(-1/3), given 1 - x * guess^3. It converges with order four.
ANYWARP_INLINE double closer_rcbrt(double guess, double error) {
  return fma(guess * error, polynomial(error, 14.0 / 81, 2.0 / 9, 1.0 / 3), guess);
}
// x^(-1/3) to 15 bits. A double's bits are nearly its logarithm, so they give a first guess.
ANYWARP_INLINE double rough_rcbrt(double x) {
  const double upper = from_bits<double>(bits(x) >> 32 | bits(0x1p52)) - 0x1p52;
  const double guess = from_bits<double>(bits(fma(upper, -1.0 / 3, 0x1p52 + 0x553ef000)) << 32);
  return closer_rcbrt(guess, fma(-x * guess, guess * guess, 1.0));
}

ANYWARP_INLINE double rcbrt(double x) {
  const double guess = rough_rcbrt(fabs(x));
  const Pair part = exact_product(fabs(x), guess), square = exact_product(guess, guess);
  const double lost = fma(part.low, square.high, part.high * square.low);
  const double error = fma(-part.high, square.high, 1.0) - lost;
  return only_if(is_moderate(x), copysign(closer_rcbrt(guess, error), x));
}

ANYWARP_INLINE double cbrt(double x) {
  const double size = fabs(x), guess = rough_rcbrt(size);
  const double inverse = closer_rcbrt(guess, fma(-size * guess, guess * guess, 1.0));
  const double root = size * inverse * inverse;
  const Pair square = exact_product(root, root);
  const double excess = fma(square.low, root, fma(square.high, root, -size));
  const double usual = fma(excess, inverse * inverse * (-1.0 / 3), root);
  return select(is_moderate(x), copysign(usual, x), only_if(x == 0, x));
}

// The rounded quotient is at most one too large, and either way the fma is exact.
ANYWARP_INLINE double fmod(double x, double y) {
  const double times = trunc(fabs(x) / fabs(y)), rest = fma(-times, fabs(y), fabs(x));
  return only_if(times < 0x1p52, copysign(select(rest < 0, rest + fabs(y), rest), x));
}

ANYWARP_INLINE double remainder(double x, double y) {
  const double times = rint(x / y), rest = fma(-times, y, x);
  const bool is_nearest = (fabs(times) < 0x1p51) & (2 * fabs(rest) <= fabs(y));
  return only_if(is_nearest, select(rest == 0, copysign(0.0, x), rest));
}

}  // namespace anywarp::vector_math
