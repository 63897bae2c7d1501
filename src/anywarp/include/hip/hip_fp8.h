// 8-bit floating point: the two open formats, and the "fnuz" pair of the MI300.
#pragma once

#include "hip_bf16.h"

#include "../device_types.h"

typedef unsigned char __hip_fp8_storage_t, __nv_fp8_storage_t;
typedef unsigned short __hip_fp8x2_storage_t, __nv_fp8x2_storage_t;
typedef unsigned int __hip_fp8x4_storage_t, __nv_fp8x4_storage_t;
typedef enum __hip_saturation_t { __HIP_NOSAT, __HIP_SATFINITE } __hip_saturation_t;
typedef enum __hip_fp8_interpretation_t {
  __HIP_E4M3,
  __HIP_E5M2,
  __HIP_E4M3_FNUZ,
  __HIP_E5M2_FNUZ
} __hip_fp8_interpretation_t;

#ifdef __cplusplus
extern "C++" {

#include "../anywarp/narrow/storage.h"

namespace __anywarp {
namespace narrow {

// Its exponent is one lower than an open format's, and its one NaN takes the place of -0.
template <int exponent_bits, int fraction> struct UnsignedZero {
  using Doubled = Format<exponent_bits, fraction, no_specials>;
  static constexpr int slot = 8;
  static constexpr unsigned not_a_number = Doubled::sign;

  __ANYWARP_HOST_DEVICE float value(unsigned code) {
    return code == not_a_number ? __builtin_nanf("") : decode<Doubled>(code) / 2;
  }
  __ANYWARP_HOST_DEVICE unsigned from(float x, bool saturate = true) {
    const float most = value(Doubled::largest), step = most - value(Doubled::largest - 1);
    const float too_large = saturate ? __builtin_inff() : most + step / 2;
    if (!(__builtin_fabsf(x) < too_large)) return not_a_number;
    const unsigned code = encode<Doubled, rn, true>(2 * x);
    return code == not_a_number ? 0 : code;
  }
};

using OpenE4M3 = Stored<Format<4, 3, one_nan>, 8>;
using OpenE5M2 = Stored<Format<5, 2>, 8>;
using FnuzE4M3 = UnsignedZero<4, 3>;
using FnuzE5M2 = UnsignedZero<5, 2>;

#define __BY_FORMAT(call)                      \
  format == __HIP_E4M3        ? OpenE4M3::call \
  : format == __HIP_E5M2      ? OpenE5M2::call \
  : format == __HIP_E4M3_FNUZ ? FnuzE4M3::call \
                              : FnuzE5M2::call
__ANYWARP_HOST_DEVICE unsigned to_fp8(float x, bool saturate, __hip_fp8_interpretation_t format) {
  return __BY_FORMAT(from(x, saturate));
}
__ANYWARP_HOST_DEVICE float from_fp8(unsigned code, __hip_fp8_interpretation_t format) {
  return __BY_FORMAT(value(code));
}
#undef __BY_FORMAT

}  // namespace narrow
}  // namespace __anywarp

#define __TO_FP8(name, One, Two, Scalar)                                                         \
  __ANYWARP_CONVERTER(__hip_cvt_##name##_to_fp8, __hip_cvt_##name##2_to_fp8x2, fp8, 8, One, Two, \
                      Scalar, to_fp8, __hip_saturation_t, __hip_fp8_interpretation_t)
__TO_FP8(float, float, float2, float)
__TO_FP8(double, double, double2, double)
__TO_FP8(halfraw, __half_raw, __half2_raw, __half)
__TO_FP8(bfloat16raw, __hip_bfloat16_raw, __hip_bfloat162_raw, __hip_bfloat16)
#undef __TO_FP8

__ANYWARP_HOST_DEVICE __half_raw __hip_cvt_fp8_to_halfraw(__hip_fp8_storage_t a,
                                                          __hip_fp8_interpretation_t format) {
  return __float2half(__anywarp::narrow::from_fp8(a, format));
}
__ANYWARP_HOST_DEVICE __half2_raw __hip_cvt_fp8x2_to_halfraw2(__hip_fp8x2_storage_t a,
                                                              __hip_fp8_interpretation_t format) {
  return {__hip_cvt_fp8_to_halfraw(a, format).x, __hip_cvt_fp8_to_halfraw(a >> 8, format).x};
}

// The classes are CUDA's, but for converting without being asked.
#pragma push_macro("__ANYWARP_EXPLICIT")
#undef __ANYWARP_EXPLICIT
#define __ANYWARP_EXPLICIT __host__ __device__ __forceinline__
#define __CLASSES(format, S) \
  __ANYWARP_CLASSES(__hip_fp8_##format, __hip_fp8x2_##format, __hip_fp8x4_##format, fp8, S)
__CLASSES(e4m3, OpenE4M3)
__CLASSES(e5m2, OpenE5M2)
__CLASSES(e4m3_fnuz, FnuzE4M3)
__CLASSES(e5m2_fnuz, FnuzE5M2)
#undef __CLASSES
#pragma pop_macro("__ANYWARP_EXPLICIT")

}  // extern "C++"
#endif
