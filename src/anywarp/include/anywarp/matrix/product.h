// A tensor core's arithmetic. Each lane fetches the rows and columns that its sums need, and adds
// their products as a Hopper GPU does, so that results agree to the bit.
#pragma once

#include "fragment.h"

#pragma STDC FP_CONTRACT OFF
namespace __anywarp {
namespace matrix {

// `Exact` holds a product exactly. The products of one `block` are added in one step.
template <class Number, int together, int least_exponent = -126> struct Arithmetic {
  using Exact = Number;
  static constexpr int block = together, least = least_exponent;
};
template <class T> struct Of : Arithmetic<int, 16> {};
template <> struct Of<__half> : Arithmetic<float, 16, -14> {};
template <> struct Of<__nv_bfloat16> : Arithmetic<double, 16> {};
template <> struct Of<float> : Arithmetic<double, 4> {};
template <> struct Of<double> : Arithmetic<double, 1> {};

template <class T> __ANYWARP_DEVICE T number(T x) { return x; }
__ANYWARP_DEVICE float number(__half x) { return __half2float(x); }
__ANYWARP_DEVICE float number(__nv_bfloat16 x) { return __bfloat162float(x); }

// An operand that is stored as a float is a tf32, whose last 13 bits are ignored.
template <class T> __ANYWARP_DEVICE typename Of<T>::Exact factor(T x) { return number(x); }
__ANYWARP_DEVICE double factor(float x) { return __uint_as_float(__float_as_uint(x) & ~0x1fffu); }

// The power of two that a value's exponent field stands for, or zero for zero.
template <class T> __ANYWARP_DEVICE float magnitude(float x) {
  const int field = math::clamp<int>(math::bits(x) >> 23 & 0xff, 127 + Of<T>::least,
                                     128 - Of<T>::least);
  return x != 0 ? math::from_bits<float>(field << 23) : 0;
}

// One row of A or column of B, whole.
template <class T, int depth> struct Line {
  static constexpr bool is_aligned = !__is_same(T, double) && sizeof(T) > 1;
  typename Of<T>::Exact values[depth], magnitudes[is_aligned ? depth : 1];

  template <class Layout>
  __device__ __forceinline__ void fetch(const T* held, int eighth, int from_group) {
    struct Run { T elements[Layout::run]; };
    for (int step = 0; step < 4 * Layout::turns; step++) {
      const T* own = held + Layout::run_at(eighth, step / 4);
      const Run run = shuffle(shuffle_index, whole_warp, *reinterpret_cast<const Run*>(own),
                              4 * from_group + step % 4, width);
      for (int i = 0; i < Layout::run; i++) {
        const int k = step * Layout::run + i;
        values[k] = factor(run.elements[i]);
        if (is_aligned) magnitudes[k] = magnitude<T>(values[k]);
      }
    }
  }
};

// The terms of a block are cut to 25 bits below the largest exponent among them, and added exactly.
template <class Sum, class T, int depth>
__ANYWARP_DEVICE double add_block(const Line<T, depth>& a, const Line<T, depth>& b, int first,
                                  float c) {
  using Exact = typename Of<T>::Exact;
  Exact top = magnitude<Sum>(c);
  for (int k = first; k < first + Of<T>::block; k++)
    top = math::at_least(top, a.magnitudes[k] * b.magnitudes[k]);
  const double unit = top != 0 ? top * 0x1p-25 : 1, scale = 1 / unit;
  // Only zeros meet a scale that is too large for a float.
  const Exact near_scale = sizeof(Exact) == 4 ? math::at_most(scale, 0x1p100) : scale;
  double sum = 0.0 + math::trunc(c * scale);
  for (int k = first; k < first + Of<T>::block; k++)
    sum += math::trunc(a.values[k] * b.values[k] * near_scale);
  return sum * unit;
}

template <class D, class C, class T, int depth>
__ANYWARP_DEVICE D dot(const Line<T, depth>& a, const Line<T, depth>& b, C c, bool saturate) {
  if constexpr (__is_same(T, double)) {
    for (int k = 0; k < depth; k++) c = math::fma(a.values[k], b.values[k], c);
    return c;
  } else if constexpr (__is_same(D, int)) {
    int sum = 0;
    for (int k = 0; k < depth; k++) sum += a.values[k] * b.values[k];
    return saturate ? __builtin_elementwise_add_sat(sum, c) : int(unsigned(sum) + c);
  } else if constexpr (__is_same(D, __half)) {
    return __double2half(add_block<D>(a, b, 0, number(c)));
  } else {
    float sum = number(c);
    for (int first = 0; first < depth; first += Of<T>::block) {
      const double exact = add_block<D>(a, b, first, sum);
      sum = math::fabs(exact) < 0x1p128 ? math::narrow<math::rz>(exact) : float(exact);
    }
    return sum;
  }
}

// `Long` is the operand whose lines the groups share out, and `Short` the other.
template <class Layout, class Long, class Short, int depth, class D, class C, class T>
__ANYWARP_DEVICE void multiply(D* d, const T* longer, const T* shorter, const C* c, bool saturate) {
  Line<T, depth> lines[Layout::eighths], across;
  for (int eighth = 0; eighth < Layout::eighths; eighth++)
    lines[eighth].template fetch<Long>(longer, eighth, group());
  for (int j = 0; j < Layout::count / Layout::eighths; j++) {
    across.template fetch<Short>(shorter, j / 2, 2 * quarter() + j % 2);
    for (int eighth = 0; eighth < Layout::eighths; eighth++) {
      const int i = (j / 2 * Layout::eighths + eighth) * 2 + j % 2;
      d[i] = dot<D>(lines[eighth], across, c[i], saturate);
    }
  }
}

}  // namespace matrix
}  // namespace __anywarp
#pragma STDC FP_CONTRACT DEFAULT
