// The functions that cuBLAS has for each type. Part of functions.h.

#define __T __SCALAR
#define __ONE_VECTOR cublasHandle_t handle, int n, const __T *x, int incx
#define __TWO_VECTORS __ONE_VECTOR, const __T *y, int incy
#define __RANK_ONE                                                                             \
  int n, const __T *alpha, const __T *x, int incx, const __T *y, int incy, __T *A, int lda
#define __SYMV                                                                                 \
  cublasHandle_t handle, cublasFillMode_t uplo, int n, const __T *alpha, const __T *A, int lda, \
      const __T *x, int incx, const __T *beta, __T *y, int incy
#define __SYMM                                                                              \
  cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo, int m, int n,        \
      const __T *alpha, const __T *A, int lda, const __T *B, int ldb, const __T *beta, __T *C, \
      int ldc
#define __RANK_K cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, int n, int k

__HAS(__INDEX(amax), __ONE_VECTOR, int* result)
__HAS(__INDEX(amin), __ONE_VECTOR, int* result)
__HAS(__MAGNITUDE(asum), __ONE_VECTOR, __REAL* result)
__HAS(__MAGNITUDE(nrm2), __ONE_VECTOR, __REAL* result)
__HAS(__TYPED(copy), __ONE_VECTOR, __T* y, int incy)
__HAS(__TYPED(swap), cublasHandle_t handle, int n, __T* x, int incx, __T* y, int incy)
__HAS(__TYPED(scal), cublasHandle_t handle, int n, const __T* alpha, __T* x, int incx)
__HAS(__TYPED(axpy), cublasHandle_t handle, int n, const __T* alpha, const __T* x, int incx,
      __T* y, int incy)
__HAS(__BY_REAL(rot), cublasHandle_t handle, int n, __T* x, int incx, __T* y, int incy,
      const __REAL* c, const __REAL* s)

__HAS(__TYPED(gemv), cublasHandle_t handle, cublasOperation_t trans, int m, int n,
      const __T* alpha, const __T* A, int lda, const __T* x, int incx, const __T* beta, __T* y,
      int incy)
__HAS(__TYPED(gemvBatched), cublasHandle_t handle, cublasOperation_t trans, int m, int n,
      const __T* alpha, const __T* const A[], int lda, const __T* const x[], int incx,
      const __T* beta, __T* const y[], int incy, int count)
__HAS(__TYPED(gemvStridedBatched), cublasHandle_t handle, cublasOperation_t trans, int m, int n,
      const __T* alpha, const __T* A, int lda, long long strideA, const __T* x, int incx,
      long long stridex, const __T* beta, __T* y, int incy, long long stridey, int count)
__HAS(__TYPED(trmv), cublasHandle_t handle, __CUBLAS_TRIANGLE, int n, const __T* A, int lda,
      __T* x, int incx)
__HAS(__TYPED(trsv), cublasHandle_t handle, __CUBLAS_TRIANGLE, int n, const __T* A, int lda,
      __T* x, int incx)

__HAS(__TYPED(gemm), __CUBLAS_GEMM(__T))
__HAS(__TYPED(gemmBatched), __CUBLAS_GEMM_BATCHED(__T))
__HAS(__TYPED(gemmStridedBatched), __CUBLAS_GEMM_STRIDED(__T))
__HAS(__TYPED(symm), __SYMM)
__HAS(__TYPED(syrk), __RANK_K, const __T* alpha, const __T* A, int lda, const __T* beta, __T* C,
      int ldc)
__HAS(__TYPED(trmm), cublasHandle_t handle, cublasSideMode_t side, __CUBLAS_TRIANGLE, int m, int n,
      const __T* alpha, const __T* A, int lda, const __T* B, int ldb, __T* C, int ldc)
__HAS(__TYPED(trsm), cublasHandle_t handle, cublasSideMode_t side, __CUBLAS_TRIANGLE, int m, int n,
      const __T* alpha, const __T* A, int lda, __T* B, int ldb)
