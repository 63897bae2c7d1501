// Routines on a matrix and vectors.
#include "entries.h"

namespace {

// y = alpha A x + beta y, where `product` is given the first three.
template <class T, class Product>
cublasStatus_t multiply(Call& call, const Scalar& alpha, const Matrix& A, const Matrix& x,
                        const Scalar& beta, const Matrix& y, int count, Product product) {
  call.require(alpha.is_given() && beta.is_given());
  return call.submit(A.rows && A.columns && count, [=](const Run& run) {
    T scale = run.value<T>(alpha), kept = run.value<T>(beta);
    for (int i = 0; i < count; ++i) {
      View<T> to(run, run.item(y, i), scaled_by(kept));
      // Some versions of OpenBLAS keep a NaN that they scale by zero.
      for (int64_t j = 0; j < y.columns; ++j) to[j] = kept == T{} ? kept : kept * to[j];
      if (scale == T{}) continue;
      View<T> matrix(run, run.item(A, i)), from(run, run.item(x, i));
      product(scale, matrix.data, matrix.ld, from.data, from.ld, T{1}, to.data, to.ld);
    }
  });
}

template <class T>
cublasStatus_t gemv(Call& call, cublasOperation_t trans, const Scalar& alpha, const Matrix& A,
                    const Matrix& x, const Scalar& beta, const Matrix& y, int count = 1) {
  int m = A.rows, n = A.columns;
  call.modes(trans).sizes({m, n, count}).spaced({A}).stepped({x, y});
  return multiply<T>(call, alpha, A, x, beta, y, count,
                     [=](auto... operands) { openblas::gemv<T>(trans, m, n, operands...); });
}

template <class T>
cublasStatus_t hemv(Call& call, cublasFillMode_t uplo, const Scalar& alpha, const Matrix& A,
                    const Matrix& x, const Scalar& beta, const Matrix& y) {
  int n = A.rows;
  call.modes(uplo).sizes({n}).spaced({A}).stepped({x, y});
  return multiply<T>(call, alpha, A.triangle(), x, beta, y, 1,
                     [=](auto... operands) { openblas::hemv<T>(uplo, n, operands...); });
}

template <class T>
cublasStatus_t ger(Call& call, openblas::Routine<void> routine, const Scalar& alpha,
                   const Matrix& x, const Matrix& y, const Matrix& A) {
  int m = A.rows, n = A.columns;
  call.sizes({m, n}).spaced({A}).stepped({x, y});
  return call.require(alpha.is_given()).submit(m && n, [=](const Run& run) {
    View<T> column(run, x), row(run, y), to(run, A, Access::Update);
    routine(m, n, run.value<T>(alpha), column.data, column.ld, row.data, row.ld, to.data, to.ld);
  });
}

template <class T>
cublasStatus_t her(Call& call, cublasFillMode_t uplo, const Scalar& alpha, const Matrix& x,
                   const Matrix& A) {
  int n = A.rows;
  call.modes(uplo).sizes({n}).spaced({A}).stepped({x});
  return call.require(alpha.is_given()).submit(n, [=](const Run& run) {
    View<T> from(run, x), to(run, A.triangle(), Access::Update);
    openblas::her<T>(uplo, n, run.value<Real<T>>(alpha), from.data, from.ld, to.data, to.ld);
  });
}

template <class T>
cublasStatus_t triangular(Call& call, openblas::Routine<void> routine, Triangle form,
                          const Matrix& A, const Matrix& x) {
  int n = A.rows;
  call.modes(form.uplo, form.trans, form.diag).sizes({n}).spaced({A}).stepped({x});
  return call.submit(n, [=](const Run& run) {
    View<T> matrix(run, A.triangle()), to(run, x, Access::Update);
    routine(form.uplo, form.trans, form.diag, n, matrix.data, matrix.ld, to.data, to.ld);
  });
}

}  // namespace

#define __CUBLAS_EACH "../cublas/level2_entries.h"
#include <anywarp/blas/each_type.h>
