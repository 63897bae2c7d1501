// Routines on a matrix and vectors.
#include "entries.h"

namespace {

// y = alpha A x + beta y, where `add_product` is given alpha and views of A, x and y.
template <class T, class Product>
cublasStatus_t multiply(Call& call, const Scalar& alpha, const Matrix& A, const Matrix& x,
                        const Scalar& beta, const Matrix& y, int count, Product add_product) {
  call.require(alpha.is_given() && beta.is_given());
  return call.submit(A.rows > 0 && A.columns > 0 && count, [=](const Run& run) {
    T scale = run.value<T>(alpha), kept = run.value<T>(beta);
    for (int i = 0; i < count; ++i) {
      View<T> to(run, run.item(y, i), scaled_by(kept));
      // Some versions of OpenBLAS keep a NaN that they scale by zero.
      for (int64_t j = 0; j < y.columns; ++j) to[j] = kept == T{} ? kept : kept * to[j];
      if (scale == T{}) continue;
      add_product(scale, View<T>(run, run.item(A, i)), View<T>(run, run.item(x, i)), to);
    }
  });
}

template <class T>
cublasStatus_t gemv(Call& call, cublasOperation_t trans, const Scalar& alpha, const Matrix& A,
                    const Matrix& x, const Scalar& beta, const Matrix& y, int count = 1) {
  // cuBLAS takes a negative size for 0, and an increment of 0 for x.
  call.modes(trans).sizes({count}).spaced({A}).stepped({y});
  auto add_product = [=](T scale, const View<T>& matrix, const View<T>& from, const View<T>& to) {
    int length = y.columns;
    auto add_run = [&](int64_t first, int terms, T* sums, int step = 1) {
      std::valarray<T> repeated(from[0], from.ld ? 0 : terms);  // OpenBLAS takes no increment of 0
      const T* factors = from.ld ? from.run(first, terms) : &repeated[0];
      openblas::gemv<T>(trans, trans ? terms : length, trans ? length : terms, scale,
                        trans ? &matrix(first, 0) : &matrix(0, first), matrix.ld, factors,
                        from.ld ? from.ld : 1, T{1}, sums, step);
    };
    int64_t longest = trans ? 8 * kRun : kRun;  // down a column, each lane has its own sum
    if (x.columns <= longest) return add_run(0, x.columns, to.data, to.ld);
    std::valarray<T> sums = arrays_in_pairs<T>(length, x.columns, longest, add_run);
    for (int i = 0; i < length; ++i) to[i] += sums[i];
  };
  return multiply<T>(call, alpha, A, x, beta, y, count, add_product);
}

template <class T>
cublasStatus_t hemv(Call& call, cublasFillMode_t uplo, const Scalar& alpha, const Matrix& A,
                    const Matrix& x, const Scalar& beta, const Matrix& y) {
  int n = A.rows;
  call.modes(uplo).sizes({n}).spaced({A}).stepped({x, y});
  auto add_product = [=](T scale, const View<T>& matrix, const View<T>& from, const View<T>& to) {
    openblas::hemv<T>(uplo, n, scale, matrix.data, matrix.ld, from.data, from.ld, T{1}, to.data,
                      to.ld);
  };
  return multiply<T>(call, alpha, A.triangle(), x, beta, y, 1, add_product);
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

#define __CUBLAS_EACH "../native/libraries/cublas/level2_entries.h"
#include <anywarp/blas/each_type.h>
