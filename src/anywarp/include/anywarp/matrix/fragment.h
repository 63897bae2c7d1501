// Which elements of a matrix each of 32 lanes holds. NVIDIA does not promise its layout, but
// programs count on it, so these are the ones seen on a Hopper GPU.
#pragma once

#include "../../cuda_bf16.h"
#include "../../cuda_runtime.h"

namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}

}  // namespace wmma
}  // namespace nvcuda

namespace __anywarp {
namespace matrix {

namespace wmma = nvcuda::wmma;

template <class T> struct Stored : Same<T> {};
template <> struct Stored<wmma::precision::tf32> : Same<float> {};

// Lanes come in eight groups of four.
__ANYWARP_DEVICE int group() { return lane() / 4; }
__ANYWARP_DEVICE int quarter() { return lane() % 4; }

// A is `lines` rows of `depth`, and B as many columns. Each group has every eighth line, and its
// lanes take turns along that line, a run of elements at a time.
template <int lines, int depth, class T, bool is_b> struct Operand {
  static constexpr int run = sizeof(T) < 4 ? 4 / sizeof(T) : 1, turns = depth / (4 * run);
  static constexpr int distinct = lines * depth / 32;
  // Halves repeat to fill what Volta needed.
  static constexpr int count = __is_same(T, __half) ? 16 : distinct;

  // The first element of the run that a lane has of line `8 * eighth + group()` in a turn.
  __ANYWARP_DEVICE constexpr int run_at(int eighth, int turn) {
    const bool by_lines = turns == 1 || lines == 8 || (is_b && lines == 16);
    return run * (by_lines ? eighth * turns + turn : eighth % 2 + 2 * turn + eighth / 2 * 4);
  }
};

// Each group has every eighth line of the longer side, and its lanes share that line in pairs.
template <int rows, int columns> struct Sums {
  static constexpr bool transposed = rows < columns;
  static constexpr int count = rows * columns / 32;
  static constexpr int eighths = (transposed ? columns : rows) / 8;

  __ANYWARP_DEVICE int line(int i) { return i / 2 % eighths * 8 + group(); }
  __ANYWARP_DEVICE int across(int i) { return i / 2 / eighths * 8 + 2 * quarter() + i % 2; }
  __ANYWARP_DEVICE size_t offset(int i, unsigned stride, wmma::layout_t layout) {
    const bool along_lines = transposed == (layout == wmma::mem_col_major);
    return along_lines ? line(i) * stride + across(i) : across(i) * stride + line(i);
  }
};

template <class Use, int m, int n, int k, class T> struct Layout : Same<Sums<m, n>> {};
template <int m, int n, int k, class T>
struct Layout<wmma::matrix_a, m, n, k, T> : Same<Operand<m, k, T, false>> {};
template <int m, int n, int k, class T>
struct Layout<wmma::matrix_b, m, n, k, T> : Same<Operand<n, k, T, true>> {};

template <class Use, int m, int n, int k, class T> constexpr bool exists() {
  const bool is_sum = __is_same(Use, wmma::accumulator);
  if (m == 8 && n == 8 && k == 4) return __is_same(T, double);
  if (m == 16 && n == 16 && k == 8)
    return is_sum ? __is_same(T, float) : __is_same(T, wmma::precision::tf32);
  if (k != 16 || m * n != 256 || m < 8 || n < 8) return false;
  if (is_sum) return __is_same(T, __half) || __is_same(T, float) || __is_same(T, int);
  return __is_same(T, __half) || __is_same(T, __nv_bfloat16) || __is_same(T, signed char) ||
         __is_same(T, unsigned char);
}

}  // namespace matrix
}  // namespace __anywarp

namespace nvcuda {
namespace wmma {

template <class Use, int m, int n, int k, class T, class Order = void>
struct __align__(8) fragment {
  static_assert(__anywarp::width == 32 || sizeof(T*) == 0,
                "a wmma fragment is spread over exactly 32 lanes: build with --warp-size 32");
  static_assert(__anywarp::matrix::exists<Use, m, n, k, T>(),
                "wmma has no fragment of this shape and type");

  using element_type = T;
  using storage_element_type = typename __anywarp::matrix::Stored<T>::Type;
  using __layout = typename __anywarp::matrix::Layout<Use, m, n, k, storage_element_type>::Type;
  enum { num_elements = __layout::count, num_storage_elements = num_elements };

  storage_element_type x[num_elements];
};

}  // namespace wmma
}  // namespace nvcuda
