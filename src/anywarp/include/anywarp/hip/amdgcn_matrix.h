// AMD's matrix built-ins, MFMA and WMMA, in the forms that multiply one pair of matrices.
//
// Lane l holds a run of row l % n of A and of column l % n of B, and each further n lanes hold the
// next run. It gets elements of column l % n of the result. The forms differ in which.
#pragma once

#include "amdgcn_arithmetic.h"
#include "amdgcn_lanes.h"

namespace __anywarp {
namespace amdgcn {

// A lane's run of a row or a column. Programs pass it as a vector or an integer of its size.
template <class T, int count> struct Run {
  template <class Given> __device__ __forceinline__ Run(const Given& given) {
    static_assert(sizeof given == sizeof elements, "this operand has the wrong size");
    __builtin_memcpy(elements, &given, sizeof elements);
  }
  T elements[count];
};

struct Bfloat16 {
  __device__ __forceinline__ operator float() const { return __uint_as_float(bits << 16); }
  unsigned short bits;
};
// A float of which only 10 bits of the fraction count.
struct Reduced {
  __device__ __forceinline__ operator float() const { return __uint_as_float(bits & ~0x1fffu); }
  unsigned bits;
};

// Element (row, this lane's column) of the product, from `runs` runs that start at lane `first`.
template <int n, int runs, class Sum, class A, class B, int count>
__ANYWARP_DEVICE Sum element(const Run<A, count>& a, const Run<B, count>& b, int row, Sum sum,
                             int first = 0) {
  for (int start = first; start < first + n * runs; start += n) {
    const auto left = from_lane(shuffle_index, whole_warp, a, start + row);
    const auto right = from_lane(shuffle_index, whole_warp, b, start + lane() % n);
#pragma unroll
    for (int k = 0; k < count; k++) sum += Sum(left.elements[k]) * Sum(right.elements[k]);
  }
  return sum;
}

// A lane gets rows in fours, or for doubles singly.
template <int n, class Sum, class Operand, class Sums>
__ANYWARP_DEVICE Sums mfma(Operand a, Operand b, Sums sums) {
  constexpr int runs = 64 / n, together = sizeof(Sum) == 8 ? 1 : 4;
  static_assert(sizeof sums == n / runs * sizeof(Sum), "the accumulator has the wrong size");
#pragma unroll
  for (int i = 0; i < n / runs; i++) {
    const int row = (i / together * runs + lane() / n) * together + i % together;
    sums[i] = element<n, runs, Sum>(a, b, row, sums[i]);
  }
  return sums;
}

// On RDNA 3 each half of the wave holds all of A and B, and gets every other row. On RDNA 4 it
// holds half of them, and gets eight rows together.
template <class Sum, class A, class B, int count>
__ANYWARP_DEVICE Sum wmma(const Run<A, count>& a, const Run<B, count>& b, int i, Sum sum) {
  const int half = lane() / 16;
  return count == 16 ? element<16, 1>(a, b, 2 * i + half, sum, 16 * half)
                     : element<16, 2>(a, b, i + 8 * half, sum);
}

template <class Operand, class Sums>
__ANYWARP_DEVICE Sums wmma_reals(Operand a, Operand b, Sums sums, int first = 0) {
  constexpr int step = sizeof sums / sizeof sums[0] / 8;
#pragma unroll
  for (int i = 0; i < 8; i++)
    sums[first + step * i] = wmma<float>(a, b, i, sums[first + step * i]);
  return sums;
}

template <class A, class B, int count, class Sums>
__ANYWARP_DEVICE Sums wmma_bytes(Run<A, count> a, Run<B, count> b, Sums sums, bool saturate) {
#pragma unroll
  for (int i = 0; i < 8; i++) {
    const int product = wmma(a, b, i, 0);
    sums[i] = saturate ? __builtin_elementwise_add_sat(int(sums[i]), product)
                       : int(unsigned(sums[i]) + product);
  }
  return sums;
}

}  // namespace amdgcn
}  // namespace __anywarp

