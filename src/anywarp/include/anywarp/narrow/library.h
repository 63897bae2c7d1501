// All that CUDA offers for one 16-bit floating-point type. half and bfloat16 have the same API
// under different names, so this file is included once for each, with these macros set:
//
//   __ONE, __TWO            the type, and its pair
//   __ONE_RAW, __TWO_RAW    their plain C forms
//   __NAME(before, after)   a function's name with the type's name in the middle
//   __FORMAT                its format, from formats.h
//   __HAS_CONVERSIONS, __HAS_OPERATORS, __HAS_PAIR_OPERATORS
//                           0 where the program has switched these off
//
// They are overloads and not templates, because callers rely on implicit conversions.

#ifdef __CUDA__
#pragma STDC FP_CONTRACT OFF
#endif

// ROCm gives some names another meaning, and more of those of half than of bfloat16.
#ifdef __HIP_PLATFORM_AMD__
#define __IS_ROCM true
#else
#define __IS_ROCM false
#endif
#define __IS_ROCM_HALF (__IS_ROCM && __FORMAT::one == __anywarp::narrow::Half::one)

// Each builds on those before it.
#include "types.h"
#include "conversions.h"
#include "arithmetic.h"
#include "comparisons.h"

#ifdef __CUDA__
#include "device_only.h"
#pragma STDC FP_CONTRACT DEFAULT
#endif

#undef __IS_ROCM
#undef __IS_ROCM_HALF
#undef __ONE
#undef __TWO
#undef __ONE_RAW
#undef __TWO_RAW
#undef __NAME
#undef __FORMAT
#undef __HAS_CONVERSIONS
#undef __HAS_OPERATORS
#undef __HAS_PAIR_OPERATORS
