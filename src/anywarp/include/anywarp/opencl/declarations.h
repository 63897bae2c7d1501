// What OpenCL C source sees beyond the built-ins that clang declares. The other headers here are
// C++, and define them all: `anywarp/frontend/opencl/builtins.py` says how.
#pragma once

#define __ANYWARP_BUILTIN __attribute__((overloadable, convergent))

#define __ANYWARP_SHUFFLES(T)                                                        \
  __ANYWARP_BUILTIN T intel_sub_group_shuffle(T value, uint lane);                   \
  __ANYWARP_BUILTIN T intel_sub_group_shuffle_down(T current, T next, uint delta);   \
  __ANYWARP_BUILTIN T intel_sub_group_shuffle_up(T previous, T current, uint delta); \
  __ANYWARP_BUILTIN T intel_sub_group_shuffle_xor(T value, uint bits);
#define __ANYWARP_VECTOR_SHUFFLES(T)                                      \
  __ANYWARP_SHUFFLES(T) __ANYWARP_SHUFFLES(T##2) __ANYWARP_SHUFFLES(T##3) \
  __ANYWARP_SHUFFLES(T##4) __ANYWARP_SHUFFLES(T##8) __ANYWARP_SHUFFLES(T##16)

#define __ANYWARP_BLOCK(T, suffix, n)                                                  \
  __ANYWARP_BUILTIN T##n intel_sub_group_block_read##suffix##n(const global T* start); \
  __ANYWARP_BUILTIN void intel_sub_group_block_write##suffix##n(global T* start, T##n data);
#define __ANYWARP_BLOCKS(T, suffix)                          \
  __ANYWARP_BLOCK(T, suffix, ) __ANYWARP_BLOCK(T, suffix, 2) \
  __ANYWARP_BLOCK(T, suffix, 4) __ANYWARP_BLOCK(T, suffix, 8)

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__ANYWARP_VECTOR_SHUFFLES(uchar) __ANYWARP_VECTOR_SHUFFLES(char)
__ANYWARP_VECTOR_SHUFFLES(ushort) __ANYWARP_VECTOR_SHUFFLES(short)
__ANYWARP_VECTOR_SHUFFLES(uint) __ANYWARP_VECTOR_SHUFFLES(int) __ANYWARP_VECTOR_SHUFFLES(float)
__ANYWARP_SHUFFLES(ulong) __ANYWARP_SHUFFLES(long)
__ANYWARP_SHUFFLES(half) __ANYWARP_SHUFFLES(double)

__ANYWARP_BLOCKS(uint, ) __ANYWARP_BLOCKS(uint, _ui) __ANYWARP_BLOCKS(ushort, _us)
__ANYWARP_BLOCKS(uchar, _uc) __ANYWARP_BLOCKS(ulong, _ul)

#undef __ANYWARP_BUILTIN
#undef __ANYWARP_SHUFFLES
#undef __ANYWARP_VECTOR_SHUFFLES
#undef __ANYWARP_BLOCK
#undef __ANYWARP_BLOCKS
