// cuBLAS's types and functions, for C, C++ and CUDA.
#pragma once

// Programs test this macro to learn that the types are present.
#define CUBLAS_API_H_

#include <stdint.h>

#include "cuComplex.h"
#include "cuda_bf16.h"
#include "cuda_fp16.h"
#include "driver_types.h"
#include "library_types.h"

#define CUBLAS_VER_MAJOR 13
#define CUBLAS_VER_MINOR 0
#define CUBLAS_VER_PATCH 0
#define CUBLAS_VER_BUILD 0
#define CUBLAS_VERSION (CUBLAS_VER_MAJOR * 10000 + CUBLAS_VER_MINOR * 100 + CUBLAS_VER_PATCH)

#define CUBLASAPI
#define CUBLASWINAPI

typedef struct cublasContext* cublasHandle_t;
typedef cudaDataType cublasDataType_t;
typedef void (*cublasLogCallback)(const char* message);

typedef enum {
  CUBLAS_STATUS_SUCCESS = 0,
  CUBLAS_STATUS_NOT_INITIALIZED = 1,
  CUBLAS_STATUS_ALLOC_FAILED = 3,
  CUBLAS_STATUS_INVALID_VALUE = 7,
  CUBLAS_STATUS_ARCH_MISMATCH = 8,
  CUBLAS_STATUS_MAPPING_ERROR = 11,
  CUBLAS_STATUS_EXECUTION_FAILED = 13,
  CUBLAS_STATUS_INTERNAL_ERROR = 14,
  CUBLAS_STATUS_NOT_SUPPORTED = 15,
  CUBLAS_STATUS_LICENSE_ERROR = 16,
} cublasStatus_t;

typedef enum {
  CUBLAS_OP_N,
  CUBLAS_OP_T,
  CUBLAS_OP_C,
  CUBLAS_OP_HERMITAN = CUBLAS_OP_C,
  CUBLAS_OP_CONJG,
} cublasOperation_t;

typedef enum {
  CUBLAS_FILL_MODE_LOWER,
  CUBLAS_FILL_MODE_UPPER,
  CUBLAS_FILL_MODE_FULL,
} cublasFillMode_t;

typedef enum { CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT } cublasDiagType_t;
typedef enum { CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT } cublasSideMode_t;
typedef enum { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE } cublasPointerMode_t;
typedef enum { CUBLAS_ATOMICS_NOT_ALLOWED, CUBLAS_ATOMICS_ALLOWED } cublasAtomicsMode_t;

typedef enum {
  CUBLAS_DEFAULT_MATH,
  CUBLAS_TENSOR_OP_MATH,
  CUBLAS_PEDANTIC_MATH,
  CUBLAS_TF32_TENSOR_OP_MATH,
  CUBLAS_FP32_EMULATED_BF16X9_MATH,
  CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16,
} cublasMath_t;

typedef enum {
  CUBLAS_COMPUTE_16F = 64,
  CUBLAS_COMPUTE_16F_PEDANTIC = 65,
  CUBLAS_COMPUTE_32F = 68,
  CUBLAS_COMPUTE_32F_PEDANTIC = 69,
  CUBLAS_COMPUTE_64F = 70,
  CUBLAS_COMPUTE_64F_PEDANTIC = 71,
  CUBLAS_COMPUTE_32I = 72,
  CUBLAS_COMPUTE_32I_PEDANTIC = 73,
  CUBLAS_COMPUTE_32F_FAST_16F = 74,
  CUBLAS_COMPUTE_32F_FAST_16BF = 75,
  CUBLAS_COMPUTE_32F_FAST_TF32 = 77,
  CUBLAS_COMPUTE_32F_EMULATED_16BFX9 = 78,
} cublasComputeType_t;

