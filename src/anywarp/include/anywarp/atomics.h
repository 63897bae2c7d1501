// Atomic functions and memory fences.
#pragma once

#include "../vector_types.h"

// Each function comes at three scopes.
#define __ANYWARP_SCOPES(T, name, parameters, ...)                                                \
  __ANYWARP_YIELDING __ANYWARP_SCOPE(block) __device__ T name##_block parameters { __VA_ARGS__; } \
  __ANYWARP_YIELDING __ANYWARP_SCOPE(device) __device__ T name parameters { __VA_ARGS__; }        \
  __ANYWARP_YIELDING __device__ T name##_system parameters { __VA_ARGS__; }

#define __ANYWARP_UPDATE(T, name, operation)       \
  __ANYWARP_SCOPES(T, name, (T* address, T value), \
                   return __atomic_fetch_##operation(address, value, __ATOMIC_RELAXED))

#define __ANYWARP_EXCHANGE(T)                                   \
  __ANYWARP_SCOPES(T, atomicExch, (T* address, T value), T old; \
                   __atomic_exchange(address, &value, &old, __ATOMIC_RELAXED); return old)

#define __ANYWARP_COMPARE_AND_SWAP(T)                                               \
  __ANYWARP_SCOPES(T, atomicCAS, (T* address, T expected, T value),                 \
                   __atomic_compare_exchange_n(address, &expected, value, false,    \
                                               __ATOMIC_RELAXED, __ATOMIC_RELAXED); \
                   return expected)

#define __ANYWARP_ORDER_AND_BITS(T)   \
  __ANYWARP_UPDATE(T, atomicMin, min) \
  __ANYWARP_UPDATE(T, atomicMax, max) \
  __ANYWARP_UPDATE(T, atomicAnd, and) \
  __ANYWARP_UPDATE(T, atomicOr, or)   \
  __ANYWARP_UPDATE(T, atomicXor, xor)

__ANYWARP_UPDATE(int, atomicAdd, add)
__ANYWARP_UPDATE(unsigned, atomicAdd, add)
__ANYWARP_UPDATE(unsigned long long, atomicAdd, add)
__ANYWARP_UPDATE(float, atomicAdd, add)
__ANYWARP_UPDATE(double, atomicAdd, add)
__ANYWARP_UPDATE(int, atomicSub, sub)
__ANYWARP_UPDATE(unsigned, atomicSub, sub)
__ANYWARP_UPDATE(unsigned, atomicInc, uinc)
__ANYWARP_UPDATE(unsigned, atomicDec, udec)
__ANYWARP_ORDER_AND_BITS(int)
__ANYWARP_ORDER_AND_BITS(unsigned)
__ANYWARP_ORDER_AND_BITS(long long)
__ANYWARP_ORDER_AND_BITS(unsigned long long)
__ANYWARP_EXCHANGE(int)
__ANYWARP_EXCHANGE(unsigned)
__ANYWARP_EXCHANGE(unsigned long long)
__ANYWARP_EXCHANGE(float)
__ANYWARP_COMPARE_AND_SWAP(unsigned short)
__ANYWARP_COMPARE_AND_SWAP(int)
__ANYWARP_COMPARE_AND_SWAP(unsigned)
__ANYWARP_COMPARE_AND_SWAP(unsigned long long)

#ifdef __HIP__
// HIP has each function for more types.
#define __ANYWARP_REAL(T)                                                         \
  __ANYWARP_UPDATE(T, atomicSub, sub)                                             \
  __ANYWARP_UPDATE(T, atomicMin, min)                                             \
  __ANYWARP_UPDATE(T, atomicMax, max)                                             \
  __ANYWARP_SCOPES(T, atomicCAS, (T* address, T expected, T value),               \
                   __atomic_compare_exchange(address, &expected, &value, false,   \
                                             __ATOMIC_RELAXED, __ATOMIC_RELAXED); \
                   return expected)
__ANYWARP_REAL(float)
__ANYWARP_REAL(double)
#undef __ANYWARP_REAL

__ANYWARP_EXCHANGE(double)
__ANYWARP_UPDATE(unsigned long long, atomicSub, sub)
__ANYWARP_UPDATE(unsigned long, atomicAdd, add)
__ANYWARP_UPDATE(unsigned long, atomicSub, sub)
__ANYWARP_ORDER_AND_BITS(unsigned long)
__ANYWARP_EXCHANGE(unsigned long)
__ANYWARP_COMPARE_AND_SWAP(unsigned long)
#endif

// Only each component is atomic.
#define __ANYWARP_PART(c) __atomic_fetch_add(&address->c, value.c, __ATOMIC_RELAXED)
__ANYWARP_SCOPES(float2, atomicAdd, (float2* address, float2 value),
                 return {__ANYWARP_PART(x), __ANYWARP_PART(y)})
__ANYWARP_SCOPES(float4, atomicAdd, (float4* address, float4 value),
                 return {__ANYWARP_PART(x), __ANYWARP_PART(y), __ANYWARP_PART(z), __ANYWARP_PART(w)})

#undef __ANYWARP_PART
#undef __ANYWARP_SCOPES
#undef __ANYWARP_UPDATE
#undef __ANYWARP_EXCHANGE
#undef __ANYWARP_COMPARE_AND_SWAP
#undef __ANYWARP_ORDER_AND_BITS

// On a CPU a block runs on one core, so its fence only has to restrain the compiler.
__ANYWARP_DEVICE void __threadfence_block() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
__ANYWARP_SCOPE(device) __ANYWARP_DEVICE void __threadfence() {
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}
__ANYWARP_DEVICE void __threadfence_system() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
