// Error functions, the normal distribution, and gamma and Bessel functions. Where only a double
// version exists, the float one rounds its result.
#pragma once

#include "exponential.h"

#pragma STDC FP_CONTRACT OFF
namespace __anywarp {
namespace math {

using libm::erfc;
using libm::j0;
using libm::j1;
using libm::lgamma;
using libm::tgamma;
using libm::y0;
using libm::y1;

constexpr double half_root_pi = 0.886226925452758;

__ANYWARP_HOST_DEVICE float erf(float x) {
  const float size = fabs(x);
  const float near = fma(size, polynomial(x * x, 7.88911348e-05f, -0.00080208393f, 0.00518953521f,
                                          -0.0268544443f, 0.112836003f, -0.37612626f, 0.128379166f),
                                          size);
  // The fourth root of erfc falls gently enough for a polynomial.
  const float root = polynomial(at_most(size, 4.0f) - 1, -2.20566453e-05f, -1.65811662e-06f,
                                0.00140185328f, -0.00560936704f, -0.00362806604f, 0.0507638454f,
                                0.00433457922f, -0.415486336f, 0.629769504f);
  const float square = root * root, far = fma(-square, square, 1.0f);
  return copysign(select(size < 1, near, far), x);
}
__ANYWARP_HOST_DEVICE double erf(double x) { return libm::erf(x); }

// exp(x^2) erfc(x)
__ANYWARP_HOST_DEVICE double erfcx(double x) {
  if (x < -27) return infinity;
  if (x < 26) {
    const Pair<double> square = exact_product(x, x);
    const double tail = erfc(x);
    return exp(square.high) * fma(tail, square.low, tail);
  }
  // Further out erfc underflows, and the asymptotic series has converged.
  const double t = -0.5 / (x * x);
  return polynomial(t, 135135.0, 10395.0, 945.0, 105.0, 15.0, 3.0, 1.0, 1.0) *
         (0.5 / half_root_pi) / x;
}

// erfinv(x) to 27 bits. The caller also gives 1 - |x|, which it may know better. Following Giles
// ("Approximating the erfinv function"), erfinv(x) / x is smooth in w = -log(1 - x^2).
__ANYWARP_HOST_DEVICE double rough_erfinv(double x, double complement) {
  const double w = -log(complement * (2 - complement)), root = sqrt(w);
  const double centre = polynomial(w, 4.0460198749681157e-10, -1.88638125239263e-08,
                                   3.276045799631304e-07, -2.600808294849165e-06,
                                   6.194324060281073e-06, 3.9715214615053595e-05,
                                   -0.00012099553397566166, -0.002339292601357668,
                                   0.011550619285385304, 0.23201351472887782, 0.8862269284354687);
  const double tail = root * polynomial(1 / root, 6380991.604554865, -23666896.776754875,
                                        39668630.32598217, -39770198.856293276, 26621376.15219218,
                                        -12586161.258214405, 4339506.054047786, -1111725.1200574061,
                                        213891.93180431187, -31097.585573283606, 3439.6716760236927,
                                        -295.98321092528664, 22.24801516825084, -1.993521488450754,
                                        -0.005422880408201613, 1.0000065728365786);
  return x * select(w < 5, centre, tail);
}

// Newton's method, in the tails on log(erfc), which stays in range and nearly straight.
__ANYWARP_HOST_DEVICE double refined_erfinv(double x, double complement) {
  double t = fabs(rough_erfinv(x, complement));
  for (int step = 0; step < 2 && is_finite(t); step++) {
    if (complement > 0.5) {
      t -= (erf(t) - fabs(x)) * half_root_pi * exp(t * t);
    } else {
      const double scaled = erfcx(t);
      t += fma(-t, t, log(scaled) - log(complement)) * half_root_pi * scaled;
    }
  }
  return copysign(t, x);
}

__ANYWARP_HOST_DEVICE float erfinv(float x) { return rough_erfinv(x, 1.0 - fabs(x)); }
__ANYWARP_HOST_DEVICE double erfinv(double x) { return refined_erfinv(x, 1 - fabs(x)); }

__ANYWARP_HOST_DEVICE double nearer_end(double y) { return at_most(y, 2 - y); }
__ANYWARP_HOST_DEVICE float erfcinv(float y) { return rough_erfinv(1.0 - y, nearer_end(y)); }
__ANYWARP_HOST_DEVICE double erfcinv(double y) { return refined_erfinv(1 - y, nearer_end(y)); }

__ANYWARP_HOST_DEVICE float normcdfinv(float p) {
  return 1.4142135623730951 * rough_erfinv(2.0 * p - 1, nearer_end(2.0 * p));
}
__ANYWARP_HOST_DEVICE double normcdfinv(double p) {
  return 1.4142135623730951 * refined_erfinv(2 * p - 1, nearer_end(2 * p));
}

__ANYWARP_HOST_DEVICE float normcdf(float x) { return erfc(x * -0.7071067811865476) / 2; }
__ANYWARP_HOST_DEVICE double normcdf(double x) {
  // The tail is so steep that the rounding of x / sqrt(2) has to be made up for.
  x = clamp(x, -40.0, 40.0);
  const Pair<double> t = exact_product(x, -0.7071067811865476);
  const double lost = fma(x, 4.833646656726457e-17, t.low);
  return fma(exp(-t.high * t.high), -lost / half_root_pi, erfc(t.high)) / 2;
}

// CUDA has no negative orders, and its higher ones tend to +0 at both ends.
__ANYWARP_HOST_DEVICE double jn(int n, double x) {
  return n < 0 ? not_a_number : libm::jn(n, n > 1 && x == -infinity ? infinity : x);
}
__ANYWARP_HOST_DEVICE double yn(int n, double x) { return n < 0 ? not_a_number : libm::yn(n, x); }

// The modified Bessel function of order 0 or 1 at x >= 0: its power series, or the asymptotic one.
__ANYWARP_HOST_DEVICE double bessel_i(int order, double x) {
  if (x < 20) {
    // Errors would pile up over the terms, so each step keeps what it rounds away.
    const Pair<double> q = exact_product(x / 2, x / 2);
    Pair<double> sum = {1, 0};
    for (int k = 36; k > 0; k--) {
      const double divisor = k * (k + order);
      const Pair<double> product = exact_product(q.high, sum.high);
      const double term = product.high / divisor;
      const double lost = fma(-term, divisor, product.high) + product.low +
                          fma(q.high, sum.low, q.low * sum.high);
      sum = exact_sum(1.0, term);
      sum.low += lost / divisor;
    }
    return (sum.high + sum.low) * select(order == 0, 1.0, x / 2);
  }
  x = at_most(x, 800.0);
  double sum = 1;
  for (int k = 30; k > 0; k--)
    sum = fma(sum, ((2 * k - 1) * (2 * k - 1) - 4 * order) / (8 * k * x), 1.0);
  const Exponential<double> growth = reduce_exp(x);
  return scale(fma(sum, expm1_near_zero(growth.rest), sum) / sqrt(6.283185307179586 * x),
               growth.octaves.number);
}
__ANYWARP_HOST_DEVICE double cyl_bessel_i0(double x) { return bessel_i(0, fabs(x)); }
__ANYWARP_HOST_DEVICE double cyl_bessel_i1(double x) { return copysign(bessel_i(1, fabs(x)), x); }

}  // namespace math
}  // namespace __anywarp
#pragma STDC FP_CONTRACT DEFAULT
