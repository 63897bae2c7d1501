// The built-in variables. Nothing defines them: the compiler replaces their loads.
#pragma once

#include "vector_types.h"

#ifdef __CUDA__
extern const __device__ uint3 threadIdx, blockIdx;
extern const __device__ dim3 blockDim, gridDim;
#if defined(__HIP__) && (defined(__ANYWARP_CONSTANT_WARP_SIZE__) || !defined(__ANYWARP_DEVICE_PASS))
constexpr int warpSize = __ANYWARP_WARP_SIZE__;  // as before HIP 7
#else
extern const __device__ int warpSize;
#endif
#endif
