// hipBLAS: other names for cuBLAS's types, constants and functions.
#pragma once

#include "../cublas_v2.h"
#include "../hip/hip_runtime_api.h"
#include "../hip/library_types.h"

#define hipblasVersionMajor 2
#define hipblasVersionMinor 4
#define hipblasVersionPatch 0

typedef cublasHandle_t hipblasHandle_t;
typedef cublasStatus_t hipblasStatus_t;
typedef cublasOperation_t hipblasOperation_t;
typedef cublasFillMode_t hipblasFillMode_t;
typedef cublasDiagType_t hipblasDiagType_t;
typedef cublasSideMode_t hipblasSideMode_t;
typedef cublasPointerMode_t hipblasPointerMode_t;
typedef cublasAtomicsMode_t hipblasAtomicsMode_t;
typedef cublasMath_t hipblasMath_t;
typedef cublasComputeType_t hipblasComputeType_t;
typedef cublasGemmAlgo_t hipblasGemmAlgo_t;
typedef cudaDataType hipblasDatatype_t;
typedef cuComplex hipblasComplex;
typedef cuDoubleComplex hipblasDoubleComplex;
typedef uint16_t hipblasHalf;
typedef struct { uint16_t data; } hipblasBfloat16;

// These are not macros, since ports define cuBLAS's names as hipBLAS's.
#ifdef __cplusplus
#define __CONSTANT(name, value) constexpr auto name = value;
#else
#define __CONSTANT(name, value) enum { name = value };
#endif
#define __SAME(name) __CONSTANT(HIPBLAS_##name, CUBLAS_##name)

__SAME(STATUS_SUCCESS)
__SAME(STATUS_NOT_INITIALIZED)
__SAME(STATUS_ALLOC_FAILED)
__SAME(STATUS_INVALID_VALUE)
__SAME(STATUS_ARCH_MISMATCH)
__SAME(STATUS_MAPPING_ERROR)
__SAME(STATUS_EXECUTION_FAILED)
__SAME(STATUS_INTERNAL_ERROR)
__SAME(STATUS_NOT_SUPPORTED)
__SAME(OP_N)
__SAME(OP_T)
__SAME(OP_C)
__SAME(FILL_MODE_LOWER)
__SAME(FILL_MODE_UPPER)
__SAME(FILL_MODE_FULL)
__SAME(DIAG_NON_UNIT)
__SAME(DIAG_UNIT)
__SAME(SIDE_LEFT)
__SAME(SIDE_RIGHT)
__SAME(POINTER_MODE_HOST)
__SAME(POINTER_MODE_DEVICE)
__SAME(ATOMICS_NOT_ALLOWED)
__SAME(ATOMICS_ALLOWED)
__SAME(DEFAULT_MATH)
__SAME(PEDANTIC_MATH)
__SAME(TENSOR_OP_MATH)
__SAME(TF32_TENSOR_OP_MATH)
__SAME(GEMM_DEFAULT)
__SAME(COMPUTE_16F)
__SAME(COMPUTE_16F_PEDANTIC)
__SAME(COMPUTE_32F)
__SAME(COMPUTE_32F_PEDANTIC)
__SAME(COMPUTE_32F_FAST_16F)
__SAME(COMPUTE_32F_FAST_16BF)
__SAME(COMPUTE_32F_FAST_TF32)
__SAME(COMPUTE_64F)
__SAME(COMPUTE_64F_PEDANTIC)
__SAME(COMPUTE_32I)
__SAME(COMPUTE_32I_PEDANTIC)
__CONSTANT(HIPBLAS_R_16F, CUDA_R_16F)
__CONSTANT(HIPBLAS_R_32F, CUDA_R_32F)
__CONSTANT(HIPBLAS_R_64F, CUDA_R_64F)
__CONSTANT(HIPBLAS_C_32F, CUDA_C_32F)
__CONSTANT(HIPBLAS_C_64F, CUDA_C_64F)
__CONSTANT(HIPBLAS_R_8I, CUDA_R_8I)
__CONSTANT(HIPBLAS_R_32I, CUDA_R_32I)
__CONSTANT(HIPBLAS_R_16B, CUDA_R_16BF)

#undef __CONSTANT
#undef __SAME

// These are never returned.
#define HIPBLAS_STATUS_HANDLE_IS_NULLPTR ((hipblasStatus_t)17)
#define HIPBLAS_STATUS_INVALID_ENUM ((hipblasStatus_t)18)
#define HIPBLAS_STATUS_UNKNOWN ((hipblasStatus_t)19)

#ifdef __cplusplus
extern "C" {
#endif

const char* hipblasStatusToString(hipblasStatus_t status);

#define __CUBLAS_HAS(name, parameters) \
  hipblasStatus_t hipblas##name parameters __asm__("cublas" #name);
#define __CUBLAS_LACKS(name, First) __CUBLAS_HAS(name, (First, ...))
#define __CUBLAS_HALF hipblasHalf
#include "../anywarp/blas/functions.h"

#ifdef __cplusplus
}

extern "C++" {
__CUBLAS_OLDER_GEMM(hipblas)
}
#endif
