// Every header of CUB starts here, and Thrust's device algorithms are built on CUB.
#pragma once
#pragma GCC system_header

#if defined(__CUDA__) && __ANYWARP_WARP_SIZE__ != 32
#error CUB and Thrust assume a warp size of 32: build with --warp-size 32 (or -DSCALE_WARP_SIZE=32)
#endif

#include_next <cub/config.cuh>
