// The names that HIP's libraries give to the types of elements.
#pragma once

#include "../library_types.h"

typedef cudaDataType hipDataType;

#ifdef __cplusplus
#define __SAME(name) constexpr hipDataType HIP_##name = CUDA_##name;
#else
#define __SAME(name) enum { HIP_##name = CUDA_##name };
#endif
__SAME(R_8I) __SAME(C_8I) __SAME(R_8U) __SAME(C_8U) __SAME(R_16F) __SAME(C_16F) __SAME(R_16BF)
__SAME(C_16BF) __SAME(R_16I) __SAME(C_16I) __SAME(R_16U) __SAME(C_16U) __SAME(R_32F) __SAME(C_32F)
__SAME(R_32I) __SAME(C_32I) __SAME(R_32U) __SAME(C_32U) __SAME(R_64F) __SAME(C_64F) __SAME(R_64I)
__SAME(C_64I) __SAME(R_64U) __SAME(C_64U) __SAME(R_8F_E4M3) __SAME(R_8F_E5M2)
#undef __SAME
