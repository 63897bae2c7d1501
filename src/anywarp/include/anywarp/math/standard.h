// The device's overloads of the functions in <math.h> and <cmath>.
//
// They must come before <cmath>. Its constexpr overloads would otherwise be taken for device
// functions too, and leave no room for these.
#pragma once
#pragma clang system_header

#include "vendor.h"

namespace __anywarp {
template <bool> struct Only {};
template <> struct Only<true> { using Double = double; };
template <bool condition> using DoubleIf = typename Only<condition>::Double;
}  // namespace __anywarp

// Defines namef, name(float) and name(double). `signature` is one of the macros below.
#define __ANYWARP_OVERLOADS(signature, name, ...)                    \
  __ANYWARP_DEVICE signature(float, name##f) { return __VA_ARGS__; } \
  __ANYWARP_DEVICE signature(float, name) { return __VA_ARGS__; }    \
  __ANYWARP_DEVICE signature(double, name) { return __VA_ARGS__; }   \
  namespace std { using ::name; }

#define __ANYWARP_OF_X(T, name) T name(T x)
#define __ANYWARP_OF_X_Y(T, name) T name(T x, T y)
#define __ANYWARP_OF_X_Y_Z(T, name) T name(T x, T y, T z)
#define __ANYWARP_OF_X_INT(T, name) T name(T x, int n)
#define __ANYWARP_OF_X_LONG(T, name) T name(T x, long n)
#define __ANYWARP_OF_X_OUT(T, name) T name(T x, T* out)
#define __ANYWARP_OF_X_OUT_INT(T, name) T name(T x, int* out)
#define __ANYWARP_OF_X_Y_OUT_INT(T, name) T name(T x, T y, int* out)
#define __ANYWARP_INT_OF_X(T, name) int name(T x)
#define __ANYWARP_LONG_OF_X(T, name) long name(T x)
#define __ANYWARP_LONG_LONG_OF_X(T, name) long long name(T x)

// <cmath> brings two arguments of mixed types to these overloads, but not one integer.
#define __ANYWARP_UNARY(name)                                                           \
  template <class T> __ANYWARP_DEVICE __anywarp::DoubleIf<__is_integral(T)> name(T x) { \
    return __anywarp::called::name(double(x));                                            \
  }                                                                                     \
  __ANYWARP_OVERLOADS(__ANYWARP_OF_X, name, __anywarp::called::name(x))
#define __ANYWARP_BINARY(name) \
  __ANYWARP_OVERLOADS(__ANYWARP_OF_X_Y, name, __anywarp::called::name(x, y))

__ANYWARP_UNARY(acos)
__ANYWARP_UNARY(acosh)
__ANYWARP_UNARY(asin)
__ANYWARP_UNARY(asinh)
__ANYWARP_UNARY(atan)
__ANYWARP_UNARY(atanh)
__ANYWARP_UNARY(cbrt)
__ANYWARP_UNARY(ceil)
__ANYWARP_UNARY(cos)
__ANYWARP_UNARY(cosh)
__ANYWARP_UNARY(erf)
__ANYWARP_UNARY(erfc)
__ANYWARP_UNARY(exp)
__ANYWARP_UNARY(exp2)
__ANYWARP_UNARY(expm1)
__ANYWARP_UNARY(fabs)
__ANYWARP_UNARY(floor)
__ANYWARP_UNARY(lgamma)
__ANYWARP_UNARY(log)
__ANYWARP_UNARY(log10)
__ANYWARP_UNARY(log1p)
__ANYWARP_UNARY(log2)
__ANYWARP_UNARY(logb)
__ANYWARP_UNARY(nearbyint)
__ANYWARP_UNARY(rint)
__ANYWARP_UNARY(round)
__ANYWARP_UNARY(sin)
__ANYWARP_UNARY(sinh)
__ANYWARP_UNARY(sqrt)
__ANYWARP_UNARY(tan)
__ANYWARP_UNARY(tanh)
__ANYWARP_UNARY(tgamma)
__ANYWARP_UNARY(trunc)

__ANYWARP_BINARY(atan2)
__ANYWARP_BINARY(copysign)
__ANYWARP_BINARY(fdim)
__ANYWARP_BINARY(fmax)
__ANYWARP_BINARY(fmin)
__ANYWARP_BINARY(fmod)
__ANYWARP_BINARY(hypot)
__ANYWARP_BINARY(nextafter)
__ANYWARP_BINARY(pow)
__ANYWARP_BINARY(remainder)

__ANYWARP_OVERLOADS(__ANYWARP_OF_X_Y_Z, fma, __anywarp::math::fma(x, y, z))
__ANYWARP_OVERLOADS(__ANYWARP_OF_X_INT, ldexp, __anywarp::math::ldexp(x, n))
__ANYWARP_OVERLOADS(__ANYWARP_OF_X_INT, scalbn, ldexp(x, n))
__ANYWARP_OVERLOADS(__ANYWARP_OF_X_LONG, scalbln,
                    ldexp(x, __anywarp::math::clamp(n, -9999l, 9999l)))
__ANYWARP_OVERLOADS(__ANYWARP_OF_X_OUT, modf, __anywarp::math::modf(x, out))
__ANYWARP_OVERLOADS(__ANYWARP_OF_X_OUT_INT, frexp, __anywarp::math::frexp(x, out))
__ANYWARP_OVERLOADS(__ANYWARP_OF_X_Y_OUT_INT, remquo, __anywarp::math::remquo(x, y, out))
__ANYWARP_OVERLOADS(__ANYWARP_INT_OF_X, ilogb, __anywarp::math::ilogb(x))
__ANYWARP_OVERLOADS(__ANYWARP_LONG_OF_X, lrint, rint(x))
__ANYWARP_OVERLOADS(__ANYWARP_LONG_OF_X, lround, round(x))
__ANYWARP_OVERLOADS(__ANYWARP_LONG_LONG_OF_X, llrint, rint(x))
__ANYWARP_OVERLOADS(__ANYWARP_LONG_LONG_OF_X, llround, round(x))

__ANYWARP_DEVICE float nanf(const char*) { return __builtin_nanf(""); }
__ANYWARP_DEVICE double nan(const char*) { return __builtin_nan(""); }

// The most negative integer is its own absolute value.
__ANYWARP_DEVICE int abs(int x) { return __builtin_elementwise_abs(x); }
__ANYWARP_DEVICE long abs(long x) { return __builtin_elementwise_abs(x); }
__ANYWARP_DEVICE long long abs(long long x) { return __builtin_elementwise_abs(x); }
__ANYWARP_DEVICE long labs(long x) { return abs(x); }
__ANYWARP_DEVICE long long llabs(long long x) { return abs(x); }

#undef __ANYWARP_OVERLOADS
#undef __ANYWARP_OF_X
#undef __ANYWARP_OF_X_Y
#undef __ANYWARP_OF_X_Y_Z
#undef __ANYWARP_OF_X_INT
#undef __ANYWARP_OF_X_LONG
#undef __ANYWARP_OF_X_OUT
#undef __ANYWARP_OF_X_OUT_INT
#undef __ANYWARP_OF_X_Y_OUT_INT
#undef __ANYWARP_INT_OF_X
#undef __ANYWARP_LONG_OF_X
#undef __ANYWARP_LONG_LONG_OF_X
#undef __ANYWARP_UNARY
#undef __ANYWARP_BINARY
