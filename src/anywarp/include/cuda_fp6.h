// 6-bit floating point, for storage: E2M3 and E3M2, each in the low bits of a byte.
#pragma once

// Libraries test these macros to learn that the types are present.
#define __CUDA_FP6_H__
#define __CUDA_FP6_TYPES_EXIST__

#include "cuda_fp8.h"

typedef unsigned char __nv_fp6_storage_t;
typedef unsigned short __nv_fp6x2_storage_t;
typedef unsigned int __nv_fp6x4_storage_t;
typedef enum __nv_fp6_interpretation_t { __NV_E2M3, __NV_E3M2 } __nv_fp6_interpretation_t;

#ifdef __cplusplus
extern "C++" {

namespace __anywarp {
namespace narrow {

using E2M3 = Stored<Format<2, 3, no_specials>, 8>;
using E3M2 = Stored<Format<3, 2, no_specials>, 8>;

__ANYWARP_HOST_DEVICE unsigned to_fp6(float x, __nv_fp6_interpretation_t format,
                                      cudaRoundMode rounding) {
  return format == __NV_E2M3 ? E2M3::from(x, rounding) : E3M2::from(x, rounding);
}
__ANYWARP_HOST_DEVICE float from_fp6(unsigned code, __nv_fp6_interpretation_t format) {
  return format == __NV_E2M3 ? E2M3::value(code) : E3M2::value(code);
}

}  // namespace narrow
}  // namespace __anywarp

__ANYWARP_FAMILY(fp6, 8, from_fp6, to_fp6, __nv_fp6_interpretation_t, cudaRoundMode)
__ANYWARP_STORAGE(fp6, e2m3, E2M3)
__ANYWARP_STORAGE(fp6, e3m2, E3M2)

}  // extern "C++"
#endif
