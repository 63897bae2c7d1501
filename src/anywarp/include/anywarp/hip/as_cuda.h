// The macros of CUDA that HIP lacks, for NVIDIA's libraries. It may be included again.

#ifndef __CUDACC__
#define __CUDACC__
#endif
#ifndef CUDART_VERSION
#define CUDART_VERSION 13000
#endif
#ifndef __CUDA_ARCH_LIST__
#define __CUDA_ARCH_LIST__ 800
#endif
#if defined(__HIP_DEVICE_COMPILE__) && !defined(__CUDA_ARCH__)
#define __CUDA_ARCH__ 800
#endif
