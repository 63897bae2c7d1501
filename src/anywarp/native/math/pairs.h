// Exponentials, logarithms and quotients with a few bits to spare, on which the others are built.
#pragma once

#include <anywarp/math/vendor.h>

#define ANYWARP_INLINE static inline __attribute__((always_inline))

namespace anywarp::vector_math {

namespace math = __anywarp::math;
using math::at_least, math::at_most, math::bits, math::clamp, math::copysign, math::exact_product,
    math::exact_sum, math::fabs, math::floor, math::fma, math::from_bits, math::polynomial,
    math::power_of_two, math::rint, math::select, math::signbit, math::sqrt, math::trunc;
using Pair = math::Pair<double>;
using Magnitude = math::Magnitude<double>;

constexpr double infinity = math::infinity, smallest_normal = math::Format<double>::smallest_normal;
constexpr Pair octave = math::log_of_2<double>();

// A function gives this, or any other NaN, to leave an argument to the slow path.
constexpr double declined = math::not_a_number;
ANYWARP_INLINE double only_if(bool usual, double result) { return select(usual, result, declined); }

// A pair without a low part has -0 there, which the compiler can leave out of a sum.
ANYWARP_INLINE double rounded(Pair x) { return x.high + x.low; }

// a * b + c, where the product is at most about as large as c, or c is zero.
ANYWARP_INLINE Pair exact_fma(double a, double b, double c) {
  const double high = fma(a, b, c);
  return {high, fma(a, b, c - high)};
}
// Dekker's fast two-sum. Afterwards the low part is below the last place of the high one.
ANYWARP_INLINE Pair normalized(Pair x) {
  const double high = rounded(x);
  return {high, (x.high - high) + x.low};
}
ANYWARP_INLINE Pair plus(Pair x, double more) { return {x.high, x.low + more}; }

// As `polynomial`, in half the time if it is long: all but the last steps form two chains, one for
// the even powers and one for the odd.
template <class... Doubles> ANYWARP_INLINE double long_polynomial(double x, Doubles... list) {
  constexpr int count = sizeof...(list), paired = (count - 2) & ~1;
  const double coefficients[] = {list...};
  double odd = coefficients[0], even = coefficients[1];
#pragma unroll
  for (int k = 2; k < paired; k += 2) {
    odd = fma(odd, x * x, coefficients[k]);
    even = fma(even, x * x, coefficients[k + 1]);
  }
  double sum = fma(odd, x, even);
#pragma unroll
  for (int k = paired; k < count; k++) sum = fma(sum, x, coefficients[k]);
  return sum;
}

// The divisor must be normalized.
ANYWARP_INLINE Pair quotient(Pair x, Pair y) {
  const double inverse = 1 / y.high, guess = x.high * inverse;
  return {guess, fma(-guess, y.low, fma(-guess, y.high, x.high) + x.low) * inverse};
}

// exp(x) = 2^octaves * (1 + rest.high + rest.low).
struct Growth { long long octaves; Pair rest; };

// For |x.high| < 1400 and |x.low| < 2^-30.
ANYWARP_INLINE Growth growth(Pair x) {
  const auto n = math::nearest_integer(x.high, math::log2_of_e<double>().high);
  const double r = fma(n.value, -octave.high, x.high), lost = fma(n.value, -octave.low, x.low);
  const double curve = r * r * math::exp_tail(r);
  return {n.number, {r, fma(lost, (1 + r) + curve, curve)}};
}
// Without the octaves.
ANYWARP_INLINE Pair mantissa(Growth x) { return plus(normalized({1, x.rest.high}), x.rest.low); }

// exp(x) - 1 for |x.high| < 709.
ANYWARP_INLINE Pair expm1_of_pair(Pair x) {
  const Growth parts = growth(x);
  const double whole = power_of_two<double>(parts.octaves);
  const Pair rough = exact_fma(whole, parts.rest.high, whole - 1);
  return {rough.high, fma(whole, parts.rest.low, rough.low)};
}

// The logarithm of a pair whose high part is positive and normal.
ANYWARP_INLINE double log_of_pair(Pair x) {
  const Magnitude parts = math::normal_magnitude(x.high);
  const double n = parts.exponent, f = parts.mantissa - 1;
  const double high = fma(n, octave.high, f), low = fma(n, octave.high, -high) + f;
  return high + (low + (math::log_tail(f) + fma(n, octave.low, x.low * (1 / x.high))));
}

// The logarithm to 63 bits, for a caller that will multiply its error by up to 700.
ANYWARP_INLINE Pair long_log(Magnitude x) {
  // log(1 + f) = u + u^3 / 12 + ..., where u = f / (1 + f / 2).
  const double n = x.exponent, f = x.mantissa - 1;
  const double inverse = 1 / fma(f, 0.5, 1.0), u = f * inverse;
  const double u_low = fma(u, -0.5 * f, f - u) * inverse;
  const Pair z = exact_product(u, u), cube = exact_product(z.high, u);
  const double series = polynomial(z.high, 1.0070405088609506e-06, 4.0455589628477875e-06,
      1.8782679528434218e-05, 8.877824257392932e-05, 0.0004340277836540506, 0.0022321428570377046,
      0.012500000000000715);
  constexpr Pair twelfth = {1.0 / 12, 0x1p-54 / 12};
  const Pair factor = plus(exact_fma(z.high, series, twelfth.high), twelfth.low);
  const Pair near = exact_fma(cube.high, factor.high, u);
  const double lost = fma(fma(z.low, u, cube.low), factor.high, u_low * fma(z.high, 0.256, 1.0));
  const double high = fma(n, octave.high, near.high), low = fma(n, octave.high, -high) + near.high;
  return {high, low + (near.low + fma(cube.high, factor.low, fma(n, octave.low, lost)))};
}

}  // namespace anywarp::vector_math
