// The functions that device code calls, where the rest of the math is inline. On the host they are
// the C library's, and on a GPU the vendor's.
#pragma once

#include "../base.h"

#define __ANYWARP_DECLARE(symbol, name, ...) \
  __host__ __device__ __attribute__((const, nothrow)) double name(__VA_ARGS__) __asm__(symbol);

// On a CPU, each lane calls the C library.
#ifdef __ANYWARP_DEVICE_PASS
#define __ANYWARP_LIBM(name, ...) __ANYWARP_DECLARE("anywarp.libm." #name, name, __VA_ARGS__)
#else
#define __ANYWARP_LIBM(name, ...) __ANYWARP_DECLARE(#name, name, __VA_ARGS__)
#endif

// On a CPU, a whole vector calls native/math/library.cpp.
#ifdef __ANYWARP_CPU_DEVICE_PASS
#define __ANYWARP_VECTOR(name, ...) \
  __ANYWARP_DECLARE("anywarp.libm.anywarp_math_" #name, name, __VA_ARGS__)
#else
#define __ANYWARP_VECTOR __ANYWARP_LIBM
#endif

namespace __anywarp {
namespace libm {

__ANYWARP_VECTOR(acos, double)
__ANYWARP_VECTOR(acosh, double)
__ANYWARP_VECTOR(asin, double)
__ANYWARP_VECTOR(asinh, double)
__ANYWARP_VECTOR(atan, double)
__ANYWARP_VECTOR(atanh, double)
__ANYWARP_VECTOR(cbrt, double)
__ANYWARP_VECTOR(cosh, double)
__ANYWARP_VECTOR(erf, double)
__ANYWARP_VECTOR(erfc, double)
__ANYWARP_VECTOR(exp10, double)
__ANYWARP_VECTOR(expm1, double)
__ANYWARP_VECTOR(lgamma, double)
__ANYWARP_VECTOR(log1p, double)
__ANYWARP_VECTOR(sinh, double)
__ANYWARP_VECTOR(tan, double)
__ANYWARP_VECTOR(tanh, double)
__ANYWARP_VECTOR(tgamma, double)
__ANYWARP_VECTOR(atan2, double, double)
__ANYWARP_VECTOR(fmod, double, double)
__ANYWARP_VECTOR(pow, double, double)
__ANYWARP_VECTOR(remainder, double, double)

__ANYWARP_LIBM(cos, double)
__ANYWARP_LIBM(sin, double)
__ANYWARP_LIBM(j0, double)
__ANYWARP_LIBM(j1, double)
__ANYWARP_LIBM(y0, double)
__ANYWARP_LIBM(y1, double)
__ANYWARP_LIBM(jn, int, double)
__ANYWARP_LIBM(yn, int, double)

}  // namespace libm
}  // namespace __anywarp
