// AMD's built-ins that work within a lane: bytes and bit fields, dot products, and quick math.
#pragma once

#include "../device.h"

namespace __anywarp {
namespace amdgcn {

// Field `index` of a word's fields of `bits`.
template <int bits> __ANYWARP_DEVICE int field(unsigned word, int index, bool is_signed) {
  const unsigned top = word << (32 - bits * (index + 1));
  return is_signed ? int(top) >> (32 - bits) : top >> (32 - bits);
}

// The fields are of the signed type `S`, or of the unsigned `U`.
template <class S, class U>
__ANYWARP_DEVICE unsigned dot_of(bool signed_a, unsigned a, bool signed_b, unsigned b,
                                 unsigned sum) {
  return signed_a   ? signed_b ? packed::dot<S, S>(a, b, sum) : packed::dot<S, U>(a, b, sum)
         : signed_b ? packed::dot<U, S>(a, b, sum)
                    : packed::dot<U, U>(a, b, sum);
}

// `Sum` is int or unsigned, and sets the range to saturate to.
template <int bits, class Sum>
__ANYWARP_DEVICE Sum dot(bool signed_a, unsigned a, bool signed_b, unsigned b, Sum sum,
                         bool saturate) {
  if (bits == 8 && !saturate)
    return dot_of<signed char, unsigned char>(signed_a, a, signed_b, b, sum);
  if (bits == 16 && !saturate) return dot_of<short, unsigned short>(signed_a, a, signed_b, b, sum);
  long long total = sum;
#pragma unroll
  for (int i = 0; i < 32 / bits; i++)
    total += (long long)field<bits>(a, i, signed_a) * field<bits>(b, i, signed_b);
  const long long least = Sum(-1) < 0 ? INT_MIN : 0, most = least + UINT_MAX;
  return saturate ? math::clamp(total, least, most) : total;
}

// A pair of 16-bit numbers, whichever vector or struct holds it.
template <class Pair> __ANYWARP_DEVICE unsigned word_of(const Pair& pair) {
  static_assert(sizeof pair == 4, "this takes a pair of 16-bit numbers");
  unsigned word;
  __builtin_memcpy(&word, &pair, sizeof word);
  return word;
}
__ANYWARP_DEVICE float half_in(unsigned word, int index) {
  return __builtin_bit_cast(_Float16, (unsigned short)(word >> 16 * index));
}

}  // namespace amdgcn
}  // namespace __anywarp

// Bytes and bits

// Selectors 0 to 7 take a byte, 8 to 11 the sign of an odd byte, 12 zeros, and any more ones.
__ANYWARP_DEVICE unsigned __builtin_amdgcn_perm(unsigned high, unsigned low, unsigned selectors) {
  using namespace __anywarp::packed;
  using Bytes = Fields<unsigned char>;
  const unsigned plain = Bytes::less(selectors, 0x08080808), odd = selectors << 1 | Bytes::ones;
  const unsigned bytes = pick_bytes(low, high, (selectors & plain) | (odd & ~plain));
  const unsigned signs = Fields<signed char>::less(bytes, 0) & Bytes::less(selectors, 0x0c0c0c0c);
  return (bytes & plain) | (signs & ~plain) | Bytes::less(0x0c0c0c0c, selectors);
}

__ANYWARP_DEVICE unsigned __builtin_amdgcn_alignbit(unsigned high, unsigned low, unsigned shift) {
  return __funnelshift_r(low, high, shift);
}
__ANYWARP_DEVICE unsigned __builtin_amdgcn_alignbyte(unsigned high, unsigned low, unsigned shift) {
  return __funnelshift_r(low, high, 8 * shift);
}
__ANYWARP_DEVICE unsigned __builtin_amdgcn_ubfe(unsigned x, unsigned offset, unsigned length) {
  return x >> offset % 32 & (1u << length % 32) - 1;
}
__ANYWARP_DEVICE unsigned __builtin_amdgcn_sbfe(unsigned x, unsigned offset, unsigned length) {
  const unsigned sign = 1u << length % 32 >> 1;
  return (__builtin_amdgcn_ubfe(int(x) >> offset % 32, 0, length) ^ sign) - sign;
}
__ANYWARP_DEVICE unsigned __builtin_amdgcn_sad_u8(unsigned a, unsigned b, unsigned sum) {
#pragma unroll
  for (int i = 0; i < 32; i += 8) sum = __usad(a >> i & 0xff, b >> i & 0xff, sum);
  return sum;
}

