// The general product of matrices, which cuBLAS and cuBLASLt share.
#pragma once

#include "entries.h"

#pragma GCC visibility push(hidden)
namespace anywarp::blas {

// D = alpha op(A) op(B) + beta C, for each of a batch. The matrices have the shapes that they are
// stored in, and D may be C.
struct Product {
  cublasOperation_t transa, transb;
  Scalar alpha;
  Matrix A, B;
  Scalar beta;
  Matrix C, D;
  int count;

  int depth() const { return transa ? A.rows : A.columns; }
  // What is scaled by zero may be null.
  bool has_operands() const {
    bool has_factors = (A.data && B.data) || !depth() || alpha.may_be_zero();
    return alpha.is_given() && beta.is_given() && has_factors && (C.data || beta.may_be_zero()) &&
           D.data;
  }

  // `finish` is given each result and its index, before that is rounded to D's type.
  template <class T, class Finish> void compute(const Run& run, Finish finish) const {
    T scale = run.value<T>(alpha), kept = run.value<T>(beta);
    int m = D.rows, n = D.columns, k = scale == T{} ? 0 : depth();
    for (int i = 0; i < count; ++i) {
      View<T> a(run, k ? run.item(A, i) : A.emptied()), b(run, k ? run.item(B, i) : B.emptied());
      Matrix start = kept == T{} ? C.emptied() : run.item(C, i);
      run.admit(start, Access::Read);
      View<T> d(run, run.item(D, i), Access::Write);
      if (start.data != d.data) load(start, d.data, d.ld);
      auto add_run = [&](int64_t first, int terms, T* sums, int ld, T old) {
        openblas::gemm<T>(transa, transb, m, n, terms, scale, transa ? &a(first, 0) : &a(0, first),
                          a.ld, transb ? &b(0, first) : &b(first, 0), b.ld, old, sums, ld);
      };
      if (k > 0 && k <= longest_run(m, n)) {
        add_run(0, k, d.data, d.ld, kept);
      } else {
        auto sums = arrays_in_pairs<T>(size_t(m) * n, k, longest_run(m, n),
                                       [&](int64_t first, int terms, T* to) {
                                         if (terms) add_run(first, terms, to, m, T{});
                                       });
        for (int64_t column = 0; column < n; ++column)
          for (int64_t row = 0; row < m; ++row)
            d(row, column) = sums[row + column * m] + (kept == T{} ? kept : kept * d(row, column));
      }
      finish(d, i);
    }
  }
};

constexpr auto kNoType = cudaDataType(63);

// The type of alpha and beta, or `kNoType` if cuBLAS has no product of these types.
cudaDataType scale_type(cublasComputeType_t compute, cudaDataType a, cudaDataType b,
                        cudaDataType c);

}  // namespace anywarp::blas
#pragma GCC visibility pop
