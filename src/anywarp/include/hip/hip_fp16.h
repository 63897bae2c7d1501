// half and half2, which HIP and CUDA name alike.
#pragma once

#include "hip_vector_types.h"

#ifdef __HIP_NO_HALF_CONVERSIONS__
#define __CUDA_NO_HALF_CONVERSIONS__
#endif
#ifdef __HIP_NO_HALF_OPERATORS__
#define __CUDA_NO_HALF_OPERATORS__
#define __CUDA_NO_HALF2_OPERATORS__
#endif

#include "../cuda_fp16.h"

#define HIPRT_ZERO_FP16 CUDART_ZERO_FP16
#define HIPRT_NEG_ZERO_FP16 CUDART_NEG_ZERO_FP16
#define HIPRT_ONE_FP16 CUDART_ONE_FP16
#define HIPRT_MIN_DENORM_FP16 CUDART_MIN_DENORM_FP16
#define HIPRT_MAX_NORMAL_FP16 CUDART_MAX_NORMAL_FP16
#define HIPRT_INF_FP16 CUDART_INF_FP16
#define HIPRT_NAN_FP16 CUDART_NAN_FP16

#ifdef __HIP__
__ANYWARP_DEVICE float amd_mixed_dot(__half2 a, __half2 b, float sum, bool saturate) {
  return __builtin_amdgcn_fdot2(a, b, sum, saturate);
}
__ANYWARP_DEVICE __half unsafeAtomicAdd(__half* address, __half value) {
  return atomicAdd(address, value);
}
__ANYWARP_DEVICE __half2 unsafeAtomicAdd(__half2* address, __half2 value) {
  return atomicAdd(address, value);
}
#endif
