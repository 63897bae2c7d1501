// The built-in variables. Nothing defines them: the compiler replaces their loads.
#pragma once

#include "vector_types.h"

#ifdef __CUDA__
extern const __device__ uint3 threadIdx, blockIdx;
extern const __device__ dim3 blockDim, gridDim;
extern const __device__ int warpSize;
#endif
