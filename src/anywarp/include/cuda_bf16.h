// bfloat16 and its pair: the upper half of a float.
#pragma once

// Libraries test these macros to learn that the types are present.
#define __CUDA_BF16_H__
#define __CUDA_BF16_TYPES_EXIST__

#include "vector_functions.h"
#include "cuda_fp16.h"

typedef struct __align__(2) { unsigned short x; } __nv_bfloat16_raw;
typedef struct __align__(4) { unsigned short x, y; } __nv_bfloat162_raw;

#ifdef __cplusplus
extern "C++" {

#include "anywarp/narrow/formats.h"

#define __ONE __nv_bfloat16
#define __TWO __nv_bfloat162
#define __ONE_RAW __nv_bfloat16_raw
#define __TWO_RAW __nv_bfloat162_raw
#define __NAME(before, after) __##before##bfloat16##after
#define __FORMAT __anywarp::narrow::Bfloat16

#ifdef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define __HAS_CONVERSIONS 0
#else
#define __HAS_CONVERSIONS 1
#endif

#ifdef __CUDA_NO_BFLOAT16_OPERATORS__
#define __HAS_OPERATORS 0
#else
#define __HAS_OPERATORS 1
#endif

#ifdef __CUDA_NO_BFLOAT162_OPERATORS__
#define __HAS_PAIR_OPERATORS 0
#else
#define __HAS_PAIR_OPERATORS 1
#endif

#include "anywarp/narrow/library.h"

__ANYWARP_HOST_DEVICE __nv_bfloat162 make_bfloat162(__nv_bfloat16 x, __nv_bfloat16 y) {
  return {x, y};
}
__ANYWARP_HOST_DEVICE __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 a) { return {a, a}; }

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)

}  // extern "C++"
#endif
