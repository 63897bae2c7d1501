// All of CCCL learns here which compiler reads it. That is clang, under anywarp-nvcc too.
#pragma once

#if defined(__CUDA__) && __ANYWARP_WARP_SIZE__ != 32
#pragma GCC warning \
    "libcu++ assumes a warp size of 32: build with --warp-size 32 (or -DSCALE_WARP_SIZE=32)"
#endif

#pragma push_macro("__NVCC__")
#undef __NVCC__
#include_next <cuda/std/__cccl/compiler.h>
#pragma pop_macro("__NVCC__")
