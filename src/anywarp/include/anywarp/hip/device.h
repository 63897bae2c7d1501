// What HIP's kernel language has beyond CUDA's.
#pragma once

#include "../device.h"

#define hipThreadIdx_x (threadIdx.x)
#define hipThreadIdx_y (threadIdx.y)
#define hipThreadIdx_z (threadIdx.z)
#define hipBlockIdx_x (blockIdx.x)
#define hipBlockIdx_y (blockIdx.y)
#define hipBlockIdx_z (blockIdx.z)
#define hipBlockDim_x (blockDim.x)
#define hipBlockDim_y (blockDim.y)
#define hipBlockDim_z (blockDim.z)
#define hipGridDim_x (gridDim.x)
#define hipGridDim_y (gridDim.y)
#define hipGridDim_z (gridDim.z)

// Warps

#define __OWN __ANYWARP_YIELDING __device__

__OWN unsigned __lane_id() { return __anywarp::lane(); }
__OWN unsigned long long __lanemask_eq() { return 1ull << __anywarp::lane(); }
__OWN unsigned long long __lanemask_lt() { return __lanemask_eq() - 1; }
__OWN unsigned long long __lanemask_gt() { return -2 * __lanemask_eq() & __anywarp::whole_warp; }
__OWN unsigned long long __ballot64(int vote) { return __ballot(vote); }

template <class T> __ANYWARP_DEVICE unsigned long long __match_any(T value) {
  return __match_any_sync(__activemask(), value);
}
template <class T> __ANYWARP_DEVICE unsigned long long __match_all(T value, int* all) {
  return __match_all_sync(__activemask(), value, all);
}

// Bits

#define __FIELDS(T, bits)                                                       \
  __OWN T __bitextract_u##bits(T x, unsigned offset, unsigned length) {         \
    return x >> offset % bits & ((T)1 << length % bits) - 1;                    \
  }                                                                             \
  __OWN T __bitinsert_u##bits(T x, T field, unsigned offset, unsigned length) { \
    const T place = ((T)1 << length % bits) - 1 << offset % bits;               \
    return x & ~place | field << offset % bits & place;                         \
  }
__FIELDS(unsigned, 32)
__FIELDS(unsigned long long, 64)

__OWN unsigned __fns32(unsigned mask, unsigned base, int offset) {
  return __fns(mask, base, offset);
}
__OWN unsigned __fns64(unsigned long long mask, unsigned base, int offset) {
  return __anywarp::nth_set_bit(mask, base, offset);
}
__OWN unsigned __lastbit_u32_u64(unsigned long long x) { return __ffsll(x) - 1; }

// Atomics. AMD's "unsafe" ones are only those that need its coarse-grained memory.

#define __HIP_MEMORY_SCOPE_SINGLETHREAD 1
#define __HIP_MEMORY_SCOPE_WAVEFRONT 2
#define __HIP_MEMORY_SCOPE_WORKGROUP 3
#define __HIP_MEMORY_SCOPE_AGENT 4
#define __HIP_MEMORY_SCOPE_SYSTEM 5

#define __REAL(T, Name)                                                                    \
  __OWN T unsafeAtomic##Name(T* address, T value) { return atomic##Name(address, value); } \
  __OWN T safeAtomic##Name(T* address, T value) { return atomic##Name(address, value); }
__REAL(float, Add) __REAL(float, Min) __REAL(float, Max)
__REAL(double, Add) __REAL(double, Min) __REAL(double, Max)

__OWN void atomicAddNoRet(float* address, float value) { atomicAdd(address, value); }

// The rest

__OWN long long wall_clock64() { return clock64(); }
__OWN long long __clock64() { return clock64(); }
__OWN long long __clock() { return clock64(); }
__attribute__((noreturn)) __ANYWARP_DEVICE void abort() { __anywarp_trap(); }
namespace std { using ::abort; }

#undef __OWN
#undef __FIELDS
#undef __REAL
