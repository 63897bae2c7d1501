// Part of level2.cpp.

#define GEMV cublasHandle_t handle, cublasOperation_t trans, int m, int n, const Given *alpha
#define HEMV(name)                                                                            \
  ENTRY(__TYPED(name),                                                                        \
        (cublasHandle_t handle, cublasFillMode_t uplo, int n, const Given* alpha,             \
         const Given* A, int lda, const Given* x, int incx, const Given* beta, Given* y,      \
         int incy),                                                                           \
        hemv<Number>(call, uplo, SCALAR(alpha), MATRIX(A, n, n, lda), VECTOR(x, n, incx),     \
                     SCALAR(beta), VECTOR(y, n, incy)))
#define GER(name, routine)                                                                    \
  ENTRY(__TYPED(name),                                                                        \
        (cublasHandle_t handle, int m, int n, const Given* alpha, const Given* x, int incx,   \
         const Given* y, int incy, Given* A, int lda),                                        \
        ger<Number>(call, openblas::routine<Number>, SCALAR(alpha), VECTOR(x, m, incx),       \
                    VECTOR(y, n, incy), MATRIX(A, m, n, lda)))
#define HER(name)                                                                             \
  ENTRY(__TYPED(name),                                                                        \
        (cublasHandle_t handle, cublasFillMode_t uplo, int n, const __REAL* alpha,            \
         const Given* x, int incx, Given* A, int lda),                                        \
        her<Number>(call, uplo, SCALAR(alpha), VECTOR(x, n, incx), MATRIX(A, n, n, lda)))
#define TRIANGULAR(name)                                                                      \
  ENTRY(__TYPED(name),                                                                        \
        (cublasHandle_t handle, __CUBLAS_TRIANGLE, int n, const Given* A, int lda, Given* x,  \
         int incx),                                                                           \
        triangular<Number>(call, openblas::name<Number>, {uplo, trans, diag},                 \
                           MATRIX(A, n, n, lda), VECTOR(x, n, incx)))

ENTRY(__TYPED(gemv),
      (GEMV, const Given* A, int lda, const Given* x, int incx, const Given* beta, Given* y,
       int incy),
      gemv<Number>(call, trans, SCALAR(alpha), MATRIX(A, m, n, lda),
                   VECTOR(x, trans ? m : n, incx), SCALAR(beta), VECTOR(y, trans ? n : m, incy)))
ENTRY(__TYPED(gemvBatched),
      (GEMV, const Given* const A[], int lda, const Given* const x[], int incx, const Given* beta,
       Given* const y[], int incy, int count),
      gemv<Number>(call, trans, SCALAR(alpha), LIST(A, m, n, lda), LIST(x, 1, trans ? m : n, incx),
                   SCALAR(beta), LIST(y, 1, trans ? n : m, incy), count))
ENTRY(__TYPED(gemvStridedBatched),
      (GEMV, const Given* A, int lda, long long strideA, const Given* x, int incx,
       long long stridex, const Given* beta, Given* y, int incy, long long stridey, int count),
      gemv<Number>(call, trans, SCALAR(alpha), MATRIX(A, m, n, lda, strideA),
                   VECTOR(x, trans ? m : n, incx, stridex), SCALAR(beta),
                   VECTOR(y, trans ? n : m, incy, stridey), count))
TRIANGULAR(trmv)
TRIANGULAR(trsv)

#if __IS_COMPLEX
GER(geru, geru)
GER(gerc, gerc)
HEMV(hemv)
HER(her)
#else
GER(ger, geru)
HEMV(symv)
HER(syr)
#endif
