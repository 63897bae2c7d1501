// The operators of short vectors, element by element. A number stands for a vector full of it.
// They are templates, so a program's own overloads win.
#pragma once

#include "../../vector_types.h"

extern "C++" {

namespace __anywarp {
namespace vectors {

template <int count> struct Count {};
template <class V> struct Traits {};
template <class T, int count> struct Named {};

#define __VECTOR(V, T, n)                               \
  template <> struct Named<T, n> { using Vector = V; }; \
  template <> struct Traits<V> {                        \
    using Vector = V;                                   \
    using Element = T;                                  \
    using Size = Count<n>;                              \
  };
#define __VECTORS(name, T) \
  __VECTOR(name##1, T, 1) __VECTOR(name##2, T, 2) __VECTOR(name##3, T, 3) __VECTOR(name##4, T, 4)

__VECTORS(char, signed char)
__VECTORS(uchar, unsigned char)
__VECTORS(short, short)
__VECTORS(ushort, unsigned short)
__VECTORS(int, int)
__VECTORS(uint, unsigned)
__VECTORS(long, long)
__VECTORS(ulong, unsigned long)
__VECTORS(longlong, long long)
__VECTORS(ulonglong, unsigned long long)
__VECTORS(float, float)
__VECTORS(double, double)
template <int count> struct Named<char, count> : Named<signed char, count> {};

template <class V> using Vector = typename Traits<V>::Vector;
template <class V> using Element = typename Traits<V>::Element;

// The vector of an operation on two of one type, or on one and a number.
template <class V> __host__ __device__ Vector<V> common(const V&, const V&);
template <class V> __host__ __device__ V common(const V&, Element<V>);
template <class V> __host__ __device__ V common(Element<V>, const V&);
template <class A, class B> using Common = decltype(vectors::common(*(A*)0, *(B*)0));

#define __PART(field)                                                                            \
  template <class V> __ANYWARP_HOST_DEVICE constexpr Element<V> field(const Vector<V>& v, int) { \
    return v.field;                                                                              \
  }                                                                                              \
  template <class V> __ANYWARP_HOST_DEVICE constexpr Element<V> field(Element<V> all, long) {    \
    return all;                                                                                  \
  }
__PART(x) __PART(y) __PART(z) __PART(w)

#define __AT(field) Element<V>(F::of(field<V>(a, 0), field<V>(b, 0)))
#define __MAP(n, ...)                                                       \
  template <class F, class V, class A, class B>                             \
  __ANYWARP_HOST_DEVICE constexpr V map(const A& a, const B& b, Count<n>) { \
    return V{__VA_ARGS__};                                                  \
  }
__MAP(1, __AT(x))
__MAP(2, __AT(x), __AT(y))
__MAP(3, __AT(x), __AT(y), __AT(z))
__MAP(4, __AT(x), __AT(y), __AT(z), __AT(w))

#define __SAME(field) (field<V>(a, 0) == field<V>(b, 0))
#define __EQUAL(n, holds)                                                        \
  template <class V, class A, class B>                                           \
  __ANYWARP_HOST_DEVICE constexpr bool equal(const A& a, const B& b, Count<n>) { \
    return holds;                                                                \
  }
__EQUAL(1, __SAME(x))
__EQUAL(2, __SAME(x) & __SAME(y))
__EQUAL(3, __SAME(x) & __SAME(y) & __SAME(z))
__EQUAL(4, __SAME(x) & __SAME(y) & __SAME(z) & __SAME(w))

}  // namespace vectors
}  // namespace __anywarp

template <class T, int count>
using HIP_vector_type = typename __anywarp::vectors::Named<T, count>::Vector;

#define __OF_TWO template <class A, class B, class V = __anywarp::vectors::Common<A, B>>
#define __OF_ONE template <class V, class = __anywarp::vectors::Vector<V>>
#define __SIZE typename __anywarp::vectors::Traits<V>::Size()

#define __BINARY(Name, sign)                                                               \
  namespace __anywarp {                                                                    \
  namespace vectors {                                                                      \
  struct Name {                                                                            \
    template <class T> __ANYWARP_HOST_DEVICE constexpr T of(T a, T b) { return a sign b; } \
  };                                                                                       \
  }                                                                                        \
  }                                                                                        \
  __OF_TWO __ANYWARP_HOST_DEVICE constexpr V operator sign(const A& a, const B& b) {       \
    return __anywarp::vectors::map<__anywarp::vectors::Name, V>(a, b, __SIZE);             \
  }                                                                                        \
  template <class V, class B, class = __anywarp::vectors::Vector<V>,                       \
            class = __anywarp::vectors::Common<V, B>>                                      \
  __ANYWARP_HOST_DEVICE V& operator sign##=(V& a, const B& b) {                            \
    return a = __anywarp::vectors::map<__anywarp::vectors::Name, V>(a, b, __SIZE);         \
  }

__BINARY(Sum, +)
__BINARY(Difference, -)
__BINARY(Product, *)
__BINARY(Quotient, /)
__BINARY(Remainder, %)
__BINARY(And, &)
__BINARY(Or, |)
__BINARY(Xor, ^)
__BINARY(Left, <<)
__BINARY(Right, >>)

__OF_TWO __ANYWARP_HOST_DEVICE constexpr bool operator==(const A& a, const B& b) {
  return __anywarp::vectors::equal<V>(a, b, __SIZE);
}
__OF_TWO __ANYWARP_HOST_DEVICE constexpr bool operator!=(const A& a, const B& b) {
  return !__anywarp::vectors::equal<V>(a, b, __SIZE);
}

__OF_ONE __ANYWARP_HOST_DEVICE constexpr V operator-(const V& a) { return a * -1; }
__OF_ONE __ANYWARP_HOST_DEVICE constexpr V operator~(const V& a) { return a ^ -1; }

#define __STEP(sign)                                                                  \
  __OF_ONE __ANYWARP_HOST_DEVICE V& operator sign##sign(V& a) { return a sign##= 1; } \
  __OF_ONE __ANYWARP_HOST_DEVICE V operator sign##sign(V& a, int) {                   \
    const V before = a;                                                               \
    a sign##= 1;                                                                      \
    return before;                                                                    \
  }
__STEP(+)
__STEP(-)

#undef __VECTOR
#undef __VECTORS
#undef __PART
#undef __AT
#undef __MAP
#undef __SAME
#undef __EQUAL
#undef __OF_TWO
#undef __OF_ONE
#undef __SIZE
#undef __BINARY
#undef __STEP

}  // extern "C++"
