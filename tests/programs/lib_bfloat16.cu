// bfloat16 and its pair, at the edges of the format and on random values.
#include <cuda_bf16.h>

using T = nv_bfloat16;
using T2 = nv_bfloat162;
#define NAME(before, after) __##before##bfloat16##after
#define EDGES 0x0000, 0x8000, 0x3f80, 0xbf80, 0x0001, 0x807f, 0x0080, 0x3f00, 0x4020, 0x3eab, 0x437f, \
              0x4f00, 0x5f00, 0x7f7f, 0xff7f, 0x7f80, 0xff80, 0x7fc0
#define OWN_ROWS(X) X(float(half(a))) X(bits(T(__ushort_as_half(n))))

#include "lib_narrow_floats.h"
