// 8-bit floating point, for storage: E4M3 and E5M2, and the scale factor E8M0.
#pragma once

// Libraries test these macros to learn that the types are present.
#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__

#include "cuda_bf16.h"
#include "device_types.h"

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned int __nv_fp8x4_storage_t;
typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

#ifdef __cplusplus
extern "C++" {

#include "anywarp/narrow/storage.h"

namespace __anywarp {
namespace narrow {

using E4M3 = Stored<Format<4, 3, one_nan>, 8>;
using E5M2 = Stored<Format<5, 2>, 8>;

__ANYWARP_HOST_DEVICE unsigned to_fp8(float x, bool saturate, __nv_fp8_interpretation_t format) {
  return format == __NV_E4M3 ? E4M3::from(x, saturate) : E5M2::from(x, saturate);
}
__ANYWARP_HOST_DEVICE float from_fp8(unsigned code, __nv_fp8_interpretation_t format) {
  return format == __NV_E4M3 ? E4M3::value(code) : E5M2::value(code);
}

// A float's exponent field alone. Zero stands for 2^-127, and 255 for a NaN.
__ANYWARP_HOST_DEVICE unsigned to_e8m0(float x, bool saturate, cudaRoundMode rounding) {
  const unsigned size = pun<unsigned>(x) & 0x7fffffff;
  const bool up = (rounding == cudaRoundPosInf) & (size > 0x400000);
  return size > 0x7f800000 ? 255 : clamp((size + (up ? 0x7fffff : 0)) >> 23, 0u, 255u - saturate);
}

struct E8M0 {
  static constexpr int slot = 8;
  __ANYWARP_HOST_DEVICE unsigned from(float x) { return to_e8m0(x, true, cudaRoundPosInf); }
  __ANYWARP_HOST_DEVICE float value(unsigned code) {
    return pun<float>(code == 255 ? 0x7fffffff : code ? code << 23 : 0x400000);
  }
};

}  // namespace narrow
}  // namespace __anywarp

__ANYWARP_FAMILY(fp8, 8, from_fp8, to_fp8, __nv_saturation_t, __nv_fp8_interpretation_t)
__ANYWARP_CONVERTERS(e8m0, bfloat162raw, fp8, 8, to_e8m0, __nv_saturation_t, cudaRoundMode)

__ANYWARP_HOST_DEVICE __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t a) {
  using namespace __anywarp::narrow;
  return {(unsigned short)(pun<unsigned>(E8M0::value(a)) >> 16)};
}
__ANYWARP_HOST_DEVICE __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(__nv_fp8x2_storage_t a) {
  return {__nv_cvt_e8m0_to_bf16raw(a).x, __nv_cvt_e8m0_to_bf16raw(a >> 8).x};
}

__ANYWARP_STORAGE(fp8, e4m3, E4M3)
__ANYWARP_STORAGE(fp8, e5m2, E5M2)
__ANYWARP_STORAGE(fp8, e8m0, E8M0)

}  // extern "C++"
#endif
