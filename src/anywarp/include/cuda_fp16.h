// half and half2: IEEE 754's 16-bit floating point.
#pragma once

// Libraries test these macros to learn that the types are present.
#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__

#include "vector_functions.h"

typedef struct __align__(2) { unsigned short x; } __half_raw;
typedef struct __align__(4) { unsigned short x, y; } __half2_raw;

#ifdef __cplusplus
extern "C++" {

#include "anywarp/narrow/formats.h"

#define __ONE __half
#define __TWO __half2
#define __ONE_RAW __half_raw
#define __TWO_RAW __half2_raw
#define __NAME(before, after) __##before##half##after
#define __FORMAT __anywarp::narrow::Half

#ifdef __CUDA_NO_HALF_CONVERSIONS__
#define __HAS_CONVERSIONS 0
#else
#define __HAS_CONVERSIONS 1
#endif

#ifdef __CUDA_NO_HALF_OPERATORS__
#define __HAS_OPERATORS 0
#else
#define __HAS_OPERATORS 1
#endif

#ifdef __CUDA_NO_HALF2_OPERATORS__
#define __HAS_PAIR_OPERATORS 0
#else
#define __HAS_PAIR_OPERATORS 1
#endif

#include "anywarp/narrow/library.h"

__ANYWARP_HOST_DEVICE __half2 make_half2(__half x, __half y) { return {x, y}; }
__ANYWARP_HOST_DEVICE __half2 __half2half2(__half a) { return {a, a}; }

typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;

#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)

}  // extern "C++"
#endif
