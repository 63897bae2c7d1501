// float4 and its kin. Unlike CUDA's they have constructors and operators.
#pragma once

#include "hip_common.h"

#include "../vector_functions.h"

#ifdef __cplusplus
#include "../anywarp/hip/vector_operators.h"
#endif
