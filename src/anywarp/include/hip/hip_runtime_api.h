// HIP's host API, for C, C++ and HIP. Nearly all of it is the CUDA runtime's under other names.
//
// The names are real declarations and not macros, since ports define CUDA's names as HIP's.
#pragma once

#include "hip_common.h"

#include <stdint.h>

#include "../cuda_runtime.h"
#include "library_types.h"

// Each builds on those before it.
#include "../anywarp/hip/types.h"
#include "../anywarp/hip/properties.h"
#include "../anywarp/hip/functions.h"

#ifdef __cplusplus
#include "../anywarp/hip/templates.h"
#endif

// Ports take this to mean that they are being built for NVIDIA.
#ifdef __HIP__
#undef CUDART_VERSION
#endif
