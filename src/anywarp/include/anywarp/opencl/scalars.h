// The math, common and relational functions, for one lane. With them come the integer functions.
#pragma once

#include "../math/vendor.h"
#include "integers.h"

namespace __anywarp {
namespace opencl {

#define __ANYWARP_OF_X(name, ...) __ANYWARP_GENERIC T name(T x) { return __VA_ARGS__; }
#define __ANYWARP_OF_X_Y(name, ...) __ANYWARP_GENERIC T name(T x, T y) { return __VA_ARGS__; }
#define __ANYWARP_UNARY(name) __ANYWARP_OF_X(name, chosen::name(wide(x)))
#define __ANYWARP_BINARY(name) __ANYWARP_OF_X_Y(name, chosen::name(wide(x), wide(y)))

__ANYWARP_UNARY(acos) __ANYWARP_UNARY(acosh) __ANYWARP_UNARY(asin) __ANYWARP_UNARY(asinh)
__ANYWARP_UNARY(atan) __ANYWARP_UNARY(atanh) __ANYWARP_UNARY(cbrt) __ANYWARP_UNARY(ceil)
__ANYWARP_UNARY(cos) __ANYWARP_UNARY(cosh) __ANYWARP_UNARY(cospi) __ANYWARP_UNARY(erf)
__ANYWARP_UNARY(erfc) __ANYWARP_UNARY(exp) __ANYWARP_UNARY(exp10) __ANYWARP_UNARY(exp2)
__ANYWARP_UNARY(expm1) __ANYWARP_UNARY(fabs) __ANYWARP_UNARY(floor) __ANYWARP_UNARY(lgamma)
__ANYWARP_UNARY(log) __ANYWARP_UNARY(log10) __ANYWARP_UNARY(log1p) __ANYWARP_UNARY(log2)
__ANYWARP_UNARY(logb) __ANYWARP_UNARY(rint) __ANYWARP_UNARY(round) __ANYWARP_UNARY(rsqrt)
__ANYWARP_UNARY(sin) __ANYWARP_UNARY(sinh) __ANYWARP_UNARY(sinpi) __ANYWARP_UNARY(sqrt)
__ANYWARP_UNARY(tan) __ANYWARP_UNARY(tanh) __ANYWARP_UNARY(tgamma) __ANYWARP_UNARY(trunc)
__ANYWARP_BINARY(atan2) __ANYWARP_BINARY(copysign) __ANYWARP_BINARY(fdim) __ANYWARP_BINARY(fmax)
__ANYWARP_BINARY(fmin) __ANYWARP_BINARY(fmod) __ANYWARP_BINARY(hypot) __ANYWARP_BINARY(pow)
__ANYWARP_BINARY(remainder)

constexpr double pi = 0x1.921fb54442d18p1;

__ANYWARP_OF_X(acospi, acos(wide(x)) / decltype(wide(x))(pi))
__ANYWARP_OF_X(asinpi, asin(wide(x)) / decltype(wide(x))(pi))
__ANYWARP_OF_X(atanpi, atan(wide(x)) / decltype(wide(x))(pi))
__ANYWARP_OF_X_Y(atan2pi, atan2(wide(x), wide(y)) / decltype(wide(x))(pi))
__ANYWARP_OF_X(tanpi, sinpi(wide(x)) / cospi(wide(x)))
__ANYWARP_OF_X_Y(maxmag, fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y))
__ANYWARP_OF_X_Y(minmag, fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y))
__ANYWARP_OF_X_Y(nextafter, chosen::nextafter(x, y))
// The next float lies between two halves, so rounding it towards y gives the next half.
__ANYWARP_DEVICE half nextafter(half x, half y) {
  const float next = nextafter<float>(x, y);
  return y > x ? to_half<math::ru>(next) : to_half<math::rd>(next);
}

__ANYWARP_GENERIC T fma(T a, T b, T c) { return math::fma(a, b, c); }
__ANYWARP_GENERIC T mad(T a, T b, T c) { return a * b + c; }
__ANYWARP_GENERIC T ldexp(T x, int n) { return math::ldexp(wide(x), n); }
__ANYWARP_GENERIC T frexp(T x, int* exponent) { return math::frexp(wide(x), exponent); }
__ANYWARP_GENERIC int ilogb(T x) { return x == x ? math::ilogb(wide(x)) : highest<int>(); }
__ANYWARP_GENERIC T remquo(T x, T y, int* quotient) { return math::remquo<128>(x, y, quotient); }
__ANYWARP_GENERIC float nan(T) { return math::not_a_number; }

__ANYWARP_GENERIC T modf(T x, T* whole) {
  auto part = wide(x);
  const T rest = math::modf(wide(x), &part);
  *whole = part;
  return rest;
}
__ANYWARP_GENERIC T fract(T x, T* whole) {
  *whole = floor(x);
  const T rest = math::at_most<T>(x - floor(x), with_bits<T>(bits_of(T(1)) - 1));
  return (x == 0) | (fabs(x) == highest<T>()) ? copysign(T(0), x) : rest;
}
__ANYWARP_GENERIC T sincos(T x, T* cosine) {
  const auto both = chosen::sincos(wide(x));
  *cosine = both.cos;
  return both.sin;
}
__ANYWARP_GENERIC T lgamma_r(T x, int* sign) {
  *sign = x > 0 ? 1 : x == floor(x) ? 0 : sinpi(wide(x)) < 0 ? -1 : 1;
  return lgamma(x);
}

