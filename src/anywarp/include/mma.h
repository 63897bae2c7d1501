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
  using namespace __anywarp::matrix;
  using Layout = typename fragment<Use, m, n, k, T, Order>::__layout;
  constexpr bool is_a = __is_same(Use, matrix_a), along_lines = is_a == __is_same(Order, row_major);
  __syncwarp();
  for (int i = 0; i < Layout::distinct; i++) {
    const int part = i % Layout::run, turn = i / Layout::run % Layout::turns;
    const int eighth = i / Layout::run / Layout::turns;
    const unsigned line = 8 * eighth + group(), depth = (4 * turn + quarter()) * Layout::run + part;
    f.x[Layout::run_at(eighth, turn) + part] =
        from[along_lines ? line * stride + depth : depth * stride + line];
  }
  for (int i = Layout::distinct; i < Layout::count; i++) f.x[i] = f.x[i - Layout::distinct];
  __syncwarp();
}

template <int m, int n, int k, class T>
__ANYWARP_DEVICE void load_matrix_sync(fragment<accumulator, m, n, k, T>& f, const T* from,
                                       unsigned stride, layout_t layout) {
  using Layout = __anywarp::matrix::Sums<m, n>;
  __syncwarp();
  for (int i = 0; i < Layout::count; i++) f.x[i] = from[Layout::offset(i, stride, layout)];
  __syncwarp();
}

template <int m, int n, int k, class T>
__ANYWARP_DEVICE void store_matrix_sync(T* to, const fragment<accumulator, m, n, k, T>& f,
                                        unsigned stride, layout_t layout) {
  using Layout = __anywarp::matrix::Sums<m, n>;
  __syncwarp();
  for (int i = 0; i < Layout::count; i++) to[Layout::offset(i, stride, layout)] = f.x[i];
  __syncwarp();
}

// d = a * b + c. `saturate` applies to integers.
template <int m, int n, int k, class D, class C, class T, class OrderOfA, class OrderOfB>
__ANYWARP_DEVICE void mma_sync(fragment<accumulator, m, n, k, D>& d,
                               const fragment<matrix_a, m, n, k, T, OrderOfA>& a,
                               const fragment<matrix_b, m, n, k, T, OrderOfB>& b,
                               const fragment<accumulator, m, n, k, C>& c, bool saturate = false) {
  using namespace __anywarp::matrix;
  using A = typename fragment<matrix_a, m, n, k, T, OrderOfA>::__layout;
  using B = typename fragment<matrix_b, m, n, k, T, OrderOfB>::__layout;
  constexpr bool is_whole = sizeof a.x[0] == 1;
  static_assert(__is_same(D, int) == is_whole && __is_same(C, int) == is_whole &&
                    (__is_same(T, __half) || (sizeof(D) > 2 && sizeof(C) > 2)),
                "wmma cannot add these products to this type");
  if constexpr (Sums<m, n>::transposed)
    multiply<Sums<m, n>, B, A, k>(d.x, b.x, a.x, c.x, saturate);
  else
    multiply<Sums<m, n>, A, B, k>(d.x, a.x, b.x, c.x, saturate);
}

// To nearest, with ties away from zero.
__ANYWARP_DEVICE float __float_to_tf32(float x) {
  return isfinite(x) ? __uint_as_float((__float_as_uint(x) + 0x1000) & ~0x1fffu) : x;
}

}  // namespace wmma
}  // namespace nvcuda
#endif
