// Floating-point operands that are hard to get right: limits, ties, subnormals and cancellation.
#pragma once

#include <cmath>
#include <limits>

#include "device_rows.h"

template <class T> struct Triple { T a, b, c; };
struct Reals {
  Triple<float> f;
  Triple<double> d;
  u64 n;
};

// Few bits make exact results and ties likely.
template <class T> T random_real(int exponent) {
  const int bits = random_bits() % 2 ? std::numeric_limits<T>::digits : 1 + random_bits() % 20;
  const T size = std::ldexp(T(random_bits() >> (64 - bits) | 1), exponent - bits);
  return random_bits() % 2 ? size : -size;
}

template <class T> Triple<T> hard_triple(int i) {
  using Limits = std::numeric_limits<T>;
  const T edges[16] = {0, -T(0), 1, -1, 0.5, -2.5, 3, 1 + Limits::epsilon(), Limits::min(),
                       Limits::denorm_min(), -3 * Limits::denorm_min(), Limits::max(),
                       -Limits::max(), Limits::infinity(), -Limits::infinity(),
                       Limits::quiet_NaN()};
  if (i < 4096) return {edges[i % 16], edges[i / 16 % 16], edges[i / 256]};
  const int reach = i % 2 ? 70 : Limits::max_exponent + Limits::digits;
  const auto any = [&] { return random_real<T>(int(random_bits() % (2 * reach)) - reach); };
  Triple<T> t = {any(), any(), any()};
  if (i % 5 == 0) t.c = -(t.a * t.b);
  if (i % 5 == 1 && std::isnormal(t.a)) t.b = random_real<T>(std::ilogb(t.a) - i % 7);
  return t;
}

inline std::vector<Reals> hard_reals() {
  std::vector<Reals> all;
  for (int i = 0; i < 16384; i++) {
    const u64 n = (i % 3 ? random_bits() : ~u64(i % 8)) >> i % 64;
    all.push_back({hard_triple<float>(i), hard_triple<double>(i), i / 64 % 2 ? n : -n});
  }
  return all;
}
