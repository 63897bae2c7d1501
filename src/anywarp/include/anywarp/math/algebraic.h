// Rounding, remainders, neighbours and Euclidean lengths.
#pragma once

#include "exponential.h"

#pragma STDC FP_CONTRACT OFF
namespace __anywarp {
namespace math {

using libm::fmod;
using libm::remainder;

template <class T> __ANYWARP_HOST_DEVICE T nearbyint(T x) { return rint(x); }
template <class T> __ANYWARP_HOST_DEVICE T round(T x) {
  // Adding a full half would carry the number just below one half up to 1.
  return trunc(x + copysign(from_bits<T>(bits(T(0.5)) - 1), x));
}
template <class T> __ANYWARP_HOST_DEVICE T fmin(T x, T y) {
  return __builtin_elementwise_minnum(x, y);
}
template <class T> __ANYWARP_HOST_DEVICE T fmax(T x, T y) {
  return __builtin_elementwise_maxnum(x, y);
}
template <class T> __ANYWARP_HOST_DEVICE T fdim(T x, T y) { return select(x <= y, T(0), x - y); }
template <class T> __ANYWARP_HOST_DEVICE T rsqrt(T x) { return 1 / sqrt(x); }

template <class T> __ANYWARP_HOST_DEVICE T modf(T x, T* whole) {
  *whole = trunc(x);
  return copysign(select(fabs(x) == infinity, T(0), x - trunc(x)), x);
}
template <class T> __ANYWARP_HOST_DEVICE T frexp(T x, int* exponent) {
  const Parts<T> parts = frexp(x);
  *exponent = parts.exponent;
  return parts.mantissa;
}
template <class T> __ANYWARP_HOST_DEVICE int ilogb(T x) {
  const int limit = select(fabs(x) == infinity, __INT_MAX__, -__INT_MAX__ - 1);
  return select(is_ordinary(x), frexp(x).exponent - 1, limit);
}
template <class T> __ANYWARP_HOST_DEVICE T logb(T x) {
  return with_log_limits<T>(fabs(x), frexp(x).exponent - 1);
}

// The neighbour of x above or below. Zero's sign must already be that of the step.
template <class T> __ANYWARP_HOST_DEVICE T neighbour(T x, bool above) {
  return from_bits<T>(bits(x) + select(above != signbit(x), 1, -1));
}
template <class T> __ANYWARP_HOST_DEVICE T nextafter(T x, T towards) {
  const T next = neighbour(select(x == 0, copysign(x, towards), x), towards > x);
  return select((x < towards) | (x > towards), next, select(x == towards, towards, x + towards));
}

// The quotient keeps only its last bits, so x can first be brought below `modulus` times y.
template <int modulus = 8>
__ANYWARP_HOST_DEVICE double remquo(double x, double y, int* quotient) {
  const double reduced = fmod(x, modulus * y), rest = remainder(reduced, y);
  *quotient = rest == rest ? int(rint(reduced / y - rest / y)) % modulus : 0;
  return rest;
}

// A double holds the square of any float, so these need no scaling.
__ANYWARP_HOST_DEVICE double length(int count, const float* values) {
  double sum = 0;
  bool infinite = false;
  for (int i = 0; i < count; i++) {
    sum = fma<double>(values[i], values[i], sum);
    infinite |= fabs(values[i]) == infinity;
  }
  return select<double>(infinite, infinity, sqrt(sum));
}
__ANYWARP_HOST_DEVICE float norm(int count, const float* values) { return length(count, values); }
__ANYWARP_HOST_DEVICE float rnorm(int count, const float* values) {
  return 1 / length(count, values);
}

// The length times `factor`, a power of two that keeps the squares in range.
struct Length { Pair<double> scaled; double factor; };

__ANYWARP_HOST_DEVICE Length length(int count, const double* values) {
  double largest = 0;
  for (int i = 0; i < count; i++) largest = fmax(largest, fabs(values[i]));
  const bool huge = largest > 0x1p400, tiny = largest < 0x1p-400;
  const double factor = select(huge, 0x1p-600, select(tiny, 0x1p700, 1.0));
  Pair<double> sum = {0, 0};
  for (int i = 0; i < count; i++) {
    const Pair<double> square = exact_product(values[i] * factor, values[i] * factor);
    const Pair<double> total = exact_sum(sum.high, square.high);
    sum = {total.high, sum.low + (total.low + square.low)};
  }
  const double root = select(largest == infinity, largest, sqrt(sum.high));
  const double rest = (fma(-root, root, sum.high) + sum.low) / (2 * root);
  return {{root, select(is_ordinary(root), rest, 0.0)}, factor};
}
__ANYWARP_HOST_DEVICE double norm(int count, const double* values) {
  const Length found = length(count, values);
  return (found.scaled.high + found.scaled.low) / found.factor;
}
__ANYWARP_HOST_DEVICE double rnorm(int count, const double* values) {
  const Length found = length(count, values);
  const double root = found.scaled.high;
  return select(is_ordinary(root), reciprocal(found.scaled), 1 / root) * found.factor;
}

template <class T> __ANYWARP_HOST_DEVICE T hypot(T x, T y) {
  const T sides[] = {x, y};
  return norm(2, sides);
}

}  // namespace math
}  // namespace __anywarp
#pragma STDC FP_CONTRACT DEFAULT
