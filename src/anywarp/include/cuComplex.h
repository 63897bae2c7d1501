// Complex numbers as CUDA's libraries pass them, for C, C++ and CUDA.
#pragma once

#include "anywarp/prelude.h"
#include "vector_types.h"

#include <math.h>

typedef float2 cuFloatComplex;
typedef double2 cuDoubleComplex;
typedef cuFloatComplex cuComplex;

// `f` is the suffix of the single-precision names, ours and the C library's.
#define __ANYWARP_COMPLEX(Complex, T, f)                                                   \
  __ANYWARP_HOST_DEVICE Complex make_##Complex(T real, T imaginary) {                      \
    Complex made = {real, imaginary};                                                      \
    return made;                                                                           \
  }                                                                                        \
  __ANYWARP_HOST_DEVICE T cuCreal##f(Complex z) { return z.x; }                            \
  __ANYWARP_HOST_DEVICE T cuCimag##f(Complex z) { return z.y; }                            \
  __ANYWARP_HOST_DEVICE T cuCabs##f(Complex z) { return hypot##f(z.x, z.y); }              \
  __ANYWARP_HOST_DEVICE Complex cuConj##f(Complex z) { return make_##Complex(z.x, -z.y); } \
  __ANYWARP_HOST_DEVICE Complex cuCadd##f(Complex a, Complex b) {                          \
    return make_##Complex(a.x + b.x, a.y + b.y);                                           \
  }                                                                                        \
  __ANYWARP_HOST_DEVICE Complex cuCsub##f(Complex a, Complex b) {                          \
    return make_##Complex(a.x - b.x, a.y - b.y);                                           \
  }                                                                                        \
  __ANYWARP_HOST_DEVICE Complex cuCmul##f(Complex a, Complex b) {                          \
    return make_##Complex(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                   \
  }                                                                                        \
  __ANYWARP_HOST_DEVICE Complex cuCfma##f(Complex a, Complex b, Complex c) {               \
    return make_##Complex(a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x);       \
  }                                                                                        \
  /* Scaling both by the divisor's size keeps the products in range. */                    \
  __ANYWARP_HOST_DEVICE Complex cuCdiv##f(Complex a, Complex b) {                          \
    const T size = fmax##f(fabs##f(b.x), fabs##f(b.y));                                    \
    const T x = b.x / size, y = b.y / size, below = x * x + y * y;                         \
    const T u = a.x / below / size, v = a.y / below / size;                                \
    return make_##Complex(u * x + v * y, v * x - u * y);                                   \
  }

__ANYWARP_COMPLEX(cuFloatComplex, float, f)
__ANYWARP_COMPLEX(cuDoubleComplex, double, )

#undef __ANYWARP_COMPLEX

__ANYWARP_HOST_DEVICE cuComplex make_cuComplex(float real, float imaginary) {
  return make_cuFloatComplex(real, imaginary);
}
__ANYWARP_HOST_DEVICE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) {
  return make_cuDoubleComplex(z.x, z.y);
}
__ANYWARP_HOST_DEVICE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) {
  return make_cuFloatComplex((float)z.x, (float)z.y);
}
