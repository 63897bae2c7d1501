// wmma: a warp of 32 lanes multiplies small matrices together.
#pragma once

#ifdef __CUDA__
#include "anywarp/matrix/product.h"

namespace nvcuda {
namespace wmma {

template <class Use, int m, int n, int k, class T, class Order>
__ANYWARP_DEVICE void fill_fragment(fragment<Use, m, n, k, T, Order>& f,
                                    const typename __anywarp::matrix::Stored<T>::Type& value) {
  for (auto& element : f.x) element = value;
}

template <class Use, int m, int n, int k, class T, class Order>
__ANYWARP_DEVICE void load_matrix_sync(fragment<Use, m, n, k, T, Order>& f,
                                       const typename __anywarp::matrix::Stored<T>::Type* from,
                                       unsigned stride) {
  namespace matrix = __anywarp::matrix;
  using Layout = typename fragment<Use, m, n, k, T, Order>::__layout;
  constexpr bool is_a = __is_same(Use, matrix_a), along_lines = is_a == __is_same(Order, row_major);
  typename Layout::Runs runs;
  matrix::load<typename Layout::template Load<!along_lines>>(runs, from, stride);
  Layout::from_runs(f.x, runs);
}

template <int m, int n, int k, class T>
__ANYWARP_DEVICE void load_matrix_sync(fragment<accumulator, m, n, k, T>& f, const T* from,
                                       unsigned stride, layout_t layout) {
  namespace matrix = __anywarp::matrix;
  using Layout = matrix::Sums<m, n, T>;
  if (layout == mem_row_major)
    matrix::load<typename Layout::template Access<mem_row_major, false>>(f.x, from, stride);
  else
    matrix::load<typename Layout::template Access<mem_col_major, false>>(f.x, from, stride);
}

template <int m, int n, int k, class T>
__ANYWARP_DEVICE void store_matrix_sync(T* to, const fragment<accumulator, m, n, k, T>& f,
                                        unsigned stride, layout_t layout) {
  namespace matrix = __anywarp::matrix;
  using Layout = matrix::Sums<m, n, T>;
  if (layout == mem_row_major)
    matrix::store<typename Layout::template Access<mem_row_major, true>>(f.x, to, stride);
  else
    matrix::store<typename Layout::template Access<mem_col_major, true>>(f.x, to, stride);
}

// d = a * b + c. `saturate` applies to integers.
template <int m, int n, int k, class D, class C, class T, class OrderOfA, class OrderOfB>
__ANYWARP_DEVICE void mma_sync(fragment<accumulator, m, n, k, D>& d,
                               const fragment<matrix_a, m, n, k, T, OrderOfA>& a,
                               const fragment<matrix_b, m, n, k, T, OrderOfB>& b,
                               const fragment<accumulator, m, n, k, C>& c, bool saturate = false) {
  namespace matrix = __anywarp::matrix;
  using A = typename fragment<matrix_a, m, n, k, T, OrderOfA>::__layout;
  using B = typename fragment<matrix_b, m, n, k, T, OrderOfB>::__layout;
  constexpr bool is_whole = sizeof a.x[0] == 1;
  static_assert(__is_same(D, int) == is_whole && __is_same(C, int) == is_whole &&
                    (__is_same(T, __half) || (sizeof(D) > 2 && sizeof(C) > 2)),
                "wmma cannot add these products to this type");
  if constexpr (matrix::Sums<m, n, D>::transposed)
    matrix::multiply_add(d.x, matrix::Operands<T, k, B, A>(b.x, a.x), c.x, saturate);
  else
    matrix::multiply_add(d.x, matrix::Operands<T, k, A, B>(a.x, b.x), c.x, saturate);
}

// To nearest, with ties away from zero.
__ANYWARP_DEVICE float __float_to_tf32(float x) {
  return isfinite(x) ? __uint_as_float((__float_as_uint(x) + 0x1000) & ~0x1fffu) : x;
}

}  // namespace wmma
}  // namespace nvcuda
#endif
