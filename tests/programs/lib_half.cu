// half and half2, at the edges of the format and on random values.
#include <cuda_fp16.h>

using T = half;
using T2 = half2;
#define NAME(before, after) __##before##half##after
#define EDGES 0x0000, 0x8000, 0x3c00, 0xbc00, 0x0001, 0x83ff, 0x0400, 0x3800, 0x4100, 0x3555, 0x5bf8, \
              0x6800, 0x7800, 0x7bff, 0xfbff, 0x7c00, 0xfc00, 0x7e00
// A product that is only added is fused, unless it went through a float.
#define OWN_ROWS(X) X(bits(c * c + b)) X(bits(a - b * b)) X(bits(T(float(a) * float(a)) + c))

#include "lib_narrow_floats.h"