// Dot products

#define __DOTS(count, bits)                                                                      \
  __ANYWARP_DEVICE int __builtin_amdgcn_sudot##count(bool signed_a, int a, bool signed_b, int b, \
                                                     int sum, bool saturate) {                   \
    return __anywarp::amdgcn::dot<bits>(signed_a, a, signed_b, b, sum, saturate);                \
  }                                                                                              \
  __ANYWARP_DEVICE int __builtin_amdgcn_sdot##count(int a, int b, int sum, bool saturate) {      \
    return __anywarp::amdgcn::dot<bits>(true, a, true, b, sum, saturate);                        \
  }                                                                                              \
  __ANYWARP_DEVICE unsigned __builtin_amdgcn_udot##count(unsigned a, unsigned b, unsigned sum,   \
                                                         bool saturate) {                        \
    return __anywarp::amdgcn::dot<bits>(false, a, false, b, sum, saturate);                      \
  }
__DOTS(4, 8)
__DOTS(8, 4)
#undef __DOTS

template <class Pair>
__ANYWARP_DEVICE int __builtin_amdgcn_sdot2(Pair a, Pair b, int sum, bool saturate) {
  using namespace __anywarp::amdgcn;
  return dot<16>(true, word_of(a), true, word_of(b), sum, saturate);
}
template <class Pair>
__ANYWARP_DEVICE unsigned __builtin_amdgcn_udot2(Pair a, Pair b, unsigned sum, bool saturate) {
  using namespace __anywarp::amdgcn;
  return dot<16>(false, word_of(a), false, word_of(b), sum, saturate);
}
template <class Pair>
__ANYWARP_DEVICE float __builtin_amdgcn_fdot2(Pair a, Pair b, float sum, bool saturate) {
  using namespace __anywarp::amdgcn;
#pragma unroll
  for (int i = 0; i < 2; i++) sum = fmaf(half_in(word_of(a), i), half_in(word_of(b), i), sum);
  return saturate ? __saturatef(sum) : sum;
}

#define __MIXED_DOT(Vector, Sum, name)                                             \
  __ANYWARP_DEVICE Sum amd_mixed_dot(Vector a, Vector b, Sum sum, bool saturate) { \
    using __anywarp::amdgcn::word_of;                                              \
    return __builtin_amdgcn_##name(word_of(a), word_of(b), sum, saturate);         \
  }
__MIXED_DOT(short2, int, sdot2)
__MIXED_DOT(ushort2, unsigned, udot2)
__MIXED_DOT(char4, int, sdot4)
__MIXED_DOT(uchar4, unsigned, udot4)
__MIXED_DOT(int, int, sdot8)
__MIXED_DOT(unsigned, unsigned, udot8)
#undef __MIXED_DOT

// Math. AMD's logarithm is to base 2, and its angles are in turns.

#define __QUICK(T, f)                                                              \
  __ANYWARP_DEVICE T __builtin_amdgcn_rcp##f(T x) { return 1 / x; }                \
  __ANYWARP_DEVICE T __builtin_amdgcn_sqrt##f(T x) { return sqrt(x); }             \
  __ANYWARP_DEVICE T __builtin_amdgcn_rsq##f(T x) { return rsqrt(x); }             \
  __ANYWARP_DEVICE T __builtin_amdgcn_ldexp##f(T x, int n) { return ldexp(x, n); } \
  __ANYWARP_DEVICE T __builtin_amdgcn_fract##f(T x) {                              \
    const T part = x - floor(x);                                                   \
    return part == 1 ? nextafter(T(1), T(0)) : part;                               \
  }
__QUICK(float, f)
__QUICK(double, )
#undef __QUICK

__ANYWARP_DEVICE float __builtin_amdgcn_exp2f(float x) { return exp2f(x); }
__ANYWARP_DEVICE float __builtin_amdgcn_logf(float x) { return log2f(x); }
__ANYWARP_DEVICE float __builtin_amdgcn_sinf(float x) { return sinpif(2 * x); }
__ANYWARP_DEVICE float __builtin_amdgcn_cosf(float x) { return cospif(2 * x); }
__ANYWARP_DEVICE float __builtin_amdgcn_fmed3f(float a, float b, float c) {
  const bool has_nan = (a != a) | (b != b) | (c != c);
  return has_nan ? fminf(fminf(a, b), c) : fmaxf(fminf(a, b), fminf(fmaxf(a, b), c));
}
