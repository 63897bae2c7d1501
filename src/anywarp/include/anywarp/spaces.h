// Which space a generic pointer points into, and its address in that space.
#pragma once

#include "base.h"

#define __ANYWARP_SPACE(Name, space, in_ptx)                                        \
  __ANYWARP_DEVICE unsigned __is##Name(const void* pointer) {                       \
    unsigned inside;                                                                \
    __asm__("{ .reg .pred p; isspacep." in_ptx " p, %1; selp.u32 %0, 1, 0, p; }"    \
            : "=r"(inside) : "l"(pointer));                                         \
    return inside;                                                                  \
  }                                                                                 \
  __ANYWARP_DEVICE __SIZE_TYPE__ __cvta_generic_to_##space(const void* pointer) {   \
    __SIZE_TYPE__ address;                                                          \
    __asm__("cvta.to." in_ptx ".u64 %0, %1;" : "=l"(address) : "l"(pointer));       \
    return address;                                                                 \
  }                                                                                 \
  __ANYWARP_DEVICE void* __cvta_##space##_to_generic(__SIZE_TYPE__ address) {       \
    void* pointer;                                                                  \
    __asm__("cvta." in_ptx ".u64 %0, %1;" : "=l"(pointer) : "l"(address));          \
    return pointer;                                                                 \
  }

__ANYWARP_SPACE(Global, global, "global")
__ANYWARP_SPACE(Shared, shared, "shared")
__ANYWARP_SPACE(Constant, constant, "const")
__ANYWARP_SPACE(Local, local, "local")

#undef __ANYWARP_SPACE

__device__ unsigned __isGridConstant(const void* pointer) __asm__("anywarp.is.grid.constant");

// Without clusters, a block is a cluster of one.
__ANYWARP_DEVICE unsigned __isCtaShared(const void* pointer) { return __isShared(pointer); }
__ANYWARP_DEVICE unsigned __isClusterShared(const void* pointer) { return __isShared(pointer); }

// nvcc's older name for a shared address, which CUTLASS declares for itself.
extern "C" __device__ inline unsigned __nvvm_get_smem_pointer(void* pointer) {
  return __cvta_generic_to_shared(pointer);
}
