// 4-bit floating point, for storage: E2M1, two to a byte.
#pragma once

// Libraries test these macros to learn that the types are present.
#define __CUDA_FP4_H__
#define __CUDA_FP4_TYPES_EXIST__

#include "cuda_fp6.h"

typedef unsigned char __nv_fp4_storage_t;
typedef unsigned char __nv_fp4x2_storage_t;
typedef unsigned short __nv_fp4x4_storage_t;
typedef enum __nv_fp4_interpretation_t { __NV_E2M1 } __nv_fp4_interpretation_t;

#ifdef __cplusplus
extern "C++" {

namespace __anywarp {
namespace narrow {

using E2M1 = Stored<Format<2, 1, no_specials>, 4>;

__ANYWARP_HOST_DEVICE unsigned to_fp4(float x, __nv_fp4_interpretation_t, cudaRoundMode rounding) {
  return E2M1::from(x, rounding);
}
__ANYWARP_HOST_DEVICE float from_fp4(unsigned code, __nv_fp4_interpretation_t) {
  return E2M1::value(code);
}

}  // namespace narrow
}  // namespace __anywarp

__ANYWARP_FAMILY(fp4, 4, from_fp4, to_fp4, __nv_fp4_interpretation_t, cudaRoundMode)
__ANYWARP_STORAGE(fp4, e2m1, E2M1)

}  // extern "C++"
#endif
