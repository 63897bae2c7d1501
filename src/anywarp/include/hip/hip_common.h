// Every HIP header starts here: the platform, and what the device can do.
#pragma once

#if defined(__CUDA__) && !defined(__HIP__)
#error this file includes a HIP header but is being read as CUDA: compile it with -x hip
#endif

#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__ 1
#endif

#include "../anywarp/prelude.h"
#include "hip_version.h"

#ifdef __HIP__
#define __AMDGCN_WAVEFRONT_SIZE__ __ANYWARP_WARP_SIZE__
#define __AMDGCN_WAVEFRONT_SIZE __ANYWARP_WARP_SIZE__
#endif

#ifdef __HIP_DEVICE_COMPILE__
#define __ANYWARP_HIP_HAS 1
#else
#define __ANYWARP_HIP_HAS 0
#endif

#define __HIP_ARCH_HAS_GLOBAL_INT32_ATOMICS__ __ANYWARP_HIP_HAS
#define __HIP_ARCH_HAS_GLOBAL_INT64_ATOMICS__ __ANYWARP_HIP_HAS
#define __HIP_ARCH_HAS_GLOBAL_FLOAT_ATOMIC_EXCH__ __ANYWARP_HIP_HAS
#define __HIP_ARCH_HAS_SHARED_INT32_ATOMICS__ __ANYWARP_HIP_HAS
#define __HIP_ARCH_HAS_SHARED_INT64_ATOMICS__ __ANYWARP_HIP_HAS
#define __HIP_ARCH_HAS_SHARED_FLOAT_ATOMIC_EXCH__ __ANYWARP_HIP_HAS
#define __HIP_ARCH_HAS_FLOAT_ATOMIC_ADD__ __ANYWARP_HIP_HAS
#define __HIP_ARCH_HAS_DOUBLES__ __ANYWARP_HIP_HAS
#define __HIP_ARCH_HAS_WARP_VOTE__ __ANYWARP_HIP_HAS
#define __HIP_ARCH_HAS_WARP_BALLOT__ __ANYWARP_HIP_HAS
#define __HIP_ARCH_HAS_WARP_SHUFFLE__ __ANYWARP_HIP_HAS
#define __HIP_ARCH_HAS_WARP_FUNNEL_SHIFT__ __ANYWARP_HIP_HAS
#define __HIP_ARCH_HAS_THREAD_FENCE_SYSTEM__ __ANYWARP_HIP_HAS
#define __HIP_ARCH_HAS_SYNC_THREAD_EXT__ __ANYWARP_HIP_HAS
#define __HIP_ARCH_HAS_SURFACE_FUNCS__ __ANYWARP_HIP_HAS
#define __HIP_ARCH_HAS_3DGRID__ __ANYWARP_HIP_HAS
#define __HIP_ARCH_HAS_DYNAMIC_PARALLEL__ 0