#define __ALGORITHM(n) CUBLAS_GEMM_ALGO##n = n, CUBLAS_GEMM_ALGO##n##_TENSOR_OP = 100 + n
typedef enum {
  CUBLAS_GEMM_DEFAULT = -1,
  CUBLAS_GEMM_DFALT = CUBLAS_GEMM_DEFAULT,
  CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99,
  CUBLAS_GEMM_DFALT_TENSOR_OP = CUBLAS_GEMM_DEFAULT_TENSOR_OP,
  __ALGORITHM(0), __ALGORITHM(1), __ALGORITHM(2), __ALGORITHM(3),
  __ALGORITHM(4), __ALGORITHM(5), __ALGORITHM(6), __ALGORITHM(7),
  __ALGORITHM(8), __ALGORITHM(9), __ALGORITHM(10), __ALGORITHM(11),
  __ALGORITHM(12), __ALGORITHM(13), __ALGORITHM(14), __ALGORITHM(15),
  CUBLAS_GEMM_ALGO16 = 16, CUBLAS_GEMM_ALGO17, CUBLAS_GEMM_ALGO18, CUBLAS_GEMM_ALGO19,
  CUBLAS_GEMM_ALGO20, CUBLAS_GEMM_ALGO21, CUBLAS_GEMM_ALGO22, CUBLAS_GEMM_ALGO23,
  CUBLAS_GEMM_AUTOTUNE = 999,
} cublasGemmAlgo_t;
#undef __ALGORITHM

#ifdef __cplusplus
extern "C" {
#endif

const char* cublasGetStatusName(cublasStatus_t status);
const char* cublasGetStatusString(cublasStatus_t status);
size_t cublasGetCudartVersion(void);

// A function also answers to its name with `_v2`. Those with 64-bit sizes are lacking.
#define __CUBLAS_HAS(name, parameters)                                 \
  cublasStatus_t cublas##name parameters;                              \
  cublasStatus_t cublas##name##_v2 parameters __asm__("cublas" #name); \
  __CUBLAS_LACKS(name##_64, cublasHandle_t)
#define __CUBLAS_LACKS(name, First) cublasStatus_t cublas##name(First, ...);
#define __CUBLAS_HALF __half
#include "anywarp/blas/functions.h"

#ifdef __cplusplus
}

extern "C++" {

// Before CUDA 11, the type of a computation was given as a type of elements.
__attribute__((unused)) static cublasComputeType_t __cublasComputeType(cudaDataType type) {
  switch (type) {
    case CUDA_R_16F: return CUBLAS_COMPUTE_16F;
    case CUDA_R_32F:
    case CUDA_C_32F: return CUBLAS_COMPUTE_32F;
    case CUDA_R_64F:
    case CUDA_C_64F: return CUBLAS_COMPUTE_64F;
    case CUDA_R_32I: return CUBLAS_COMPUTE_32I;
    default: return cublasComputeType_t(0);
  }
}

#define __CUBLAS_OLDER_GEMM(library)                                                              \
  static inline cublasStatus_t library##GemmEx(__CUBLAS_GEMM_EX, cudaDataType compute,            \
                                               cublasGemmAlgo_t algo) {                           \
    return cublasGemmEx(handle, transa, transb, m, n, k, alpha, A, Atype, lda, B, Btype, ldb,     \
                        beta, C, Ctype, ldc, __cublasComputeType(compute), algo);                 \
  }                                                                                               \
  static inline cublasStatus_t library##GemmBatchedEx(                                            \
      __CUBLAS_GEMM_BATCHED_EX, cudaDataType compute, cublasGemmAlgo_t algo) {                    \
    return cublasGemmBatchedEx(handle, transa, transb, m, n, k, alpha, A, Atype, lda, B, Btype,   \
                               ldb, beta, C, Ctype, ldc, count, __cublasComputeType(compute),     \
                               algo);                                                             \
  }                                                                                               \
  static inline cublasStatus_t library##GemmStridedBatchedEx(                                     \
      __CUBLAS_GEMM_STRIDED_EX, cudaDataType compute, cublasGemmAlgo_t algo) {                    \
    return cublasGemmStridedBatchedEx(handle, transa, transb, m, n, k, alpha, A, Atype, lda,      \
                                      strideA, B, Btype, ldb, strideB, beta, C, Ctype, ldc,       \
                                      strideC, count, __cublasComputeType(compute), algo);        \
  }
__CUBLAS_OLDER_GEMM(cublas)

}  // extern "C++"
#endif
