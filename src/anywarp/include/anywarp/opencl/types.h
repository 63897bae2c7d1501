// OpenCL's types in C++, and the means to write one function for scalars and vectors.
#pragma once

#include "../base.h"

#define __ANYWARP_GENERIC template <class T> __ANYWARP_DEVICE

namespace __anywarp {
namespace math {}
namespace opencl {

namespace cl = __anywarp::opencl;
namespace math = __anywarp::math;

using schar = signed char;
using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned;
using ulong = unsigned long;
using half = _Float16;
using memory_order = int;  // numbered as the compiler's __ATOMIC_ macros are
using memory_scope = int;
using ocl_event = void*;

template <class T, int N> using Vector = T __attribute__((ext_vector_type(N)));

template <class T> constexpr bool is_real = __is_floating_point(T);
template <class T> constexpr int bits_in = 8 * sizeof(T);

template <int bytes> struct Word;
template <> struct Word<1> { using Type = uchar; };
template <> struct Word<2> { using Type = ushort; };
template <> struct Word<4> { using Type = uint; };
template <> struct Word<8> { using Type = ulong; };
template <class T> using Unsigned = typename Word<sizeof(T)>::Type;

__ANYWARP_GENERIC Unsigned<T> bits_of(T x) { return __builtin_bit_cast(Unsigned<T>, x); }
__ANYWARP_GENERIC T with_bits(Unsigned<T> bits) { return __builtin_bit_cast(T, bits); }
__ANYWARP_GENERIC bool top_bit(T x) { return bits_of(x) >> (bits_in<T> - 1); }

// Of a floating-point type, these are the infinities.
__ANYWARP_GENERIC constexpr T highest() {
  if constexpr (is_real<T>) return T(__builtin_inff());
  else return T(~0ul >> (64 - bits_in<T> + __is_signed(T)));
}
__ANYWARP_GENERIC constexpr T lowest() {
  if constexpr (is_real<T>) return -highest<T>();
  else return T(~highest<T>());
}

// Halves are computed as floats.
__ANYWARP_GENERIC T wide(T x) { return x; }
__ANYWARP_DEVICE float wide(half x) { return x; }

// A scalar counts as a vector of one lane.
template <class T> struct Lanes {
  using Element = T;
  static constexpr int count = 1;
};
template <class T, int N> struct Lanes<Vector<T, N>> {
  using Element = T;
  static constexpr int count = N;
};
template <class V> using Element = typename Lanes<V>::Element;

template <class V> __ANYWARP_DEVICE Element<V> at(V x, uint lane) {
  if constexpr (Lanes<V>::count == 1) return x;
  else return x[lane];
}

// These two leave no loop for the optimiser to unroll.
template <class, int... lanes> struct Sequence {
  template <class V, class F> __ANYWARP_DEVICE V generate(F f) {
    return V{Element<V>(f(lanes))...};
  }
  template <class F> __ANYWARP_DEVICE void each(F f) { (f(lanes), ...); }
};
template <class V, class F> __ANYWARP_DEVICE V generate(F f) {
  return __make_integer_seq<Sequence, int, Lanes<V>::count>::template generate<V>(f);
}
template <class V, class F> __ANYWARP_DEVICE void each_lane(F f) {
  __make_integer_seq<Sequence, int, Lanes<V>::count>::each(f);
}

// In a vector, true is all ones.
template <class T, class From> __ANYWARP_DEVICE T as_lane(From x) { return T(x); }
template <class T> __ANYWARP_DEVICE T as_lane(bool x) { return -T(x); }

// What each lane of a vector gets: a function declared here, or else the scalar's.
namespace in_vector {
using namespace opencl;
}

}  // namespace opencl
}  // namespace __anywarp
