// make_float4 and its kin.
#pragma once

#include "vector_types.h"

#define __ANYWARP_MAKE(type, parameters, ...)         \
  __ANYWARP_HOST_DEVICE type make_##type parameters { \
    type made = {__VA_ARGS__};                        \
    return made;                                      \
  }

#define __ANYWARP_MAKERS(name, T)                   \
  __ANYWARP_MAKE(name##1, (T x), x)                 \
  __ANYWARP_MAKE(name##2, (T x, T y), x, y)         \
  __ANYWARP_MAKE(name##3, (T x, T y, T z), x, y, z) \
  __ANYWARP_MAKE(name##4, (T x, T y, T z, T w), x, y, z, w)

#define __ANYWARP_WIDE_MAKERS(name, T)                          \
  __ANYWARP_MAKERS(name, T)                                     \
  __ANYWARP_MAKE(name##4_16a, (T x, T y, T z, T w), x, y, z, w) \
  __ANYWARP_MAKE(name##4_32a, (T x, T y, T z, T w), x, y, z, w)

__ANYWARP_MAKERS(char, signed char)
__ANYWARP_MAKERS(uchar, unsigned char)
__ANYWARP_MAKERS(short, short)
__ANYWARP_MAKERS(ushort, unsigned short)
__ANYWARP_MAKERS(int, int)
__ANYWARP_MAKERS(uint, unsigned int)
__ANYWARP_MAKERS(float, float)
__ANYWARP_WIDE_MAKERS(long, long)
__ANYWARP_WIDE_MAKERS(ulong, unsigned long)
__ANYWARP_WIDE_MAKERS(longlong, long long)
__ANYWARP_WIDE_MAKERS(ulonglong, unsigned long long)
__ANYWARP_WIDE_MAKERS(double, double)

#undef __ANYWARP_MAKE
#undef __ANYWARP_MAKERS
#undef __ANYWARP_WIDE_MAKERS