#define __NEEDS(lanes)                                       \
  __attribute__((diagnose_if(__ANYWARP_WARP_SIZE__ != lanes, \
                             "this needs a warp size of " #lanes, "error")))

#define __MFMA(name, n, Sum, T, count)                                                            \
  template <class Operand, class Sums>                                                            \
  __ANYWARP_DEVICE Sums __builtin_amdgcn_mfma_##name(Operand a, Operand b, Sums sums, int blocks, \
                                                     int block, int pattern) __NEEDS(64)          \
      __attribute__((diagnose_if(blocks || block || pattern,                                      \
                                 "anywarp does not provide MFMA's broadcasts", "error"))) {       \
    using namespace __anywarp::amdgcn;                                                            \
    return mfma<n, Sum, Run<T, count>>(a, b, sums);                                               \
  }
#define __MFMAS(kind, deep, shallow, suffix, ...)      \
  __MFMA(kind##_16x16x##deep##suffix, 16, __VA_ARGS__) \
  __MFMA(kind##_32x32x##shallow##suffix, 32, __VA_ARGS__)

__MFMAS(f32, 4, 2, f32, float, float, 1)
__MFMAS(f32, 8, 4, _xf32, float, Reduced, 2)
__MFMAS(f32, 16, 8, f16, float, _Float16, 4)
__MFMAS(f32, 32, 16, _f16, float, _Float16, 8)
__MFMAS(f32, 8, 4, bf16, float, Bfloat16, 2)
__MFMAS(f32, 16, 8, bf16_1k, float, Bfloat16, 4)
__MFMAS(f32, 32, 16, _bf16, float, Bfloat16, 8)
__MFMAS(i32, 16, 8, i8, unsigned, signed char, 4)
__MFMAS(i32, 32, 16, _i8, unsigned, signed char, 8)
__MFMAS(i32, 64, 32, _i8, unsigned, signed char, 16)
__MFMA(f64_16x16x4f64, 16, double, double, 1)

#define __WMMA(name, T, count)                                                         \
  template <class Operand, class Sums>                                                 \
  __ANYWARP_DEVICE Sums __builtin_amdgcn_wmma_##name(Operand a, Operand b, Sums sums,  \
                                                     bool upper = false) __NEEDS(32) { \
    using namespace __anywarp::amdgcn;                                                 \
    return wmma_reals<Run<T, count>>(a, b, sums, upper);                               \
  }
#define __WMMAS(suffix, count)                                                                    \
  __WMMA(f32_16x16x16_f16_##suffix, _Float16, count)                                              \
  __WMMA(f16_16x16x16_f16_##suffix, _Float16, count)                                              \
  __WMMA(f32_16x16x16_bf16_##suffix, Bfloat16, count)                                             \
  template <class Operand, class Sums>                                                            \
  __ANYWARP_DEVICE Sums __builtin_amdgcn_wmma_i32_16x16x16_iu8_##suffix(                          \
      bool signed_a, Operand a, bool signed_b, Operand b, Sums sums, bool saturate) __NEEDS(32) { \
    using namespace __anywarp::amdgcn;                                                            \
    using S = signed char;                                                                        \
    using U = unsigned char;                                                                      \
    return signed_a   ? signed_b ? wmma_bytes<S, S, count>(a, b, sums, saturate)                  \
                                 : wmma_bytes<S, U, count>(a, b, sums, saturate)                  \
           : signed_b ? wmma_bytes<U, S, count>(a, b, sums, saturate)                             \
                      : wmma_bytes<U, U, count>(a, b, sums, saturate);                            \
  }

__WMMAS(w32, 16)
__WMMAS(w32_gfx12, 8)

#undef __NEEDS
#undef __MFMA
#undef __MFMAS
#undef __WMMA
#undef __WMMAS
