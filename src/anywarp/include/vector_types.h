// CUDA's short vector types and dim3, for C, C++ and CUDA.
#pragma once

#include "anywarp/base.h"

#if defined(__cplusplus) && defined(__HIP_PLATFORM_AMD__)
#include "anywarp/hip/vector_members.h"
#else
#define __ANYWARP_VECTOR_MEMBERS(name, T, count)
#endif

#define __ANYWARP_VECTOR(name, T, count, alignment, ...) \
  typedef struct __align__(alignment) name {             \
    T __VA_ARGS__;                                       \
    __ANYWARP_VECTOR_MEMBERS(name, T, count)             \
  } name;

#ifdef __HIP_PLATFORM_AMD__
#define __ANYWARP_WIDEST 32
#else
#define __ANYWARP_WIDEST 16
#endif

// Pairs and quadruples are aligned to their size, up to that. Triples are packed.
#define __ANYWARP_VECTORS(name, T)                     \
  __ANYWARP_VECTOR(name##1, T, 1, sizeof(T), x)        \
  __ANYWARP_VECTOR(name##2, T, 2, 2 * sizeof(T), x, y) \
  __ANYWARP_VECTOR(name##3, T, 3, sizeof(T), x, y, z)  \
  __ANYWARP_VECTOR(name##4, T, 4, sizeof(T) < 8 ? 4 * sizeof(T) : __ANYWARP_WIDEST, x, y, z, w)

#define __ANYWARP_WIDE_VECTORS(name, T)               \
  __ANYWARP_VECTORS(name, T)                          \
  __ANYWARP_VECTOR(name##4_16a, T, 4, 16, x, y, z, w) \
  __ANYWARP_VECTOR(name##4_32a, T, 4, 32, x, y, z, w)

__ANYWARP_VECTORS(char, signed char)
__ANYWARP_VECTORS(uchar, unsigned char)
__ANYWARP_VECTORS(short, short)
__ANYWARP_VECTORS(ushort, unsigned short)
__ANYWARP_VECTORS(int, int)
__ANYWARP_VECTORS(uint, unsigned int)
__ANYWARP_VECTORS(float, float)
__ANYWARP_WIDE_VECTORS(long, long)
__ANYWARP_WIDE_VECTORS(ulong, unsigned long)
__ANYWARP_WIDE_VECTORS(longlong, long long)
__ANYWARP_WIDE_VECTORS(ulonglong, unsigned long long)
__ANYWARP_WIDE_VECTORS(double, double)

#undef __ANYWARP_WIDEST
#undef __ANYWARP_VECTOR
#undef __ANYWARP_VECTOR_MEMBERS
#undef __ANYWARP_VECTORS
#undef __ANYWARP_WIDE_VECTORS

typedef struct dim3 {
  unsigned int x, y, z;
#ifdef __cplusplus
  __host__ __device__ constexpr dim3(unsigned int width = 1, unsigned int height = 1,
                                     unsigned int depth = 1)
      : x(width), y(height), z(depth) {}
  __host__ __device__ constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
  __host__ __device__ constexpr operator uint3() const { return uint3{x, y, z}; }
#endif
} dim3;
