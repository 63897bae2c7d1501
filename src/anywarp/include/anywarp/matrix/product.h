// The tensor core instructions that a Hopper GPU runs for a product of wmma's fragments.
#pragma once

#include "fragment.h"

namespace __anywarp {
namespace matrix {

template <Element which> struct Is { static constexpr Element element = which; };
template <class T> struct Of;
template <> struct Of<__half> : Is<Element::f16> {};
template <> struct Of<__nv_bfloat16> : Is<Element::bf16> {};
template <> struct Of<wmma::precision::tf32> : Is<Element::tf32> {};
template <> struct Of<float> : Is<Element::f32> {};
template <> struct Of<double> : Is<Element::f64> {};
template <> struct Of<int> : Is<Element::s32> {};
template <> struct Of<signed char> : Is<Element::s8> {};
template <> struct Of<unsigned char> : Is<Element::u8> {};

#ifdef __ANYWARP_FAST_MATH__
constexpr Summation of_floats = Summation::fused;
#else
constexpr Summation of_floats = Summation::aligned;
#endif

// `Long` is the operand whose lines the groups share out, and `Short` the other.
template <class T, int depth, class Long, class Short> struct Operands {
  typename Long::Runs longer;
  typename Short::Runs shorter;

  template <class Held>
  __device__ __forceinline__ Operands(const Held* of_long, const Held* of_short) {
    Long::to_runs(longer, of_long);
    Short::to_runs(shorter, of_short);
  }

  template <class Sum, int part_of_depth, Summation summation>
  using Form = Product<Of<T>::element, Of<T>::element, Of<Sum>::element, 8 * Long::eighths,
                       8 * Short::eighths, part_of_depth, Spread::nvidia, summation>;

  template <class Sum, int count>
  __device__ __forceinline__ void add_product_to(Sum (&sums)[count], bool saturate) const {
    if constexpr (__is_same(Sum, int)) {
      if (saturate)
        multiply<Form<Sum, depth, Summation::saturating>>(longer, shorter, sums);
      else
        multiply<Form<Sum, depth, Summation::wrapping>>(longer, shorter, sums);
    } else if constexpr (__is_same(Sum, double)) {
      multiply<Form<Sum, depth, Summation::fused>>(longer, shorter, sums);
    } else if constexpr (__is_same(T, wmma::precision::tf32) && of_floats == Summation::aligned) {
      multiply<Form<Sum, 4, of_floats>>(longer[0], shorter[0], sums);  // each step rounds
      multiply<Form<Sum, 4, of_floats>>(longer[1], shorter[1], sums);
    } else {
      multiply<Form<Sum, depth, of_floats>>(longer, shorter, sums);
    }
  }
};

__ANYWARP_DEVICE float as_float(float x) { return x; }
__ANYWARP_DEVICE float as_float(__half x) { return __half2float(x); }
__ANYWARP_DEVICE void set(float& to, float x) { to = x; }
__ANYWARP_DEVICE void set(__half& to, float x) { to = __float2half(x); }

// Where the sums change type, the product is one of floats.
template <class D, class C, int count, class Factors>
__ANYWARP_DEVICE void multiply_add(D (&d)[count], const Factors& factors, const C (&c)[count],
                                   bool saturate) {
  if constexpr (__is_same(D, C)) {
    __builtin_memmove((void*)d, c, sizeof d);
    factors.add_product_to(d, saturate);
  } else {
    float sums[count];
    for (int i = 0; i < count; i++) sums[i] = matrix::as_float(c[i]);
    factors.add_product_to(sums, saturate);
    for (int i = 0; i < count; i++) matrix::set(d[i], sums[i]);
  }
}

}  // namespace matrix
}  // namespace __anywarp
