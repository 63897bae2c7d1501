// The math functions that CUDA adds to C++'s. As with nvcc, the host has them too.
#pragma once

#include "standard.h"

// Newer C libraries have some of these names too. On the host theirs then win.
#define __ANYWARP_EXTENSION __ANYWARP_YIELDING __host__ __device__

// The host has these from the C library, all but the float overload. That one takes exactly a
// float, so that an integer argument is not ambiguous.
#define __ANYWARP_TRADITIONAL(name)                                            \
  __ANYWARP_DEVICE float name##f(float x) { return __anywarp::called::name(x); } \
  __ANYWARP_DEVICE double name(double x) { return __anywarp::called::name(x); }  \
  template <class T, class = __anywarp::DoubleIf<__is_same(T, float)>>         \
  __ANYWARP_HOST_DEVICE float name(T x) { return __anywarp::called::name(x); }

__ANYWARP_TRADITIONAL(exp10)
__ANYWARP_TRADITIONAL(j0)
__ANYWARP_TRADITIONAL(j1)
__ANYWARP_TRADITIONAL(y0)
__ANYWARP_TRADITIONAL(y1)

__ANYWARP_DEVICE float jnf(int n, float x) { return __anywarp::math::jn(n, x); }
__ANYWARP_DEVICE float ynf(int n, float x) { return __anywarp::math::yn(n, x); }
__ANYWARP_DEVICE double jn(int n, double x) { return __anywarp::math::jn(n, x); }
__ANYWARP_DEVICE double yn(int n, double x) { return __anywarp::math::yn(n, x); }
__ANYWARP_EXTENSION float jn(int n, float x) { return __anywarp::math::jn(n, x); }
__ANYWARP_EXTENSION float yn(int n, float x) { return __anywarp::math::yn(n, x); }

#define __ANYWARP_UNARY(name)                                                     \
  __ANYWARP_EXTENSION float name##f(float x) { return __anywarp::called::name(x); } \
  __ANYWARP_EXTENSION float name(float x) { return __anywarp::called::name(x); }    \
  __ANYWARP_EXTENSION double name(double x) { return __anywarp::called::name(x); }

__ANYWARP_UNARY(cospi)
__ANYWARP_UNARY(cyl_bessel_i0)
__ANYWARP_UNARY(cyl_bessel_i1)
__ANYWARP_UNARY(erfcinv)
__ANYWARP_UNARY(erfcx)
__ANYWARP_UNARY(erfinv)
__ANYWARP_UNARY(normcdf)
__ANYWARP_UNARY(normcdfinv)
__ANYWARP_UNARY(rcbrt)
__ANYWARP_UNARY(rsqrt)
__ANYWARP_UNARY(sinpi)

#define __ANYWARP_SINE_AND_COSINE(T, name, function)                         \
  __ANYWARP_EXTENSION void name(T x, T* sine, T* cosine) {                   \
    const __anywarp::math::Direction<T> both = __anywarp::called::function(x); \
    *sine = both.sin;                                                        \
    *cosine = both.cos;                                                      \
  }

__ANYWARP_SINE_AND_COSINE(float, sincosf, sincos)
__ANYWARP_SINE_AND_COSINE(float, sincos, sincos)
__ANYWARP_SINE_AND_COSINE(double, sincos, sincos)
__ANYWARP_SINE_AND_COSINE(float, sincospif, sincospi)
__ANYWARP_SINE_AND_COSINE(float, sincospi, sincospi)
__ANYWARP_SINE_AND_COSINE(double, sincospi, sincospi)

#define __ANYWARP_LENGTH(T, name, function, parameters, ...)           \
  __ANYWARP_EXTENSION T name parameters {                              \
    const T sides[] = {__VA_ARGS__};                                   \
    return __anywarp::math::function(sizeof sides / sizeof(T), sides); \
  }
#define __ANYWARP_LENGTHS(T, suffix)                                            \
  __ANYWARP_LENGTH(T, rhypot##suffix, rnorm, (T x, T y), x, y)                  \
  __ANYWARP_LENGTH(T, norm3d##suffix, norm, (T x, T y, T z), x, y, z)           \
  __ANYWARP_LENGTH(T, rnorm3d##suffix, rnorm, (T x, T y, T z), x, y, z)         \
  __ANYWARP_LENGTH(T, norm4d##suffix, norm, (T x, T y, T z, T w), x, y, z, w)   \
  __ANYWARP_LENGTH(T, rnorm4d##suffix, rnorm, (T x, T y, T z, T w), x, y, z, w) \
  __ANYWARP_EXTENSION T norm##suffix(int count, const T* sides) {               \
    return __anywarp::math::norm(count, sides);                                 \
  }                                                                             \
  __ANYWARP_EXTENSION T rnorm##suffix(int count, const T* sides) {              \
    return __anywarp::math::rnorm(count, sides);                                \
  }

__ANYWARP_LENGTHS(float, f)
__ANYWARP_LENGTHS(double, )

#ifdef __ANYWARP_FAST_MATH__
__ANYWARP_EXTENSION float fdividef(float x, float y) { return __anywarp::chosen::fast_fdivide(x, y); }
#else
__ANYWARP_EXTENSION float fdividef(float x, float y) { return x / y; }
#endif
__ANYWARP_EXTENSION double fdivide(double x, double y) { return x / y; }

// A signed and an unsigned integer of one size compare as unsigned.
#define __ANYWARP_INTEGER_EXTREMES(prefix, T, X, Y)                           \
  __ANYWARP_EXTENSION T prefix##min(X x, Y y) { return (T)y < (T)x ? y : x; } \
  __ANYWARP_EXTENSION T prefix##max(X x, Y y) { return (T)y > (T)x ? y : x; }
#define __ANYWARP_MIXED_EXTREMES(T)                                \
  __ANYWARP_INTEGER_EXTREMES(, T, T, T)                            \
  __ANYWARP_INTEGER_EXTREMES(, unsigned T, unsigned T, unsigned T) \
  __ANYWARP_INTEGER_EXTREMES(, unsigned T, unsigned T, T)          \
  __ANYWARP_INTEGER_EXTREMES(, unsigned T, T, unsigned T)
#define __ANYWARP_REAL_EXTREMES(T, X, Y)                                         \
  __ANYWARP_EXTENSION T min(X x, Y y) { return __anywarp::math::fmin<T>(x, y); } \
  __ANYWARP_EXTENSION T max(X x, Y y) { return __anywarp::math::fmax<T>(x, y); }

__ANYWARP_MIXED_EXTREMES(int)
__ANYWARP_MIXED_EXTREMES(long)
__ANYWARP_MIXED_EXTREMES(long long)
__ANYWARP_INTEGER_EXTREMES(u, unsigned, unsigned, unsigned)
__ANYWARP_INTEGER_EXTREMES(ll, long long, long long, long long)
__ANYWARP_INTEGER_EXTREMES(ull, unsigned long long, unsigned long long, unsigned long long)
__ANYWARP_REAL_EXTREMES(float, float, float)
__ANYWARP_REAL_EXTREMES(double, double, double)
__ANYWARP_REAL_EXTREMES(double, float, double)
__ANYWARP_REAL_EXTREMES(double, double, float)

#undef __ANYWARP_EXTENSION
#undef __ANYWARP_TRADITIONAL
#undef __ANYWARP_UNARY
#undef __ANYWARP_SINE_AND_COSINE
#undef __ANYWARP_LENGTH
#undef __ANYWARP_LENGTHS
#undef __ANYWARP_INTEGER_EXTREMES
#undef __ANYWARP_MIXED_EXTREMES
#undef __ANYWARP_REAL_EXTREMES
