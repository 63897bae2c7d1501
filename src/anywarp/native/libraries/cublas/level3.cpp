// Routines on matrices, apart from the general product.
#include "entries.h"

namespace {

template <class T>
cublasStatus_t symm(Call& call, openblas::Routine<void> routine, cublasSideMode_t side,
                    cublasFillMode_t uplo, const Scalar& alpha, const Matrix& A, const Matrix& B,
                    const Scalar& beta, const Matrix& C) {
  int m = C.rows, n = C.columns;
  call.modes(side, uplo).sizes({m, n}).spaced({A, B, C});
  return call.require(alpha.is_given() && beta.is_given()).submit(m && n, [=](const Run& run) {
    T kept = run.value<T>(beta);
    View<T> a(run, A.triangle()), b(run, B), c(run, C, scaled_by(kept));
    routine(side, uplo, m, n, run.value<T>(alpha), a.data, a.ld, b.data, b.ld, kept, c.data, c.ld);
  });
}

// `Factor` is real for a Hermitian result.
template <class T, class Factor>
cublasStatus_t syrk(Call& call, cublasFillMode_t uplo, cublasOperation_t trans, const Scalar& alpha,
                    const Matrix& product, const Scalar& beta, const Matrix& C) {
  constexpr bool is_hermitian = !std::is_same_v<T, Factor>;
  int n = product.rows, k = product.columns;
  Matrix A = product.transposed_if(trans);
  call.modes(uplo, trans).sizes({n, k}).spaced({A, C});
  // cuBLAS takes either way of transposing for the one that suits the result.
  if (trans) trans = is_hermitian ? CUBLAS_OP_C : CUBLAS_OP_T;
  return call.require(alpha.is_given() && beta.is_given()).submit(n, [=](const Run& run) {
    Factor kept = run.value<Factor>(beta);
    View<T> a(run, A), c(run, C.triangle(), scaled_by(kept));
    auto routine = is_hermitian ? openblas::herk<T> : openblas::syrk<T>;
    routine(uplo, trans, n, k, run.value<Factor>(alpha), a.data, a.ld, kept, c.data, c.ld);
  });
}

// BLAS works in place, so B is first copied to C if they differ.
template <class T>
cublasStatus_t triangular(Call& call, openblas::Routine<void> routine, cublasSideMode_t side,
                          Triangle form, const Scalar& alpha, const Matrix& A, const Matrix& B,
                          const Matrix& C, int count = 1) {
  int m = B.rows, n = B.columns;
  call.modes(side, form.uplo, form.trans, form.diag).sizes({m, n, count}).spaced({A, B, C});
  return call.require(alpha.is_given()).submit(m && n && count, [=](const Run& run) {
    for (int i = 0; i < count; ++i) {
      Matrix from = run.item(B, i);
      run.admit(from, Access::Read);
      View<T> a(run, run.item(A.triangle(), i)), c(run, run.item(C, i), Access::Write);
      if (from.data != c.data) load(from, c.data, c.ld);
      routine(side, form.uplo, form.trans, form.diag, m, n, run.value<T>(alpha), a.data, a.ld,
              c.data, c.ld);
    }
  });
}

// One term of `geam`. With a factor of zero its matrix is not read.
template <class T> class Term {
 public:
  Term(const Run& run, const Scalar& factor, cublasOperation_t trans, Matrix matrix)
      : factor_(run.value<T>(factor)),
        trans_(trans),
        view_(run, factor_ == T{} ? matrix.emptied() : matrix) {}

  T operator()(int row, int column) const {
    if (factor_ == T{}) return factor_;
    T element = trans_ ? view_(column, row) : view_(row, column);
    return factor_ * (trans_ == CUBLAS_OP_C ? conjugate(element) : element);
  }

 private:
  const T factor_;
  const cublasOperation_t trans_;
  const View<T> view_;
};

template <class T>
cublasStatus_t geam(Call& call, cublasOperation_t transa, cublasOperation_t transb,
                    const Scalar& alpha, const Matrix& A, const Scalar& beta, const Matrix& B,
                    const Matrix& C) {
  static constexpr int64_t kTile = 32;  // so that a transposed term stays in the cache
  auto suits = [&](const Matrix& term, cublasOperation_t trans) {
    return term.data != C.data || (term.ld == C.ld && !trans);  // in place, or apart
  };
  call.modes(transa, transb).sizes({C.rows, C.columns}).spaced({A, B, C});
  call.require(suits(A, transa) && suits(B, transb));
  call.require(alpha.is_given() && beta.is_given());
  return call.submit(C.rows && C.columns, [=](const Run& run) {
    Term<T> a(run, alpha, transa, A), b(run, beta, transb, B);
    View<T> c(run, C, Access::Write);
    for (int64_t top = 0; top < C.rows; top += kTile)
      for (int64_t column = 0; column < C.columns; ++column)
        for (int64_t row = top; row < top + kTile && row < C.rows; ++row)
          c(row, column) = a(row, column) + b(row, column);
  });
}

template <class T>
cublasStatus_t dgmm(Call& call, cublasSideMode_t side, const Matrix& A, const Matrix& x,
                    const Matrix& C) {
  call.modes(side).sizes({C.rows, C.columns}).spaced({A, C});
  return call.submit(C.rows && C.columns, [=](const Run& run) {
    View<T> a(run, A), diagonal(run, x), c(run, C, Access::Write);
    for (int64_t column = 0; column < C.columns; ++column)
      for (int64_t row = 0; row < C.rows; ++row)
        c(row, column) = a(row, column) * diagonal[side == CUBLAS_SIDE_LEFT ? row : column];
  });
}

}  // namespace

#define __CUBLAS_EACH "../native/libraries/cublas/level3_entries.h"
#include <anywarp/blas/each_type.h>
