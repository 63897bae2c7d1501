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

#define HIPBLAS_STATUS_SUCCESS CUBLAS_STATUS_SUCCESS
#define HIPBLAS_STATUS_NOT_INITIALIZED CUBLAS_STATUS_NOT_INITIALIZED
#define HIPBLAS_STATUS_ALLOC_FAILED CUBLAS_STATUS_ALLOC_FAILED
#define HIPBLAS_STATUS_INVALID_VALUE CUBLAS_STATUS_INVALID_VALUE
#define HIPBLAS_STATUS_ARCH_MISMATCH CUBLAS_STATUS_ARCH_MISMATCH
#define HIPBLAS_STATUS_MAPPING_ERROR CUBLAS_STATUS_MAPPING_ERROR
#define HIPBLAS_STATUS_EXECUTION_FAILED CUBLAS_STATUS_EXECUTION_FAILED
#define HIPBLAS_STATUS_INTERNAL_ERROR CUBLAS_STATUS_INTERNAL_ERROR
#define HIPBLAS_STATUS_NOT_SUPPORTED CUBLAS_STATUS_NOT_SUPPORTED
#define HIPBLAS_OP_N CUBLAS_OP_N
#define HIPBLAS_OP_T CUBLAS_OP_T
#define HIPBLAS_OP_C CUBLAS_OP_C
#define HIPBLAS_FILL_MODE_LOWER CUBLAS_FILL_MODE_LOWER
#define HIPBLAS_FILL_MODE_UPPER CUBLAS_FILL_MODE_UPPER
#define HIPBLAS_FILL_MODE_FULL CUBLAS_FILL_MODE_FULL
#define HIPBLAS_DIAG_NON_UNIT CUBLAS_DIAG_NON_UNIT
#define HIPBLAS_DIAG_UNIT CUBLAS_DIAG_UNIT
#define HIPBLAS_SIDE_LEFT CUBLAS_SIDE_LEFT
#define HIPBLAS_SIDE_RIGHT CUBLAS_SIDE_RIGHT
#define HIPBLAS_POINTER_MODE_HOST CUBLAS_POINTER_MODE_HOST
#define HIPBLAS_POINTER_MODE_DEVICE CUBLAS_POINTER_MODE_DEVICE
#define HIPBLAS_ATOMICS_NOT_ALLOWED CUBLAS_ATOMICS_NOT_ALLOWED
#define HIPBLAS_ATOMICS_ALLOWED CUBLAS_ATOMICS_ALLOWED
#define HIPBLAS_DEFAULT_MATH CUBLAS_DEFAULT_MATH
#define HIPBLAS_PEDANTIC_MATH CUBLAS_PEDANTIC_MATH
#define HIPBLAS_TENSOR_OP_MATH CUBLAS_TENSOR_OP_MATH
#define HIPBLAS_TF32_TENSOR_OP_MATH CUBLAS_TF32_TENSOR_OP_MATH
#define HIPBLAS_GEMM_DEFAULT CUBLAS_GEMM_DEFAULT
#define HIPBLAS_COMPUTE_16F CUBLAS_COMPUTE_16F
#define HIPBLAS_COMPUTE_16F_PEDANTIC CUBLAS_COMPUTE_16F_PEDANTIC
#define HIPBLAS_COMPUTE_32F CUBLAS_COMPUTE_32F
#define HIPBLAS_COMPUTE_32F_PEDANTIC CUBLAS_COMPUTE_32F_PEDANTIC
#define HIPBLAS_COMPUTE_32F_FAST_16F CUBLAS_COMPUTE_32F_FAST_16F
#define HIPBLAS_COMPUTE_32F_FAST_16BF CUBLAS_COMPUTE_32F_FAST_16BF
#define HIPBLAS_COMPUTE_32F_FAST_TF32 CUBLAS_COMPUTE_32F_FAST_TF32
#define HIPBLAS_COMPUTE_64F CUBLAS_COMPUTE_64F
#define HIPBLAS_COMPUTE_64F_PEDANTIC CUBLAS_COMPUTE_64F_PEDANTIC
#define HIPBLAS_COMPUTE_32I CUBLAS_COMPUTE_32I
#define HIPBLAS_COMPUTE_32I_PEDANTIC CUBLAS_COMPUTE_32I_PEDANTIC
#define HIPBLAS_R_16F CUDA_R_16F
#define HIPBLAS_R_32F CUDA_R_32F
#define HIPBLAS_R_64F CUDA_R_64F
#define HIPBLAS_C_32F CUDA_C_32F
#define HIPBLAS_C_64F CUDA_C_64F
#define HIPBLAS_R_8I CUDA_R_8I
#define HIPBLAS_R_32I CUDA_R_32I
#define HIPBLAS_R_16B CUDA_R_16BF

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
