// Part of level3.cpp.

#define ORDER (side == CUBLAS_SIDE_LEFT ? m : n)
#define TRSM \
  cublasHandle_t handle, cublasSideMode_t side, __CUBLAS_TRIANGLE, int m, int n, const Given *alpha
#define SYMM(name)                                                                             \
  ENTRY(__TYPED(name),                                                                         \
        (cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo, int m, int n,    \
         const Given* alpha, const Given* A, int lda, const Given* B, int ldb,                 \
         const Given* beta, Given* C, int ldc),                                                \
        symm<Number>(call, openblas::name<Number>, side, uplo, SCALAR(alpha),                  \
                     MATRIX(A, ORDER, ORDER, lda), MATRIX(B, m, n, ldb), SCALAR(beta),         \
                     MATRIX(C, m, n, ldc)))
#define SYRK(name, Factor)                                                                     \
  ENTRY(__TYPED(name),                                                                         \
        (cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, int n, int k,  \
         const Factor* alpha, const Given* A, int lda, const Factor* beta, Given* C, int ldc), \
        syrk<Number, Arithmetic<Factor>::Type>(call, uplo, trans, SCALAR(alpha),               \
                                               MATRIX(A, n, k, lda), SCALAR(beta),             \
                                               MATRIX(C, n, n, ldc)))

SYMM(symm)
SYRK(syrk, Given)
#if __IS_COMPLEX
SYMM(hemm)
SYRK(herk, __REAL)
#endif

ENTRY(__TYPED(trmm), (TRSM, const Given* A, int lda, const Given* B, int ldb, Given* C, int ldc),
      triangular<Number>(call, openblas::trmm<Number>, side, {uplo, trans, diag}, SCALAR(alpha),
                         MATRIX(A, ORDER, ORDER, lda), MATRIX(B, m, n, ldb), MATRIX(C, m, n, ldc)))
ENTRY(__TYPED(trsm), (TRSM, const Given* A, int lda, Given* B, int ldb),
      triangular<Number>(call, openblas::trsm<Number>, side, {uplo, trans, diag}, SCALAR(alpha),
                         MATRIX(A, ORDER, ORDER, lda), MATRIX(B, m, n, ldb), MATRIX(B, m, n, ldb)))
ENTRY(__TYPED(trsmBatched),
      (TRSM, const Given* const A[], int lda, Given* const B[], int ldb, int count),
      triangular<Number>(call, openblas::trsm<Number>, side, {uplo, trans, diag}, SCALAR(alpha),
                         LIST(A, ORDER, ORDER, lda), LIST(B, m, n, ldb), LIST(B, m, n, ldb), count))

ENTRY(__TYPED(geam),
      (cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n,
       const Given* alpha, const Given* A, int lda, const Given* beta, const Given* B, int ldb,
       Given* C, int ldc),
      geam<Number>(call, transa, transb, SCALAR(alpha), MATRIX(A, m, n, lda).transposed_if(transa),
                   SCALAR(beta), MATRIX(B, m, n, ldb).transposed_if(transb), MATRIX(C, m, n, ldc)))
ENTRY(__TYPED(dgmm),
      (cublasHandle_t handle, cublasSideMode_t side, int m, int n, const Given* A, int lda,
       const Given* x, int incx, Given* C, int ldc),
      dgmm<Number>(call, side, MATRIX(A, m, n, lda), VECTOR(x, ORDER, incx), MATRIX(C, m, n, ldc)))
