// Complex numbers as HIP's libraries pass them, for C, C++ and HIP.
#pragma once

#include "hip_vector_types.h"

#include "../cuComplex.h"

typedef cuFloatComplex hipFloatComplex, hipComplex;
typedef cuDoubleComplex hipDoubleComplex;

#define __SAME(Result, name, parameters, ...) \
  __ANYWARP_HOST_DEVICE Result hip##name parameters { return cu##name(__VA_ARGS__); }

#define __COMPLEX(Complex, T, f)                                                    \
  __ANYWARP_HOST_DEVICE Complex make_##Complex(T real, T imaginary) {               \
    Complex made = {real, imaginary};                                               \
    return made;                                                                    \
  }                                                                                 \
  __ANYWARP_HOST_DEVICE T hipCsqabs##f(Complex z) { return z.x * z.x + z.y * z.y; } \
  __SAME(T, Creal##f, (Complex z), z)                                               \
  __SAME(T, Cimag##f, (Complex z), z)                                               \
  __SAME(T, Cabs##f, (Complex z), z)                                                \
  __SAME(Complex, Conj##f, (Complex z), z)                                          \
  __SAME(Complex, Cadd##f, (Complex a, Complex b), a, b)                            \
  __SAME(Complex, Csub##f, (Complex a, Complex b), a, b)                            \
  __SAME(Complex, Cmul##f, (Complex a, Complex b), a, b)                            \
  __SAME(Complex, Cdiv##f, (Complex a, Complex b), a, b)                            \
  __SAME(Complex, Cfma##f, (Complex a, Complex b, Complex c), a, b, c)

__COMPLEX(hipFloatComplex, float, f)
__COMPLEX(hipDoubleComplex, double, )
__SAME(hipDoubleComplex, ComplexFloatToDouble, (hipFloatComplex z), z)
__SAME(hipFloatComplex, ComplexDoubleToFloat, (hipDoubleComplex z), z)

__ANYWARP_HOST_DEVICE hipComplex make_hipComplex(float real, float imaginary) {
  return make_hipFloatComplex(real, imaginary);
}

#undef __SAME
#undef __COMPLEX
