// Routines on matrices, apart from the general product.
#include "entries.h"

namespace {

template <class T>
cublasStatus_t symm(Call& call, openblas::Routine<void> routine, cublasSideMode_t side,
                    cublasFillMode_t uplo, const Scalar& alpha, const Matrix& A, const Matrix& B,
                    const Scalar& beta, const Matrix& C) {
  int m = C.rows, n = C.columns;
  call.check(1, is_valid(side)).check(2, is_valid(uplo)).check(3, m >= 0).check(4, n >= 0);
  call.check(7, A.is_spaced()).check(9, B.is_spaced()).check(12, C.is_spaced());
  return call.require(alpha.is_given() && beta.is_given()).submit(m && n, [=](const Run& run) {
    T kept = run.value<T>(beta);
    View<T> a(run, A), b(run, B), c(run, C, scaled_by(kept));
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
  bool suits = !kIsComplex<T> || trans != (is_hermitian ? CUBLAS_OP_T : CUBLAS_OP_C);
  call.check(1, is_valid(uplo)).check(2, is_valid(trans) && suits).check(3, n >= 0);
  call.check(4, k >= 0).check(7, A.is_spaced()).check(10, C.is_spaced());
  return call.require(alpha.is_given() && beta.is_given()).submit(n, [=](const Run& run) {
    Factor kept = run.value<Factor>(beta);
    View<T> a(run, A), c(run, C, scaled_by(kept));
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
  call.check(1, is_valid(side)).check(2, is_valid(form.uplo)).check(3, is_valid(form.trans));
  call.check(4, is_valid(form.diag)).check(5, m >= 0).check(6, n >= 0).check(9, A.is_spaced());
  call.check(11, B.is_spaced()).check(13, C.is_spaced()).check(12, count >= 0);
  return call.require(alpha.is_given()).submit(m && n && count, [=](const Run& run) {
    for (int i = 0; i < count; ++i) {
      Matrix from = run.item(B, i);
      run.admit(from, Access::Read);
      View<T> a(run, run.item(A, i)), c(run, run.item(C, i), Access::Write);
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
    return term.is_spaced() && (term.data != C.data || (term.ld == C.ld && !trans));
  };
  call.check(1, is_valid(transa)).check(2, is_valid(transb));
  call.check(3, C.rows >= 0).check(4, C.columns >= 0);
  call.check(7, suits(A, transa)).check(10, suits(B, transb)).check(12, C.is_spaced());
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
  call.check(1, is_valid(side)).check(2, C.rows >= 0).check(3, C.columns >= 0);
  call.check(5, A.is_spaced()).check(9, C.is_spaced());
  return call.submit(C.rows && C.columns, [=](const Run& run) {
    View<T> a(run, A), diagonal(run, x), c(run, C, Access::Write);
    for (int64_t column = 0; column < C.columns; ++column)
      for (int64_t row = 0; row < C.rows; ++row)
        c(row, column) = a(row, column) * diagonal[side == CUBLAS_SIDE_LEFT ? row : column];
  });
}

}  // namespace

#define __CUBLAS_EACH "../cublas/level3_entries.h"
#include <anywarp/blas/each_type.h>
