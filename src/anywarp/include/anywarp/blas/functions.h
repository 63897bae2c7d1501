// The list of cuBLAS's functions. Define these three first, which it takes back at its end:
//
//   __CUBLAS_HAS(name, parameters)   for a function that works
//   __CUBLAS_LACKS(name, First)      for one that fails when it is called, by its first parameter
//   __CUBLAS_HALF                    the type of a 16-bit float

#ifndef __CUBLAS_PRODUCT
// The runs of parameters that several functions have.
#define __CUBLAS_PRODUCT \
  cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k
#define __CUBLAS_GEMM(T)                                                                     \
  __CUBLAS_PRODUCT, const T *alpha, const T *A, int lda, const T *B, int ldb, const T *beta, \
      T *C, int ldc
#define __CUBLAS_GEMM_BATCHED(T)                                                      \
  __CUBLAS_PRODUCT, const T *alpha, const T *const A[], int lda, const T *const B[], \
      int ldb, const T *beta, T *const C[], int ldc, int count
#define __CUBLAS_GEMM_STRIDED(T)                                                                 \
  __CUBLAS_PRODUCT, const T *alpha, const T *A, int lda, long long strideA, const T *B, int ldb, \
      long long strideB, const T *beta, T *C, int ldc, long long strideC, int count
#define __CUBLAS_GEMM_MIXED(T)                                                                 \
  __CUBLAS_PRODUCT, const T *alpha, const void *A, cudaDataType Atype, int lda, const void *B, \
      cudaDataType Btype, int ldb, const T *beta, void *C, cudaDataType Ctype, int ldc
#define __CUBLAS_GEMM_EX __CUBLAS_GEMM_MIXED(void)
#define __CUBLAS_GEMM_BATCHED_EX                                                            \
  __CUBLAS_PRODUCT, const void *alpha, const void *const A[], cudaDataType Atype, int lda,  \
      const void *const B[], cudaDataType Btype, int ldb, const void *beta, void *const C[], \
      cudaDataType Ctype, int ldc, int count
#define __CUBLAS_GEMM_STRIDED_EX                                                          \
  __CUBLAS_PRODUCT, const void *alpha, const void *A, cudaDataType Atype, int lda,        \
      long long strideA, const void *B, cudaDataType Btype, int ldb, long long strideB,   \
      const void *beta, void *C, cudaDataType Ctype, int ldc, long long strideC, int count
#define __CUBLAS_TRIANGLE cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag
#define __CUBLAS_DOT_EX                                                                     \
  cublasHandle_t handle, int n, const void *x, cudaDataType xType, int incx, const void *y, \
      cudaDataType yType, int incy, void *result, cudaDataType resultType, cudaDataType execution
#define __CUBLAS_MOVE_VECTOR int n, int size, const void *x, int incx, void *y, int incy
#define __CUBLAS_MOVE_MATRIX \
  int rows, int columns, int size, const void *A, int lda, void *B, int ldb
#endif