// This is exp(y * log(x)), so it has none of the special cases that `pow` gives 1 for.
__ANYWARP_GENERIC T powr(T x, T y) {
  const bool undefined = !(x >= 0) | (y != y) | ((y == 0) & ((x == 0) | (x == highest<T>()))) |
                         ((x == 1) & (fabs(y) == highest<T>()));
  return math::select<T>(undefined, math::not_a_number, pow(fabs(x), y));
}
// A float cannot hold a large n.
__ANYWARP_GENERIC T pown(T x, int n) {
  if (abs(n) >> 24) return pow<double>(x, n);
  return pow<decltype(wide(x))>(x, n);
}
// The second term makes up for the rounding of 1 / n.
__ANYWARP_GENERIC T rootn(T x, int n) {
  const double size = fabs(x), inverse = 1.0 / n, root = pow(size, inverse);
  const double error = root * log(size) * (fma<double>(n, -inverse, 1) * inverse);
  const T result = math::is_finite(error) ? root + error : root;
  return n & 1 ? copysign(result, x) : (x < 0) | (n == 0) ? T(math::not_a_number) : result;
}

// The `native_` functions are CUDA's fast ones. The `half_` ones must take any angle.
#define __ANYWARP_ROUGH(name, native) \
  __ANYWARP_OF_X(half_##name, name(x)) __ANYWARP_OF_X(native_##name, chosen::native(x))

__ANYWARP_ROUGH(sin, fast_sin) __ANYWARP_ROUGH(cos, fast_cos) __ANYWARP_ROUGH(tan, tan)
__ANYWARP_ROUGH(exp, fast_exp) __ANYWARP_ROUGH(exp2, exp2) __ANYWARP_ROUGH(exp10, fast_exp10)
__ANYWARP_ROUGH(log, fast_log) __ANYWARP_ROUGH(log2, fast_log2) __ANYWARP_ROUGH(log10, fast_log10)
__ANYWARP_ROUGH(sqrt, sqrt) __ANYWARP_ROUGH(rsqrt, rsqrt)
__ANYWARP_OF_X(half_recip, 1 / x) __ANYWARP_OF_X(native_recip, 1 / x)
__ANYWARP_OF_X_Y(half_divide, x / y) __ANYWARP_OF_X_Y(native_divide, x / y)
__ANYWARP_OF_X_Y(half_powr, powr(x, y)) __ANYWARP_OF_X_Y(native_powr, exp2(y * native_log2(x)))

__ANYWARP_OF_X(degrees, x * T(180 / pi))
__ANYWARP_OF_X(radians, x * T(pi / 180))
__ANYWARP_OF_X(sign, x != x ? T(0) : copysign(T(x != 0), x))
__ANYWARP_GENERIC T mix(T x, T y, T share) { return x + (y - x) * share; }
__ANYWARP_GENERIC T step(T edge, T x) { return x < edge ? 0 : 1; }
__ANYWARP_GENERIC T smoothstep(T low, T high, T x) {
  const T t = clamp<T>((x - low) / (high - low), 0, 1);
  return t * t * (3 - 2 * t);
}

#define __ANYWARP_TEST(name, ...) __ANYWARP_GENERIC bool name(T x) { return __VA_ARGS__; }
#define __ANYWARP_RELATION(name, ...) __ANYWARP_GENERIC bool name(T x, T y) { return __VA_ARGS__; }

__ANYWARP_TEST(isnan, x != x)
__ANYWARP_TEST(isinf, fabs(x) == highest<T>())
__ANYWARP_TEST(isfinite, fabs(x) < highest<T>())
__ANYWARP_TEST(isnormal, __builtin_isnormal(x))
__ANYWARP_TEST(signbit, top_bit(x))
__ANYWARP_RELATION(isequal, x == y)
__ANYWARP_RELATION(isnotequal, x != y)
__ANYWARP_RELATION(isgreater, x > y)
__ANYWARP_RELATION(isgreaterequal, x >= y)
__ANYWARP_RELATION(isless, x < y)
__ANYWARP_RELATION(islessequal, x <= y)
__ANYWARP_RELATION(islessgreater, (x < y) | (x > y))
__ANYWARP_RELATION(isordered, (x == x) & (y == y))
__ANYWARP_RELATION(isunordered, (x != x) | (y != y))

#undef __ANYWARP_OF_X
#undef __ANYWARP_OF_X_Y
#undef __ANYWARP_UNARY
#undef __ANYWARP_BINARY
#undef __ANYWARP_ROUGH
#undef __ANYWARP_TEST
#undef __ANYWARP_RELATION

}  // namespace opencl
}  // namespace __anywarp
