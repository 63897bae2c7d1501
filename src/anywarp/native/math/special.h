// The error functions, the normal distribution and the gamma function of doubles.
#pragma once

#include "pairs.h"

namespace anywarp::vector_math {

// erf(x) = 1 - exp(-x (1 + excess)), where the excess is smooth over the whole range.
ANYWARP_INLINE double erf(double x) {
  const double size = at_most(fabs(x), 6.0);
  const double excess = long_polynomial(size, 7.512383833594761e-16, -3.731431185175343e-14,
      8.651071605981772e-13, -1.243110051552148e-11, 1.2387577667744666e-10, -9.061271384335189e-10,
      5.008529017234857e-09, -2.1088173372984396e-08, 6.63781415045216e-08, -1.439843955673593e-07,
      1.4282921451150755e-07, 3.254025312130898e-07, -1.725037723855005e-06, 2.815750214994959e-06,
      3.4249936650612443e-06, -2.9736572419197327e-05, 6.449861345573141e-05,
      2.5875879716436144e-05, -0.0005901247521650271, 0.001696206220820847, -0.00020919467234028455,
      -0.019128447006934293, 0.1027726033018696, 0.6366197723675823, 0.12837916709551256);
  const double high = fma(-size, excess, -size);
  return copysign(rounded(expm1_of_pair({high, fma(-size, excess, -size - high)})), x);
}

// erfcx(x) for x >= 0. Following Shepherd and Laframboise ("Chebyshev approximation of
// (1 + 2x) exp(x^2) erfc x"), it is smooth in (x - 4) / (x + 4) once multiplied by 1 + 2 x.
ANYWARP_INLINE Pair right_erfcx(double x) {
  const double inverse = 1 / (x + 4), guess = (x - 4) * inverse;
  const double t = fma(fma(-guess, x, fma(guess + 1, -4.0, x)), inverse, guess);
  const double excess = long_polynomial(t, 9.012317662718856e-10, 1.580131424865643e-09,
      -1.2175416515814286e-08, -1.6406362636488774e-08, 1.0591190460149331e-07,
      7.123529394709134e-08, -8.204890131341321e-07, 2.9790392089197664e-07, 5.7060662453482895e-06,
      -1.1225010825450476e-05, -2.439743446326633e-05, 0.0001506230486384526,
      -0.00019925726504764355, -0.0007577736904386069, 0.0050319700965058296, -0.016197733985001454,
      0.0371675155222678, -0.06633036581987053, 0.09373283499944798, -0.10103906603589342,
      0.06809705425465565, 0.015379652102611172, -0.13962111684056214, 0.23299511862555253);
  const double share = 0.5 / (x + 0.5), high = fma(excess, share, share);
  return {high, (fma(-high, 2 * x, 1.0) + (excess - high)) * share};
}

// factor * exp(exponent)
ANYWARP_INLINE double times_exp(Pair factor, Pair exponent) {
  const Growth parts = growth(exponent);
  const double rest = rounded(parts.rest), low = fma(factor.low, rest, factor.low);
  return math::scale(factor.high + fma(factor.high, rest, low), parts.octaves);
}

ANYWARP_INLINE double erfcx(double x) {
  const double right = rounded(right_erfcx(fabs(x))), left = clamp(x, -27.0, 0.0);
  const double mirrored = times_exp({2, -0.0}, exact_product(left, left)) - right;
  return only_if(fabs(x) < 0x1p1000, select(x < 0, mirrored, right));
}

ANYWARP_INLINE double erfc(double x) {
  const double size = at_most(fabs(x), 28.0);
  const double tail = times_exp(right_erfcx(size), exact_product(size, -size));
  return select(x < 0, 2 - tail, tail);
}

ANYWARP_INLINE double normcdf(double x) {
  const double size = at_most(fabs(x), 40.0);
  const Pair scaled = right_erfcx(fma(size, 0.7071067811865476, size * -4.833646656726457e-17));
  const double tail = times_exp({scaled.high / 2, scaled.low / 2}, exact_product(size, size / -2));
  return select(x > 0, 1 - tail, tail);
}

// As `math::rough_erfinv`, but to full precision, and only for the 99.9% between the tails.
ANYWARP_INLINE double central_erfinv(double x, double complement) {
  const double w = -math::log(complement * (2 - complement));
  const double ratio = long_polynomial(w - 3.125, -4.281833310060009e-21, -1.693465139896247e-19,
      1.3198579064766074e-18, 1.1201263248236582e-17, -1.3409964668877788e-16,
      2.001321284168435e-17, 6.6477945526982655e-15, -4.053378677026288e-14, -8.160103189024195e-14,
      2.633419212199213e-12, -1.2974712228061722e-11, -5.415368895722756e-11,
      1.0512108840563849e-09, -4.1126352758479215e-09, -2.9070367111060223e-08,
      4.2347878061651457e-07, -1.3654692034698363e-06, -1.3882523365103944e-05,
      0.00018673420803610975, -0.0007407025341652131, -0.0060336708714306304, 0.24015818242558948,
      1.653654562683103);
  return only_if(w < 6.25, x * ratio);
}
ANYWARP_INLINE double erfinv(double x) { return central_erfinv(x, 1 - fabs(x)); }
ANYWARP_INLINE double erfcinv(double y) { return central_erfinv(1 - y, math::nearer_end(y)); }
ANYWARP_INLINE double normcdfinv(double p) {
  return 1.4142135623730951 * central_erfinv(2 * p - 1, math::nearer_end(2 * p));
}

// Stirling's formula serves from here up.
constexpr int stirling_from = 8;

// gamma(x) for a smaller positive x, from its value between 1 and 2.
ANYWARP_INLINE Pair small_gamma(double x) {
  const double u = x - floor(x), zeros = fma(u, u, -u);
  const double smooth = long_polynomial(u - 0.5, 1.676152328040932e-08, -9.012675457327984e-08,
      6.23125160723915e-08, 2.134120408486728e-06, -1.3881278211612225e-05, 2.588862692520493e-05,
      0.0001488873094898526, -0.0011042580831753417, 0.0021579532691608696, 0.0063368333049254755,
      -0.04161568105120484, 0.052551068573979176, 0.16469810578113236, -0.5135166683820503);
  const Pair reciprocal = exact_fma(zeros, smooth, 1);
  double above = 1;
#pragma unroll
  for (int k = 1; k < stirling_from - 1; k++) above *= at_least(x - k, 1.0);
  const double below = at_most(x, 1.0);
  const Pair divisor = plus(exact_product(below, reciprocal.high), below * reciprocal.low);
  return quotient({above, -0.0}, divisor);
}

// log(gamma(x)) - (x - 1 / 2) (log(x) - 1)
ANYWARP_INLINE double stirling_rest(double x) {
  const double r = 1 / x;
  const double series = polynomial(r * r, -0.0016334351578853868, 0.000836458728887892,
      -0.0005951896850955344, 0.000793650576486014, -0.002777777777358629, 0.0833333333333331);
  return fma(r, series, 0.4189385332046727);
}

// Left of zero it has roots, near which only the C library keeps its precision.
ANYWARP_INLINE double lgamma(double x) {
  const bool small = x < stirling_from;
  const Pair gamma = normalized(small_gamma(x));
  // With one argument, the logarithm and Stirling's series share a division.
  const double argument = select(small, gamma.high, x);
  const double log = log_of_pair({argument, select(small, gamma.low, 0.0)});
  const double usual = select(small, log, fma(x - 0.5, log - 1, stirling_rest(argument)));
  return only_if((x > 0x1p-900) & (x < 0x1p900), usual);
}

ANYWARP_INLINE double tgamma(double x) {
  const double size = fabs(x), large = at_least<double>(size, stirling_from);
  const Pair log = long_log(math::normal_magnitude(large));
  const Pair product = exact_product(large - 0.5, log.high - 1);
  const Pair exponent = normalized({product.high, stirling_rest(large)});
  const double lost = fma(large - 0.5, log.low, product.low);
  const double right = select(size < stirling_from, rounded(small_gamma(size)),
                              times_exp({1, -0.0}, plus(exponent, lost)));
  const double left = 3.141592653589793 / (size * math::sinpi(x) * right);
  const bool is_pole = (x < 0) & (x == floor(x));
  return only_if((size > 0x1p-500) & (size < 169) & !is_pole, select(x < 0, left, right));
}

}  // namespace anywarp::vector_math
