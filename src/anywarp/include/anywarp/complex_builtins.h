// The routines that clang calls for complex products and quotients, std::complex's among them.
// They recover infinities as Annex G of the C standard describes.
#pragma once

#include "math/algebraic.h"

namespace __anywarp {
namespace math {

template <class T> struct Complex {
  T real, imaginary;

  __device__ bool is_lost() const { return real != real && imaginary != imaginary; }
  __device__ bool is_infinite() const {
    return fabs(real) == infinity || fabs(imaginary) == infinity;
  }
  __device__ bool is_bounded() const { return is_finite(real) && is_finite(imaginary); }
  __device__ Complex conjugate() const { return {real, -imaginary}; }
  __device__ Complex scaled(int n) const { return {ldexp(real, n), ldexp(imaginary, n)}; }
  __device__ Complex operator*(T factor) const { return {real * factor, imaginary * factor}; }
  __device__ Complex operator*(Complex other) const {
    return {real * other.real - imaginary * other.imaginary,
            real * other.imaginary + imaginary * other.real};
  }
  // A finite number that points the same way.
  __device__ Complex bearing() const { return {bearing(real), bearing(imaginary)}; }
  __device__ T bearing(T part) const {
    return is_infinite() || part != part ? copysign(T(fabs(part) == infinity), part) : part;
  }
};

template <class T> __ANYWARP_DEVICE Complex<T> multiply(Complex<T> a, Complex<T> b) {
  const Complex<T> plain = a * b;
  if (!plain.is_lost()) return plain;
  const bool overflowed = (a * b.real).is_infinite() || (a * b.imaginary).is_infinite();
  if (!a.is_infinite() && !b.is_infinite() && !overflowed) return plain;
  return a.bearing() * b.bearing() * T(infinity);
}

template <class T> __ANYWARP_DEVICE Complex<T> divide(Complex<T> a, Complex<T> b) {
  const int exponent = frexp(fmax(fabs(b.real), fabs(b.imaginary))).exponent;
  const Complex<T> unit = b.scaled(-exponent), above = a * unit.conjugate();
  const T below = unit.real * unit.real + unit.imaginary * unit.imaginary;
  const Complex<T> ratio = {above.real / below, above.imaginary / below};
  const Complex<T> plain = ratio.scaled(-exponent);
  if (!plain.is_lost()) return plain;
  if (below == 0) return a * copysign(T(infinity), b.real);
  if (a.is_infinite() && b.is_bounded()) return a.bearing() * unit.conjugate() * T(infinity);
  if (b.is_infinite() && a.is_bounded()) return a * b.bearing().conjugate() * T(0);
  return plain;
}

}  // namespace math
}  // namespace __anywarp

#define __ANYWARP_COMPLEX(T, name, function)                                            \
  extern "C" inline __device__ _Complex T name(T a, T b, T c, T d) {                    \
    const __anywarp::math::Complex<T> z = __anywarp::math::function<T>({a, b}, {c, d}); \
    return __builtin_complex(z.real, z.imaginary);                                      \
  }

__ANYWARP_COMPLEX(float, __mulsc3, multiply)
__ANYWARP_COMPLEX(double, __muldc3, multiply)
__ANYWARP_COMPLEX(float, __divsc3, divide)
__ANYWARP_COMPLEX(double, __divdc3, divide)

#undef __ANYWARP_COMPLEX
