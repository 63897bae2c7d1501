// All of HIP's runtime and kernel language. Every HIP source file includes this implicitly.
#pragma once

#include "hip_runtime_api.h"
#include "hip_vector_types.h"

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_SYMBOL(symbol) symbol

#ifdef __HIP__
// Programs written for hipcc count on getting these unasked.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "../anywarp/hip/amdgcn_arithmetic.h"
#include "../anywarp/hip/amdgcn_lanes.h"
#include "../anywarp/hip/amdgcn_matrix.h"
#include "../anywarp/hip/amdgcn_threads.h"
#include "../anywarp/hip/device.h"

// The first argument is expanded on the way, so that HIP_KERNEL_NAME may hold commas.
#define hipLaunchKernelGGL(kernel, ...) __ANYWARP_LAUNCH((kernel), __VA_ARGS__)
#define __ANYWARP_LAUNCH(kernel, grid, block, sharedBytes, stream, ...) \
  do {                                                                  \
    kernel<<<(grid), (block), (sharedBytes), (stream)>>>(__VA_ARGS__);  \
  } while (0)

#define HIP_DYNAMIC_SHARED(Type, name) extern __shared__ Type name[];
#define HIP_DYNAMIC_SHARED_ATTRIBUTE
#endif
