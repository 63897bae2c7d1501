// The functions that device code calls, where the rest of the math is inline. On the host they are
// the C library's, and on a GPU the vendor's.
#pragma once

#include "../base.h"

#define __ANYWARP_MATH_SYMBOL(symbol, name, ...) \
  __host__ __device__ __attribute__((const, nothrow)) double name(__VA_ARGS__) __asm__(symbol);

// On a CPU, each lane calls the C library.
#ifdef __ANYWARP_DEVICE_PASS
#define __ANYWARP_LIBM(name, ...) __ANYWARP_MATH_SYMBOL("anywarp.libm." #name, name, __VA_ARGS__)
#else
#define __ANYWARP_LIBM(name, ...) __ANYWARP_MATH_SYMBOL(#name, name, __VA_ARGS__)
#endif

// On a CPU, a whole vector calls native/math/library.cpp.
#ifdef __ANYWARP_CPU_DEVICE_PASS
#define __ANYWARP_VECTOR_MATH(name, ...) \
  __ANYWARP_MATH_SYMBOL("anywarp.libm.anywarp_math_" #name, name, __VA_ARGS__)
#else
#define __ANYWARP_VECTOR_MATH __ANYWARP_LIBM
#endif

namespace __anywarp {
namespace libm {

__ANYWARP_VECTOR_MATH(acos, double)
__ANYWARP_VECTOR_MATH(acosh, double)
__ANYWARP_VECTOR_MATH(asin, double)
__ANYWARP_VECTOR_MATH(asinh, double)
__ANYWARP_VECTOR_MATH(atan, double)
__ANYWARP_VECTOR_MATH(atanh, double)
__ANYWARP_VECTOR_MATH(cbrt, double)
__ANYWARP_VECTOR_MATH(cosh, double)
__ANYWARP_VECTOR_MATH(erf, double)
__ANYWARP_VECTOR_MATH(erfc, double)
__ANYWARP_VECTOR_MATH(exp10, double)
__ANYWARP_VECTOR_MATH(expm1, double)
__ANYWARP_VECTOR_MATH(lgamma, double)
__ANYWARP_VECTOR_MATH(log1p, double)
__ANYWARP_VECTOR_MATH(sinh, double)
__ANYWARP_VECTOR_MATH(tan, double)
__ANYWARP_VECTOR_MATH(tanh, double)
__ANYWARP_VECTOR_MATH(tgamma, double)
__ANYWARP_VECTOR_MATH(atan2, double, double)
__ANYWARP_VECTOR_MATH(fmod, double, double)
__ANYWARP_VECTOR_MATH(pow, double, double)
__ANYWARP_VECTOR_MATH(remainder, double, double)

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