__HAS(__TYPED(trsmBatched), cublasHandle_t handle, cublasSideMode_t side, __CUBLAS_TRIANGLE, int m,
      int n, const __T* alpha, const __T* const A[], int lda, __T* const B[], int ldb, int count)
__HAS(__TYPED(geam), cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
      int m, int n, const __T* alpha, const __T* A, int lda, const __T* beta, const __T* B,
      int ldb, __T* C, int ldc)
__HAS(__TYPED(dgmm), cublasHandle_t handle, cublasSideMode_t side, int m, int n, const __T* A,
      int lda, const __T* x, int incx, __T* C, int ldc)

#if __IS_COMPLEX
__HAS(__BY_REAL(scal), cublasHandle_t handle, int n, const __REAL* alpha, __T* x, int incx)
__HAS(__TYPED(dotu), __TWO_VECTORS, __T* result)
__HAS(__TYPED(dotc), __TWO_VECTORS, __T* result)
__HAS(__TYPED(geru), cublasHandle_t handle, int m, __RANK_ONE)
__HAS(__TYPED(gerc), cublasHandle_t handle, int m, __RANK_ONE)
__HAS(__TYPED(hemv), __SYMV)
__HAS(__TYPED(her), cublasHandle_t handle, cublasFillMode_t uplo, int n, const __REAL* alpha,
      const __T* x, int incx, __T* A, int lda)
__HAS(__TYPED(hemm), __SYMM)
__HAS(__TYPED(herk), __RANK_K, const __REAL* alpha, const __T* A, int lda, const __REAL* beta,
      __T* C, int ldc)
__LACKS(__TYPED(rot)) __LACKS(__TYPED(symv)) __LACKS(__TYPED(syr)) __LACKS(__TYPED(her2))
__LACKS(__TYPED(hbmv)) __LACKS(__TYPED(hpmv)) __LACKS(__TYPED(hpr)) __LACKS(__TYPED(hpr2))
__LACKS(__TYPED(her2k)) __LACKS(__TYPED(herkx)) __LACKS(__TYPED(gemm3m))
#else
__HAS(__TYPED(dot), __TWO_VECTORS, __T* result)
__HAS(__TYPED(ger), cublasHandle_t handle, int m, __RANK_ONE)
__HAS(__TYPED(symv), __SYMV)
__HAS(__TYPED(syr), cublasHandle_t handle, cublasFillMode_t uplo, int n, const __T* alpha,
      const __T* x, int incx, __T* A, int lda)
__LACKS(__TYPED(rotm)) __LACKS(__TYPED(rotmg)) __LACKS(__TYPED(sbmv)) __LACKS(__TYPED(spmv))
__LACKS(__TYPED(spr)) __LACKS(__TYPED(spr2)) __LACKS(__TYPED(gemmGroupedBatched))
#endif

__LACKS(__TYPED(rotg)) __LACKS(__TYPED(gbmv)) __LACKS(__TYPED(syr2)) __LACKS(__TYPED(tbmv))
__LACKS(__TYPED(tbsv)) __LACKS(__TYPED(tpmv)) __LACKS(__TYPED(tpsv)) __LACKS(__TYPED(syr2k))
__LACKS(__TYPED(syrkx)) __LACKS(__TYPED(tpttr)) __LACKS(__TYPED(trttp))
__LACKS(__TYPED(getrfBatched)) __LACKS(__TYPED(getrsBatched)) __LACKS(__TYPED(getriBatched))
__LACKS(__TYPED(matinvBatched)) __LACKS(__TYPED(geqrfBatched)) __LACKS(__TYPED(gelsBatched))

#undef __T
#undef __ONE_VECTOR
#undef __TWO_VECTORS
#undef __RANK_ONE
#undef __SYMV
#undef __SYMM
#undef __RANK_K
