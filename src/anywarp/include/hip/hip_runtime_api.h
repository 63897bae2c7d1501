// HIP's host API, for C, C++ and HIP. Nearly all of it is the CUDA runtime's under other names.
//
// The names are real declarations and not macros, since ports define CUDA's names as HIP's.
#pragma once

#include "hip_common.h"

#include "../cuda_runtime.h"

#include "../anywarp/hip/c_api.h"

#ifdef __cplusplus
#include "../anywarp/hip/templates.h"
#endif

// The calls of a program with HIP code follow HIP's rules. The runtime is absent if it makes none.
#ifndef __HIP_DEVICE_COMPILE__
void __anywarp_announce(void) __asm__("__hipAnnounceProgram") __attribute__((weak));
__attribute__((constructor(101))) static void __anywarp_announce_hip(void) {
  if (__anywarp_announce) __anywarp_announce();
}
#endif

// Ports take this to mean that they are being built for NVIDIA.
#ifdef __HIP__
#undef CUDART_VERSION
#endif
