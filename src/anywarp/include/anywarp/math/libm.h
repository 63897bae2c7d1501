// The C library's functions that device code falls back on. They are called lane by lane.
#pragma once

#include "../base.h"

#ifdef __ANYWARP_DEVICE_PASS
#define __ANYWARP_SYMBOL(name) "anywarp.libm." name
#else
#define __ANYWARP_SYMBOL(name) name
#endif
#define __ANYWARP_LIBM(name, ...)                                              \
  __host__ __device__ __attribute__((const, nothrow)) double name(__VA_ARGS__) \
      __asm__(__ANYWARP_SYMBOL(#name));

namespace __anywarp {
namespace libm {

__ANYWARP_LIBM(acos, double)
__ANYWARP_LIBM(acosh, double)
__ANYWARP_LIBM(asin, double)
__ANYWARP_LIBM(asinh, double)
__ANYWARP_LIBM(atan, double)
__ANYWARP_LIBM(atanh, double)
__ANYWARP_LIBM(cbrt, double)
__ANYWARP_LIBM(cos, double)
__ANYWARP_LIBM(cosh, double)
__ANYWARP_LIBM(erf, double)
__ANYWARP_LIBM(erfc, double)
__ANYWARP_LIBM(exp10, double)
__ANYWARP_LIBM(expm1, double)
__ANYWARP_LIBM(j0, double)
__ANYWARP_LIBM(j1, double)
__ANYWARP_LIBM(lgamma, double)
__ANYWARP_LIBM(log1p, double)
__ANYWARP_LIBM(sin, double)
__ANYWARP_LIBM(sinh, double)
__ANYWARP_LIBM(tan, double)
__ANYWARP_LIBM(tanh, double)
__ANYWARP_LIBM(tgamma, double)
__ANYWARP_LIBM(y0, double)
__ANYWARP_LIBM(y1, double)
__ANYWARP_LIBM(atan2, double, double)
__ANYWARP_LIBM(fmod, double, double)
__ANYWARP_LIBM(pow, double, double)
__ANYWARP_LIBM(remainder, double, double)
__ANYWARP_LIBM(jn, int, double)
__ANYWARP_LIBM(yn, int, double)

}  // namespace libm
}  // namespace __anywarp

#undef __ANYWARP_SYMBOL
#undef __ANYWARP_LIBM
