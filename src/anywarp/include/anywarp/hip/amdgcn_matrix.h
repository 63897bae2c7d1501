// AMD's matrix built-ins, MFMA and WMMA, in the forms that multiply one pair of matrices.
//
// Lane l holds a run of row l % n of A and of column l % n of B, and each further n lanes hold the
// next run. It gets elements of column l % n of the result. The forms differ in which.
#pragma once

#include "../matrix/forms.h"

namespace __anywarp {
namespace amdgcn {

using matrix::Element;
using matrix::Spread;
using matrix::Summation;

// The lanes share out the columns, so B is the product's left operand.
template <Element a, Element b, Element sums, int n, int depth, Spread spread, Summation summation>
using Square = matrix::Product<b, a, sums, n, n, depth, spread, summation>;

// Programs pass a lane's run of a row or a column as a vector or an integer of its size.
template <Element sum, Element element, int bytes, int n, int depth, class Operand, class Sums>
__ANYWARP_DEVICE Sums mfma(Operand a, Operand b, Sums sums) {
  constexpr Summation summation = sum == Element::s32 ? Summation::wrapping : Summation::fused;
  static_assert(sizeof a == n * depth * bytes / 64, "this operand has the wrong size");
  static_assert(sizeof sums == n * n * (sum == Element::f64 ? 8 : 4) / 64,
                "the accumulator has the wrong size");
  matrix::multiply<Square<element, element, sum, n, depth, Spread::mfma, summation>>(b, a, sums);
  return sums;
}

// On RDNA 4 each half of the wave holds half of A and B. On RDNA 3 each holds all, and uses half.
template <Spread spread, int bytes> struct HalfLine {
  template <class Given> __device__ __forceinline__ HalfLine(const Given& given) {
    constexpr int halves = spread == Spread::rdna3 ? 2 : 1;
    static_assert(sizeof given == halves * sizeof words, "this operand has the wrong size");
    unsigned all[halves][2 * bytes];
    __builtin_memcpy(all, &given, sizeof all);
    for (int i = 0; i < 2 * bytes; i++) {
      const unsigned low = all[0][i], high = all[halves - 1][i];
      words[i] = lane() < 16 ? low : high;
    }
  }
  unsigned words[2 * bytes];
};

template <Element element, Spread spread, class Sums>
__ANYWARP_DEVICE Sums wmma_reals(HalfLine<spread, 2> a, HalfLine<spread, 2> b, Sums sums,
                                 int first) {
  using Form = Square<element, element, Element::f32, 16, 16, spread, Summation::fused>;
  constexpr int step = sizeof sums / sizeof sums[0] / 8;
  float totals[8];
  for (int i = 0; i < 8; i++) totals[i] = sums[first + step * i];
  matrix::multiply<Form>(b, a, totals);
  for (int i = 0; i < 8; i++) sums[first + step * i] = totals[i];
  return sums;
}

template <Element of_a, Element of_b, Spread spread, class Sums>
__ANYWARP_DEVICE Sums wmma_bytes(HalfLine<spread, 1> a, HalfLine<spread, 1> b, Sums sums,
                                 bool saturate) {
  constexpr Element s32 = Element::s32;
  static_assert(sizeof sums == 32, "the accumulator has the wrong size");
  if (saturate)
    matrix::multiply<Square<of_a, of_b, s32, 16, 16, spread, Summation::saturating>>(b, a, sums);
  else
    matrix::multiply<Square<of_a, of_b, s32, 16, 16, spread, Summation::wrapping>>(b, a, sums);
  return sums;
}

}  // namespace amdgcn
}  // namespace __anywarp

#define __NEEDS(lanes)                                       \
  __attribute__((diagnose_if(__ANYWARP_WARP_SIZE__ != lanes, \
                             "this needs a warp size of " #lanes, "error")))

#define __MFMA(name, sum, element, bytes, n, depth)                                               \
  template <class Operand, class Sums>                                                            \
  __ANYWARP_DEVICE Sums __builtin_amdgcn_mfma_##name(Operand a, Operand b, Sums sums, int blocks, \
                                                     int block, int pattern) __NEEDS(64)          \
      __attribute__((diagnose_if(blocks || block || pattern,                                      \
                                 "anywarp does not provide MFMA's broadcasts", "error"))) {       \
    using namespace __anywarp::amdgcn;                                                            \
    return mfma<Element::sum, Element::element, bytes, n, depth>(a, b, sums);                     \
  }
#define __MFMAS(kind, deep, shallow, suffix, ...)            \
  __MFMA(kind##_16x16x##deep##suffix, __VA_ARGS__, 16, deep) \
  __MFMA(kind##_32x32x##shallow##suffix, __VA_ARGS__, 32, shallow)

__MFMAS(f32, 4, 2, f32, f32, f32, 4)
__MFMAS(f32, 8, 4, _xf32, f32, tf32, 4)
__MFMAS(f32, 16, 8, f16, f32, f16, 2)
__MFMAS(f32, 32, 16, _f16, f32, f16, 2)
__MFMAS(f32, 8, 4, bf16, f32, bf16, 2)
__MFMAS(f32, 16, 8, bf16_1k, f32, bf16, 2)
__MFMAS(f32, 32, 16, _bf16, f32, bf16, 2)
__MFMAS(i32, 16, 8, i8, s32, s8, 1)
__MFMAS(i32, 32, 16, _i8, s32, s8, 1)
__MFMAS(i32, 64, 32, _i8, s32, s8, 1)
__MFMA(f64_16x16x4f64, f64, f64, 8, 16, 4)

#define __WMMA(name, element, spread)                                                  \
  template <class Operand, class Sums>                                                 \
  __ANYWARP_DEVICE Sums __builtin_amdgcn_wmma_##name(Operand a, Operand b, Sums sums,  \
                                                     bool upper = false) __NEEDS(32) { \
    using namespace __anywarp::amdgcn;                                                 \
    return wmma_reals<Element::element, Spread::spread>(a, b, sums, upper);            \
  }
#define __WMMAS(suffix, spread)                                                                   \
  __WMMA(f32_16x16x16_f16_##suffix, f16, spread)                                                  \
  __WMMA(f16_16x16x16_f16_##suffix, f16, spread)                                                  \
  __WMMA(f32_16x16x16_bf16_##suffix, bf16, spread)                                                \
  template <class Operand, class Sums>                                                            \
  __ANYWARP_DEVICE Sums __builtin_amdgcn_wmma_i32_16x16x16_iu8_##suffix(                          \
      bool signed_a, Operand a, bool signed_b, Operand b, Sums sums, bool saturate) __NEEDS(32) { \
    using namespace __anywarp::amdgcn;                                                            \
    constexpr Element s8 = Element::s8, u8 = Element::u8;                                         \
    return signed_a   ? signed_b ? wmma_bytes<s8, s8, Spread::spread>(a, b, sums, saturate)       \
                                 : wmma_bytes<s8, u8, Spread::spread>(a, b, sums, saturate)       \
           : signed_b ? wmma_bytes<u8, s8, Spread::spread>(a, b, sums, saturate)                  \
                      : wmma_bytes<u8, u8, Spread::spread>(a, b, sums, saturate);                 \
  }

__WMMAS(w32, rdna3)
__WMMAS(w32_gfx12, rdna4)

#undef __NEEDS
#undef __MFMA
#undef __MFMAS
#undef __WMMA
#undef __WMMAS
