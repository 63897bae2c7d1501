// IEEE arithmetic rounded up, down or towards zero, without touching the processor's mode: round
// to nearest, find on which side the exact result lies, and step to the neighbour if need be.
#pragma once

#include "algebraic.h"

#pragma STDC FP_CONTRACT OFF
namespace __anywarp {
namespace math {

enum Rounding { rn, rz, ru, rd };

// Only the sign of `excess`, the exact result less `nearest`, counts. A NaN there means exact.
template <Rounding mode, class T> __ANYWARP_DEVICE T directed(T nearest, double excess) {
  const bool up = (mode == ru) | ((mode == rz) & (nearest < 0));
  const bool down = (mode == rd) | ((mode == rz) & (nearest > 0));
  return select((up & (excess > 0)) | (down & (excess < 0)), neighbour(nearest, up), nearest);
}

template <Rounding mode> __ANYWARP_DEVICE float narrow(double x) {
  return directed<mode>(float(x), x - float(x));
}

template <Rounding mode, class T> __ANYWARP_DEVICE T to_integer(T x) {
  return mode == rn ? rint(x) : mode == ru ? ceil(x) : mode == rd ? floor(x) : x;
}

// A double holds each half of a 64-bit integer exactly.
template <Rounding mode, class T, class Whole> __ANYWARP_DEVICE T from_integer(Whole n) {
  const Whole low = sizeof n == 8 ? n & 0xffffffff : 0;
  return directed<mode>(T(n), (double(n - low) - T(n)) + double(low));
}

template <Rounding mode, class T> __ANYWARP_DEVICE T sum(T a, T b) {
  // Going through the negatives gives x - x the minus sign that it has when rounding down.
  const T nearest = mode == rd ? -(-a - b) : a + b;
  const bool a_is_larger = fabs(a) > fabs(b);
  return directed<mode>(nearest, select(a_is_larger, b, a) - (nearest - select(a_is_larger, a, b)));
}

// A double has over twice a float's bits, so it never rounds one of these onto a float.
template <Rounding mode> __ANYWARP_DEVICE float product(float a, float b) {
  return mode == rn ? a * b : narrow<mode>(double(a) * b);
}
template <Rounding mode> __ANYWARP_DEVICE float quotient(float a, float b) {
  return mode == rn ? a / b : narrow<mode>(double(a) / b);
}
template <Rounding mode> __ANYWARP_DEVICE float root(float x) {
  return mode == rn ? sqrt(x) : narrow<mode>(sqrt<double>(x));
}

// The doubles work on mantissas, where no residual can underflow.
template <Rounding mode> __ANYWARP_DEVICE double product(double a, double b) {
  if (mode == rn) return a * b;
  const Parts<double> x = frexp(a), y = frexp(b);
  const double residual = fma(x.mantissa, y.mantissa, -ldexp(a * b, -x.exponent - y.exponent));
  return directed<mode>(a * b, residual);
}
template <Rounding mode> __ANYWARP_DEVICE double quotient(double a, double b) {
  if (mode == rn) return a / b;
  const Parts<double> x = frexp(a), y = frexp(b);
  const double residual = fma(-ldexp(a / b, y.exponent - x.exponent), y.mantissa, x.mantissa);
  return directed<mode>(a / b, residual * y.mantissa);
}
template <Rounding mode> __ANYWARP_DEVICE double root(double x) {
  const double magnify = select(x < 0x1p-900, 0x1p100, 1.0), scaled = sqrt(x) * magnify;
  return directed<mode>(sqrt(x), fma(-scaled, scaled, x * magnify * magnify));
}

// The sign of a * b + c - nearest, for the float or double that fma gave.
__ANYWARP_DEVICE double fma_excess(float a, float b, float c, float nearest) {
  const Pair<double> exact = exact_sum<double>(double(a) * b, c);
  return (exact.high - nearest) + exact.low;
}
__ANYWARP_DEVICE double fma_excess(double a, double b, double c, double nearest) {
  const Parts<double> x = frexp(a), y = frexp(b), z = frexp(c);
  const int exponent = x.exponent + y.exponent, gap = z.exponent - exponent;
  const Pair<double> term = exact_product(x.mantissa, y.mantissa);
  // Of a term far below the other, only the sign matters.
  if (!is_ordinary(term.high) || !is_finite(c)) return 0;
  if (c != 0 && gap > 200) return term.high;
  const double addend = ldexp(z.mantissa, at_least(gap, -200));
  const double unbounded = fma(x.mantissa, y.mantissa, addend);
  const double out_of_range = unbounded - ldexp(nearest, -exponent);
  if (out_of_range != 0) return out_of_range;
  // Boldo and Muller, "Exact and approximated error of the FMA".
  const Pair<double> small = exact_sum(addend, term.low), large = exact_sum(term.high, small.high);
  return ((large.high - unbounded) + large.low) + small.low;
}
template <Rounding mode, class T> __ANYWARP_DEVICE T fused(T a, T b, T c) {
  const T nearest = mode == rd ? -fma(-a, b, -c) : fma(a, b, c);
  return mode == rn ? nearest : directed<mode>(nearest, fma_excess(a, b, c, nearest));
}

}  // namespace math
}  // namespace __anywarp
#pragma STDC FP_CONTRACT DEFAULT
