// Floating-point intrinsics: fast approximations, chosen rounding modes, and bit patterns.
#pragma once

#include "rounding.h"
#include "standard.h"

#pragma STDC FP_CONTRACT OFF

__ANYWARP_DEVICE float __expf(float x) { return __anywarp::chosen::fast_exp(x); }
__ANYWARP_DEVICE float __exp10f(float x) { return __anywarp::chosen::fast_exp10(x); }
__ANYWARP_DEVICE float __logf(float x) { return __anywarp::chosen::fast_log(x); }
__ANYWARP_DEVICE float __log2f(float x) { return __anywarp::chosen::fast_log2(x); }
__ANYWARP_DEVICE float __log10f(float x) { return __anywarp::chosen::fast_log10(x); }
__ANYWARP_DEVICE float __tanhf(float x) { return tanhf(x); }
// This is its definition, so a negative x gives NaN whatever y is.
__ANYWARP_DEVICE float __powf(float x, float y) { return exp2f(y * __log2f(x)); }
__ANYWARP_DEVICE float __sinf(float x) { return __anywarp::chosen::fast_sin(x); }
__ANYWARP_DEVICE float __cosf(float x) { return __anywarp::chosen::fast_cos(x); }
__ANYWARP_DEVICE float __tanf(float x) { return __sinf(x) / __cosf(x); }
__ANYWARP_DEVICE void __sincosf(float x, float* sine, float* cosine) {
  *sine = __sinf(x);
  *cosine = __cosf(x);
}
__ANYWARP_DEVICE float __fdividef(float x, float y) { return __anywarp::chosen::fast_fdivide(x, y); }
__ANYWARP_DEVICE float __frsqrt_rn(float x) { return 1 / sqrt(double(x)); }
__ANYWARP_DEVICE float __saturatef(float x) { return x > 0 ? (x < 1 ? x : 1) : 0; }

#define __ANYWARP_ARITHMETIC(T, letter, fma_name, mode)                          \
  __ANYWARP_ROUNDED(T, __##letter##add_##mode, (T a, T b), sum, mode, a, b)      \
  __ANYWARP_ROUNDED(T, __##letter##sub_##mode, (T a, T b), sum, mode, a, -b)     \
  __ANYWARP_ROUNDED(T, __##letter##mul_##mode, (T a, T b), product, mode, a, b)  \
  __ANYWARP_ROUNDED(T, __##letter##div_##mode, (T a, T b), quotient, mode, a, b) \
  __ANYWARP_ROUNDED(T, __##letter##rcp_##mode, (T x), quotient, mode, T(1), x)   \
  __ANYWARP_ROUNDED(T, __##letter##sqrt_##mode, (T x), root, mode, x)            \
  __ANYWARP_ROUNDED(T, fma_name##mode, (T a, T b, T c), fused, mode, a, b, c)

// The parameter puts off instantiating the arithmetic until a program uses it.
#define __ANYWARP_ROUNDED(T, name, parameters, function, mode, ...)     \
  template <__anywarp::math::Rounding rounding = __anywarp::math::mode> \
  __ANYWARP_DEVICE T name parameters {                                  \
    return __anywarp::math::function<rounding>(__VA_ARGS__);            \
  }

// The cast that follows the rounding saturates.
#define __ANYWARP_CONVERSIONS(T, Whole, name, mode)                             \
  __ANYWARP_ROUNDED(Whole, __##T##2##name##_##mode, (T x), to_integer, mode, x) \
  template <__anywarp::math::Rounding rounding = __anywarp::math::mode>         \
  __ANYWARP_DEVICE T __##name##2##T##_##mode(Whole n) {                         \
    return __anywarp::math::from_integer<rounding, T>(n);                       \
  }

#define __ANYWARP_MODE(mode)                                                             \
  __ANYWARP_ARITHMETIC(float, f, __fmaf_, mode)                                          \
  __ANYWARP_ARITHMETIC(double, d, __fma_, mode)                                          \
  __ANYWARP_ROUNDED(float, __fmaf_ieee_##mode, (float a, float b, float c), fused, mode, \
                    a, b, c)                                                             \
  __ANYWARP_ROUNDED(float, __double2float_##mode, (double x), narrow, mode, x)           \
  __ANYWARP_CONVERSIONS(float, int, int, mode)                                           \
  __ANYWARP_CONVERSIONS(float, unsigned, uint, mode)                                     \
  __ANYWARP_CONVERSIONS(float, long long, ll, mode)                                      \
  __ANYWARP_CONVERSIONS(float, unsigned long long, ull, mode)                            \
  __ANYWARP_CONVERSIONS(double, int, int, mode)                                          \
  __ANYWARP_CONVERSIONS(double, unsigned, uint, mode)                                    \
  __ANYWARP_CONVERSIONS(double, long long, ll, mode)                                     \
  __ANYWARP_CONVERSIONS(double, unsigned long long, ull, mode)

__ANYWARP_MODE(rn)
__ANYWARP_MODE(rz)
__ANYWARP_MODE(ru)
__ANYWARP_MODE(rd)

#undef __ANYWARP_ARITHMETIC
#undef __ANYWARP_ROUNDED
#undef __ANYWARP_CONVERSIONS
#undef __ANYWARP_MODE

__ANYWARP_DEVICE int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
__ANYWARP_DEVICE unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
__ANYWARP_DEVICE float __int_as_float(int n) { return __builtin_bit_cast(float, n); }
__ANYWARP_DEVICE float __uint_as_float(unsigned n) { return __builtin_bit_cast(float, n); }
__ANYWARP_DEVICE long long __double_as_longlong(double x) {
  return __builtin_bit_cast(long long, x);
}
__ANYWARP_DEVICE double __longlong_as_double(long long n) { return __builtin_bit_cast(double, n); }
__ANYWARP_DEVICE int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
__ANYWARP_DEVICE int __double2loint(double x) { return __double_as_longlong(x); }
__ANYWARP_DEVICE double __hiloint2double(int high, int low) {
  return __longlong_as_double((unsigned long long)high << 32 | unsigned(low));
}

__ANYWARP_DEVICE int __isnanf(float x) { return x != x; }
__ANYWARP_DEVICE int __isnan(double x) { return x != x; }
__ANYWARP_DEVICE int __isinff(float x) { return fabsf(x) == __builtin_inff(); }
__ANYWARP_DEVICE int __isinf(double x) { return fabs(x) == __builtin_inf(); }
__ANYWARP_DEVICE int __finitef(float x) { return __anywarp::math::is_finite(x); }
__ANYWARP_DEVICE int __finite(double x) { return __anywarp::math::is_finite(x); }
__ANYWARP_DEVICE int __signbitf(float x) { return __anywarp::math::signbit(x); }
__ANYWARP_DEVICE int __signbit(double x) { return __anywarp::math::signbit(x); }

#pragma STDC FP_CONTRACT DEFAULT
