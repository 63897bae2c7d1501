// Which elements of a matrix each of 32 lanes holds. NVIDIA does not promise its layout, but
// programs count on it, so these are the ones seen on a Hopper GPU.
#pragma once

#include "../../cuda_bf16.h"
#include "../../cuda_runtime.h"
#include "forms.h"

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

// A is `lines` rows of `depth`, and B as many columns. Lanes come in eight groups of four. Each
// group has every eighth line, and its lanes take turns along it, a run of elements at a time.
template <int lines, int depth, class T, bool is_b> struct Operand {
  static constexpr int run = sizeof(T) < 4 ? 4 / sizeof(T) : 1, turns = depth / (4 * run);
  static constexpr int eighths = lines / 8, distinct = lines * depth / 32;
  // Halves repeat to fill what Volta needed.
  static constexpr int count = __is_same(T, __half) ? 16 : distinct;

  // A lane's elements in the order in which the compiler's operations have them.
  using Runs = unsigned[turns][eighths][run * sizeof(T) / 4];
  template <bool transposed>
  using Load = StridedAccess<8 * sizeof(T), run, lines, depth, transposed, false>;

  // Where a fragment has the run of its lane's line in an eighth, for a turn.
  __ANYWARP_DEVICE constexpr int run_at(int eighth, int turn) {
    const bool by_lines = turns == 1 || lines == 8 || (is_b && lines == 16);
    return run * (by_lines ? eighth * turns + turn : eighth % 2 + 2 * turn + eighth / 2 * 4);
  }
  __ANYWARP_DEVICE void to_runs(Runs& runs, const T* held) {
    for (int i = 0; i < turns * eighths; i++)
      __builtin_memcpy(runs[i / eighths][i % eighths], held + run_at(i % eighths, i / eighths),
                       run * sizeof(T));
  }
  __ANYWARP_DEVICE void from_runs(T* held, const Runs& runs) {
    for (int i = 0; i < count / run; i++) {
      const int turn = i / eighths % turns, copy = i / eighths / turns;
      __builtin_memcpy((void*)(held + copy * distinct + run_at(i % eighths, turn)),
                       runs[turn][i % eighths], run * sizeof(T));
    }
  }
};

// Each group has every eighth line of the longer side, and its lanes share that line in pairs.
template <int rows, int columns, class T> struct Sums {
  static constexpr bool transposed = rows < columns;
  static constexpr int count = rows * columns / 32, lines = transposed ? columns : rows;

  template <wmma::layout_t layout, bool stores>
  using Access = StridedAccess<8 * sizeof(T), 2, lines, rows * columns / lines,
                               transposed != (layout == wmma::mem_col_major), stores>;
};

template <class Use, int m, int n, int k, class T> struct Layout : Same<Sums<m, n, T>> {};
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
