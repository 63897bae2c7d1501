// The functions that work across a vector's lanes: geometry, `any` and `all`, and shuffles.
#pragma once

#include "integers.h"

namespace __anywarp {
namespace opencl {

template <class V> __ANYWARP_DEVICE int any(V x) {
  bool found = false;
  each_lane<V>([&](int lane) { found |= top_bit(at(x, lane)); });
  return found;
}
template <class V> __ANYWARP_DEVICE int all(V x) { return !any(V(~x)); }

template <class V, class Index, int N>
__ANYWARP_DEVICE Vector<Element<V>, N> shuffle(V x, Vector<Index, N> lanes) {
  return generate<Vector<Element<V>, N>>([=](int n) { return at(x, lanes[n] % Lanes<V>::count); });
}
template <class V, class Index, int N>
__ANYWARP_DEVICE Vector<Element<V>, N> shuffle2(V x, V y, Vector<Index, N> lanes) {
  const auto first = shuffle(x, lanes), second = shuffle(y, lanes);
  return generate<Vector<Element<V>, N>>(
      [=](int n) { return lanes[n] & Lanes<V>::count ? second[n] : first[n]; });
}

template <class V> __ANYWARP_DEVICE Element<V> dot(V a, V b) {
  auto sum = wide(at(a, 0)) * at(b, 0);
  each_lane<V>([&](int lane) { if (lane) sum += wide(at(a, lane)) * at(b, lane); });
  return sum;
}

// The dot product of four bytes is signed if either vector is.
template <class A, class B> __ANYWARP_DEVICE int dot_of_bytes(A a, B b) {
  return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}
#define __ANYWARP_DOT(A, B, Sum, suffix)                                                      \
  __ANYWARP_DEVICE Sum dot(Vector<A, 4> a, Vector<B, 4> b) { return dot_of_bytes(a, b); }     \
  __ANYWARP_DEVICE Sum dot_acc_sat(Vector<A, 4> a, Vector<B, 4> b, Sum sum) {                 \
    return add_sat(dot(a, b), sum);                                                           \
  }                                                                                           \
  __ANYWARP_DEVICE Sum dot_4x8packed_##suffix(uint a, uint b) {                               \
    return dot(with_bits<Vector<A, 4>>(a), with_bits<Vector<B, 4>>(b));                       \
  }                                                                                           \
  __ANYWARP_DEVICE Sum dot_acc_sat_4x8packed_##suffix(uint a, uint b, Sum sum) {              \
    return add_sat(dot_4x8packed_##suffix(a, b), sum);                                        \
  }

__ANYWARP_DOT(uchar, uchar, uint, uu_uint)
__ANYWARP_DOT(schar, schar, int, ss_int)
__ANYWARP_DOT(uchar, schar, int, us_int)
__ANYWARP_DOT(schar, uchar, int, su_int)

#undef __ANYWARP_DOT

template <class V> __ANYWARP_DEVICE V cross(V a, V b) {
  V product = 0;
  product.xyz = a.yzx * b.zxy - a.zxy * b.yzx;
  return product;
}

// Unlike the `fast_` forms, these neither overflow nor underflow on the way.
template <class V> __ANYWARP_DEVICE auto exact_length(V x) {
  decltype(wide(at(x, 0))) sides[Lanes<V>::count];
  each_lane<V>([&](int lane) { sides[lane] = at(x, lane); });
  return math::length(Lanes<V>::count, sides);
}
__ANYWARP_DEVICE math::Length scaled(math::Length length) { return length; }
__ANYWARP_DEVICE math::Length scaled(double length) { return {{length, 0}, 1}; }

template <class V> __ANYWARP_DEVICE Element<V> length(V x) {
  const math::Length found = scaled(exact_length(x));
  return found.scaled.high / found.factor;
}
template <class V> __ANYWARP_DEVICE Element<V> distance(V a, V b) { return length(V(a - b)); }
template <class V> __ANYWARP_DEVICE V normalize(V x) {
  bool infinite = false;
  each_lane<V>([&](int lane) { infinite |= math::fabs(at(x, lane)) == math::infinity; });
  // Beside an infinity, any finite lane is nothing.
  const V finite = generate<V>([=](int lane) {
    const auto side = wide(at(x, lane));
    const auto unit = math::copysign<decltype(wide(side))>(1, side);
    return !infinite ? side : math::fabs(side) == math::infinity ? unit : 0 * side;
  });
  const math::Length found = scaled(exact_length(finite));
  const double inverse = found.scaled.high == 0 ? 1 : 1 / found.scaled.high;
  return generate<V>([=](int lane) { return at(finite, lane) * found.factor * inverse; });
}

template <class V> __ANYWARP_DEVICE Element<V> fast_length(V x) { return math::sqrt(dot(x, x)); }
template <class V> __ANYWARP_DEVICE Element<V> fast_distance(V a, V b) {
  return fast_length(V(a - b));
}
template <class V> __ANYWARP_DEVICE V fast_normalize(V x) {
  const Element<V> square = dot(x, x);
  return x * math::select<Element<V>>(square == 0, 1, math::rsqrt(square));
}

}  // namespace opencl
}  // namespace __anywarp
