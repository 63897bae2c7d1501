// Every header of CUB starts here, and Thrust's device algorithms are built on CUB.
//
// This folder stands before CUB in a build with any warp size but 32. Most of CUB follows the size
// that is set here. Each of the other files puts right one header that does not, by macros around
// it. It first includes what that header includes, so that the macros reach no further.
#pragma once
#pragma GCC system_header

#define CUB_PTX_WARP_THREADS __ANYWARP_WARP_SIZE__
#define CUB_PTX_LOG_WARP_THREADS __builtin_ctz(__ANYWARP_WARP_SIZE__)
#define CUB_WARP_THREADS(unused) CUB_PTX_WARP_THREADS
#define CUB_LOG_WARP_THREADS(unused) CUB_PTX_LOG_WARP_THREADS

#include_next <cub/config.cuh>

#if CUB_VERSION / 100 != 3000
#error only CUB 3.0 is adapted to other warp sizes: take this off -I, or build with --warp-size 32
#endif
