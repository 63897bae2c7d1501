// Integer intrinsics.
#pragma once

#include "fields.h"

// ROCm has the other signedness for these results.
namespace __anywarp {
#ifdef __HIP__
using BitCount = unsigned;
using Product24 = int;
#else
using BitCount = int;
using Product24 = unsigned;
#endif
}  // namespace __anywarp

__ANYWARP_DEVICE __anywarp::BitCount __popc(unsigned x) { return __builtin_popcount(x); }
__ANYWARP_DEVICE __anywarp::BitCount __popcll(unsigned long long x) {
  return __builtin_popcountll(x);
}
__ANYWARP_DEVICE int __clz(int x) { return __builtin_clzg(unsigned(x), 32); }
__ANYWARP_DEVICE int __clzll(long long x) { return __builtin_clzg((unsigned long long)x, 64); }
__ANYWARP_DEVICE int __ffs(int x) { return __builtin_ffs(x); }
__ANYWARP_DEVICE int __ffsll(long long x) { return __builtin_ffsll(x); }
__ANYWARP_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__ANYWARP_DEVICE unsigned long long __brevll(unsigned long long x) {
  return __builtin_bitreverse64(x);
}

namespace __anywarp {

// The position of the |offset|-th set bit from `base`, upwards or downwards. Offset 0 asks for
// the bit at `base` itself. All ones means that there is none.
template <class Mask> __ANYWARP_DEVICE unsigned nth_set_bit(Mask mask, unsigned base, int offset) {
  if (base >= 8 * sizeof mask) return ~0u;
  if (offset == 0) return mask >> base & 1 ? base : ~0u;
  const int step = offset > 0 ? 1 : -1;
  for (unsigned position = base; position < 8 * sizeof mask; position += step)
    if (mask >> position & 1 && (offset -= step) == 0) return position;
  return ~0u;
}

}  // namespace __anywarp

__ANYWARP_DEVICE unsigned __fns(unsigned mask, unsigned base, int offset) {
  return __anywarp::nth_set_bit(mask, base, offset);
}

__ANYWARP_DEVICE unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  const unsigned pairs = (selectors & 0xff) | (selectors & 0xff00) << 8;
  return __anywarp::packed::pick_bytes(low, high, (pairs | pairs << 4) & 0x07070707);
}

__ANYWARP_DEVICE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __builtin_elementwise_fshl(high, low, shift);
}
__ANYWARP_DEVICE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __builtin_elementwise_fshr(high, low, shift);
}
__ANYWARP_DEVICE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return shift < 32 ? __funnelshift_l(low, high, shift) : low;
}
__ANYWARP_DEVICE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return shift < 32 ? __funnelshift_r(low, high, shift) : high;
}

__ANYWARP_DEVICE int __mulhi(int x, int y) { return (long long)x * y >> 32; }
__ANYWARP_DEVICE unsigned __umulhi(unsigned x, unsigned y) {
  return (unsigned long long)x * y >> 32;
}
// By halves, because vector units have no 128-bit product.
__ANYWARP_DEVICE unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  const unsigned long long x_low = unsigned(x), y_low = unsigned(y);
  const unsigned long long first = (x >> 32) * y_low + (x_low * y_low >> 32);
  const unsigned long long second = x_low * (y >> 32) + unsigned(first);
  return (x >> 32) * (y >> 32) + (first >> 32) + (second >> 32);
}
__ANYWARP_DEVICE long long __mul64hi(long long x, long long y) {
  return __umul64hi(x, y) - (x >> 63 & y) - (y >> 63 & x);
}
__ANYWARP_DEVICE int __mul24(int x, int y) {
  return unsigned(int(unsigned(x) << 8) >> 8) * unsigned(int(unsigned(y) << 8) >> 8);
}
__ANYWARP_DEVICE __anywarp::Product24 __umul24(unsigned x, unsigned y) {
  return (x & 0xffffff) * (y & 0xffffff);
}

__ANYWARP_DEVICE unsigned __sad(int x, int y, unsigned sum) {
  return sum + (x > y ? unsigned(x) - y : unsigned(y) - x);
}
__ANYWARP_DEVICE unsigned __usad(unsigned x, unsigned y, unsigned sum) {
  return sum + (x > y ? x - y : y - x);
}

// Averages that cannot overflow, rounded down or up.
__ANYWARP_DEVICE int __hadd(int x, int y) { return (x & y) + ((x ^ y) >> 1); }
__ANYWARP_DEVICE int __rhadd(int x, int y) { return (x | y) - ((x ^ y) >> 1); }
__ANYWARP_DEVICE unsigned __uhadd(unsigned x, unsigned y) { return (x & y) + ((x ^ y) >> 1); }
__ANYWARP_DEVICE unsigned __urhadd(unsigned x, unsigned y) { return (x | y) - ((x ^ y) >> 1); }

__ANYWARP_HOST_DEVICE unsigned short __nv_bswap16(unsigned short x) { return __builtin_bswap16(x); }
__ANYWARP_HOST_DEVICE unsigned __nv_bswap32(unsigned x) { return __builtin_bswap32(x); }
__ANYWARP_HOST_DEVICE unsigned long long __nv_bswap64(unsigned long long x) {
  return __builtin_bswap64(x);
}
