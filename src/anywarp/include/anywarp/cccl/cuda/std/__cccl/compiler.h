// All of CCCL learns here which compiler reads it. That is clang, under anywarp-nvcc too.
#pragma once
#pragma GCC system_header

// Under HIP it stands in for rocThrust, and from here on the file looks like CUDA too.
#ifdef __HIP__
#include <anywarp/hip/as_cuda.h>
#endif

// It expects clang to have included this, for CUDA_VERSION.
#include <cuda.h>

// There is no profiler to read the ranges, and they take long to compile.
#ifndef CCCL_DISABLE_NVTX
#define CCCL_DISABLE_NVTX
#endif

#pragma push_macro("__NVCC__")
#undef __NVCC__
#include_next <cuda/std/__cccl/compiler.h>
#pragma pop_macro("__NVCC__")
