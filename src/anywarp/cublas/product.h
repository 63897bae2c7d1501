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
      if (k)
        openblas::gemm<T>(transa, transb, m, n, k, scale, a.data, a.ld, b.data, b.ld, kept, d.data,
                          d.ld);
      for (int column = 0; !k && column < n; ++column)
        for (int row = 0; row < m; ++row)
          d(row, column) = kept == T{} ? kept : kept * d(row, column);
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
