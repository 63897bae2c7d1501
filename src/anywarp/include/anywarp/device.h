// All that CUDA source sees without including anything.
#pragma once

#include "prelude.h"

#include "../device_launch_parameters.h"
#include "../vector_functions.h"
#include "atomics.h"
#include "cache_hints.h"
#include "complex_builtins.h"
#include "integer.h"
#include "libc.h"
#include "math/extensions.h"
#include "math/intrinsics.h"
#include "ordered_atomics.h"
#include "spaces.h"
#include "textures/fetches.h"
#include "warp.h"

// HIP lacks these, so its ports bring their own.
#ifndef __HIP__
#include "packed.h"
#endif

#if defined(__CUDACC_RDC__) && defined(__ANYWARP_DEVICE_PASS)
// Here clang takes `<<<...>>>` in any lambda for a launch from the device, which needs these.
// Nothing defines them, so a kernel that does reach one is refused.
#include "../driver_types.h"
extern "C" {
__device__ void* cudaGetParameterBuffer(size_t alignment, size_t bytes);
__device__ cudaError_t cudaLaunchDevice(void* kernel, void* parameters, dim3 grid, dim3 block,
                                        unsigned sharedBytes = 0, cudaStream_t stream = 0);
}
#endif