// These expand the name first.
#define __HAS(name, ...) __CUBLAS_HAS(name, (__VA_ARGS__))
#define __LACKS(name) __LACKS_BOTH(name)
#define __LACKS_BOTH(name) \
  __CUBLAS_LACKS(name, cublasHandle_t) __CUBLAS_LACKS(name##_64, cublasHandle_t)

__HAS(Create, cublasHandle_t* handle)
__HAS(Destroy, cublasHandle_t handle)
__HAS(GetVersion, cublasHandle_t handle, int* version)
__HAS(GetProperty, libraryPropertyType property, int* value)
__HAS(SetStream, cublasHandle_t handle, cudaStream_t stream)
__HAS(GetStream, cublasHandle_t handle, cudaStream_t* stream)
__HAS(SetWorkspace, cublasHandle_t handle, void* workspace, size_t bytes)
__HAS(SetPointerMode, cublasHandle_t handle, cublasPointerMode_t mode)
__HAS(GetPointerMode, cublasHandle_t handle, cublasPointerMode_t* mode)
__HAS(SetMathMode, cublasHandle_t handle, cublasMath_t mode)
__HAS(GetMathMode, cublasHandle_t handle, cublasMath_t* mode)
__HAS(SetAtomicsMode, cublasHandle_t handle, cublasAtomicsMode_t mode)
__HAS(GetAtomicsMode, cublasHandle_t handle, cublasAtomicsMode_t* mode)
__HAS(SetSmCountTarget, cublasHandle_t handle, int count)
__HAS(GetSmCountTarget, cublasHandle_t handle, int* count)

__HAS(SetVector, __CUBLAS_MOVE_VECTOR)
__HAS(GetVector, __CUBLAS_MOVE_VECTOR)
__HAS(SetMatrix, __CUBLAS_MOVE_MATRIX)
__HAS(GetMatrix, __CUBLAS_MOVE_MATRIX)
__HAS(SetVectorAsync, __CUBLAS_MOVE_VECTOR, cudaStream_t stream)
__HAS(GetVectorAsync, __CUBLAS_MOVE_VECTOR, cudaStream_t stream)
__HAS(SetMatrixAsync, __CUBLAS_MOVE_MATRIX, cudaStream_t stream)
__HAS(GetMatrixAsync, __CUBLAS_MOVE_MATRIX, cudaStream_t stream)

__HAS(AxpyEx, cublasHandle_t handle, int n, const void* alpha, cudaDataType alphaType,
      const void* x, cudaDataType xType, int incx, void* y, cudaDataType yType, int incy,
      cudaDataType execution)
__HAS(ScalEx, cublasHandle_t handle, int n, const void* alpha, cudaDataType alphaType, void* x,
      cudaDataType xType, int incx, cudaDataType execution)
__HAS(Nrm2Ex, cublasHandle_t handle, int n, const void* x, cudaDataType xType, int incx,
      void* result, cudaDataType resultType, cudaDataType execution)
__HAS(DotEx, __CUBLAS_DOT_EX)
__HAS(DotcEx, __CUBLAS_DOT_EX)

__HAS(SgemmEx, __CUBLAS_GEMM_MIXED(float))
__HAS(GemmEx, __CUBLAS_GEMM_EX, cublasComputeType_t compute, cublasGemmAlgo_t algo)
__HAS(GemmBatchedEx, __CUBLAS_GEMM_BATCHED_EX, cublasComputeType_t compute, cublasGemmAlgo_t algo)
__HAS(GemmStridedBatchedEx, __CUBLAS_GEMM_STRIDED_EX, cublasComputeType_t compute,
      cublasGemmAlgo_t algo)
#ifdef __cplusplus
__HAS(Hgemm, __CUBLAS_GEMM(__CUBLAS_HALF))
__HAS(HgemmBatched, __CUBLAS_GEMM_BATCHED(__CUBLAS_HALF))
__HAS(HgemmStridedBatched, __CUBLAS_GEMM_STRIDED(__CUBLAS_HALF))
#endif

__LACKS(AsumEx) __LACKS(CopyEx) __LACKS(SwapEx) __LACKS(IamaxEx) __LACKS(IaminEx)
__LACKS(RotEx) __LACKS(RotgEx) __LACKS(RotmEx) __LACKS(RotmgEx) __LACKS(GemmGroupedBatchedEx)
__LACKS(CgemmEx) __LACKS(Cgemm3mEx) __LACKS(Cgemm3mBatched) __LACKS(Cgemm3mStridedBatched)
__LACKS(CsyrkEx) __LACKS(Csyrk3mEx) __LACKS(CherkEx) __LACKS(Cherk3mEx)
__LACKS(HSHgemvBatched) __LACKS(HSSgemvBatched) __LACKS(TSTgemvBatched) __LACKS(TSSgemvBatched)
__LACKS(HSHgemvStridedBatched) __LACKS(HSSgemvStridedBatched)
__LACKS(TSTgemvStridedBatched) __LACKS(TSSgemvStridedBatched)
__LACKS(Uint8gemmBias) __LACKS(SetEmulationStrategy) __LACKS(GetEmulationStrategy)
__CUBLAS_LACKS(LoggerConfigure, int)
__CUBLAS_LACKS(SetLoggerCallback, cublasLogCallback)
__CUBLAS_LACKS(GetLoggerCallback, cublasLogCallback*)

#define __CUBLAS_EACH "typed_functions.h"
#include "each_type.h"

#undef __HAS
#undef __LACKS
#undef __LACKS_BOTH
#undef __CUBLAS_HAS
#undef __CUBLAS_LACKS
#undef __CUBLAS_HALF
