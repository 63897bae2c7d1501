// Chooses between our math and a GPU vendor's. `chosen::exp` is the vendor's if it is declared
// here, and else ours: qualified lookup follows a using-directive only when it finds nothing.
#pragma once

#include "algebraic.h"
#include "exponential.h"
#include "special.h"
#include "trigonometric.h"

#pragma STDC FP_CONTRACT OFF
namespace __anywarp {
namespace math {

// What stands behind `__expf` and its kin where the hardware has nothing faster.
__ANYWARP_HOST_DEVICE float fast_exp(float x) { return exp(x); }
__ANYWARP_HOST_DEVICE float fast_exp10(float x) { return exp10(x); }
__ANYWARP_HOST_DEVICE float fast_log(float x) { return log(x); }
__ANYWARP_HOST_DEVICE float fast_log2(float x) { return log2(x); }
__ANYWARP_HOST_DEVICE float fast_log10(float x) { return log10(x); }
__ANYWARP_HOST_DEVICE float fast_sin(float x) { return fast_sincos(x).sin; }
__ANYWARP_HOST_DEVICE float fast_cos(float x) { return fast_sincos(x).cos; }
// As documented, a divisor above 2^126 acts as infinity.
__ANYWARP_HOST_DEVICE float fast_fdivide(float x, float y) {
  return x / select(fabs(y) > 0x1p126f, y * __builtin_inff(), y);
}

}  // namespace math

namespace chosen {
using namespace math;

#if defined(__ANYWARP_NVIDIA__) || defined(__ANYWARP_AMD__)

#define __ANYWARP_FLOAT(name, ...)                                   \
  __device__ __attribute__((const, nothrow)) float name(__VA_ARGS__) \
      __asm__("anywarp.libm." #name ".f32");
#define __ANYWARP_DOUBLE(name, ...) \
  __device__ __attribute__((const, nothrow)) double name(__VA_ARGS__) __asm__("anywarp.libm." #name);
#define __ANYWARP_UNARY(name) __ANYWARP_FLOAT(name, float) __ANYWARP_DOUBLE(name, double)
#define __ANYWARP_BINARY(name) \
  __ANYWARP_FLOAT(name, float, float) __ANYWARP_DOUBLE(name, double, double)

__ANYWARP_UNARY(acos) __ANYWARP_UNARY(acosh) __ANYWARP_UNARY(asin) __ANYWARP_UNARY(asinh)
__ANYWARP_UNARY(atan) __ANYWARP_UNARY(atanh) __ANYWARP_UNARY(cbrt) __ANYWARP_UNARY(cos)
__ANYWARP_UNARY(cosh) __ANYWARP_UNARY(cospi) __ANYWARP_UNARY(erf) __ANYWARP_UNARY(erfc)
__ANYWARP_UNARY(erfcinv) __ANYWARP_UNARY(erfcx) __ANYWARP_UNARY(erfinv) __ANYWARP_UNARY(exp)
__ANYWARP_UNARY(exp10) __ANYWARP_UNARY(exp2) __ANYWARP_UNARY(expm1) __ANYWARP_UNARY(j0)
__ANYWARP_UNARY(j1) __ANYWARP_UNARY(lgamma) __ANYWARP_UNARY(log) __ANYWARP_UNARY(log10)
__ANYWARP_UNARY(log1p) __ANYWARP_UNARY(log2) __ANYWARP_UNARY(rcbrt) __ANYWARP_UNARY(rsqrt)
__ANYWARP_UNARY(sin) __ANYWARP_UNARY(sinh) __ANYWARP_UNARY(sinpi) __ANYWARP_UNARY(tan)
__ANYWARP_UNARY(tanh) __ANYWARP_UNARY(tgamma) __ANYWARP_UNARY(y0) __ANYWARP_UNARY(y1)
__ANYWARP_BINARY(atan2) __ANYWARP_BINARY(fmod) __ANYWARP_BINARY(hypot) __ANYWARP_BINARY(pow)
__ANYWARP_BINARY(remainder)

__ANYWARP_FLOAT(fast_exp, float) __ANYWARP_FLOAT(fast_exp10, float)
__ANYWARP_FLOAT(fast_log, float) __ANYWARP_FLOAT(fast_log2, float)
__ANYWARP_FLOAT(fast_log10, float) __ANYWARP_FLOAT(fast_sin, float)
__ANYWARP_FLOAT(fast_cos, float)
#ifdef __ANYWARP_NVIDIA__
__ANYWARP_FLOAT(fast_fdivide, float, float)
__ANYWARP_UNARY(normcdf) __ANYWARP_UNARY(normcdfinv)
#endif

template <class T> __ANYWARP_DEVICE Direction<T> sincos(T x) { return {sin(x), cos(x)}; }
template <class T> __ANYWARP_DEVICE Direction<T> sincospi(T x) { return {sinpi(x), cospi(x)}; }

#undef __ANYWARP_FLOAT
#undef __ANYWARP_DOUBLE
#undef __ANYWARP_UNARY
#undef __ANYWARP_BINARY

#elif defined(__ANYWARP_CPU_DEVICE_PASS)

// The CPU's back end knows whether the processor has an estimate worth refining.
using math::rsqrt;
__host__ __device__ __attribute__((const, nothrow)) float rsqrt(float)
    __asm__("anywarp.libm.rsqrt.f32");

// The host builds these from the C library's functions, but the vector library has them whole.
#define __ANYWARP_UNARY(name)                                         \
  __ANYWARP_HOST_DEVICE float name(float x) { return math::name(x); } \
  __ANYWARP_VECTOR_MATH(name, double)

__ANYWARP_UNARY(cbrt) __ANYWARP_UNARY(erfcinv) __ANYWARP_UNARY(erfinv) __ANYWARP_UNARY(normcdf)
__ANYWARP_UNARY(normcdfinv) __ANYWARP_UNARY(rcbrt) __ANYWARP_VECTOR_MATH(erfcx, double)

#undef __ANYWARP_UNARY

#endif

}  // namespace chosen

// What the standard names call. `--use_fast_math` puts intrinsics in the place of some.
namespace called {
using namespace chosen;

#ifdef __ANYWARP_FAST_MATH__
#define __ANYWARP_FAST(name, ...)                                       \
  __ANYWARP_HOST_DEVICE float name(float x) { return __VA_ARGS__; }          \
  __ANYWARP_HOST_DEVICE double name(double x) { return chosen::name(x); }

__ANYWARP_FAST(exp, chosen::fast_exp(x))
__ANYWARP_FAST(exp10, chosen::fast_exp10(x))
__ANYWARP_FAST(log, chosen::fast_log(x))
__ANYWARP_FAST(log2, chosen::fast_log2(x))
__ANYWARP_FAST(log10, chosen::fast_log10(x))
__ANYWARP_FAST(sin, chosen::fast_sin(x))
__ANYWARP_FAST(cos, chosen::fast_cos(x))
__ANYWARP_FAST(tan, sin(x) / cos(x))
__ANYWARP_HOST_DEVICE float pow(float x, float y) { return chosen::exp2(y * log2(x)); }
__ANYWARP_HOST_DEVICE double pow(double x, double y) { return chosen::pow(x, y); }
__ANYWARP_HOST_DEVICE math::Direction<float> sincos(float x) { return {sin(x), cos(x)}; }
__ANYWARP_HOST_DEVICE math::Direction<double> sincos(double x) { return chosen::sincos(x); }

#undef __ANYWARP_FAST
#endif

#ifdef __ANYWARP_FTZ__
// Without subnormals, the neighbours of zero are the least normal numbers.
__ANYWARP_HOST_DEVICE float nextafter(float x, float towards) {
  const float least = math::copysign(math::Format<float>::smallest_normal, towards);
  return math::select((x == 0) & (math::fabs(towards) > 0), least, math::nextafter(x, towards));
}
__ANYWARP_HOST_DEVICE double nextafter(double x, double towards) { return math::nextafter(x, towards); }
#endif

}  // namespace called
}  // namespace __anywarp
#pragma STDC FP_CONTRACT DEFAULT
