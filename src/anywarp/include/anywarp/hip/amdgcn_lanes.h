// AMD's built-ins that move data between lanes, over the same primitives as a shuffle.
// Their wave is the warp that the program sees, and they take whichever lanes are there.
#pragma once

#include "../device.h"
#include "../words.h"

namespace __anywarp {
namespace amdgcn {

constexpr int no_lane = -1;

// The value that `source` holds, or `otherwise` if that lane is idle or past the wave.
template <class T> __ANYWARP_DEVICE T read(T value, int source, T otherwise = T()) {
  const unsigned long long present = __activemask();
  const bool is_there = unsigned(source) < width && present >> source & 1;
  const T found = from_lane(shuffle_index, present, value, is_there ? source : lane());
  return is_there ? found : otherwise;
}

// The lane that a data-parallel primitive reads. A row is 16 lanes.
__ANYWARP_DEVICE int dpp_source(unsigned control) {
  const int self = lane(), row = self & ~15, place = self & 15, n = control & 15;
  if (control < 0x100) return self & ~3 | control >> 2 * (self & 3) & 3;  // quad_perm
  switch (control >> 4) {
    case 0x10: return place + n < 16 ? self + n : no_lane;  // row_shl
    case 0x11: return place >= n ? self - n : no_lane;      // row_shr
    case 0x12: return row | (place - n) & 15;               // row_ror
    case 0x15: return row | n;                              // row_share, row_newbcast
    case 0x16: return self ^ n;                             // row_xmask
  }
  switch (control) {
    case 0x130: return self + 1;                           // wave_shl
    case 0x134: return (self + 1) & (width - 1);           // wave_rol
    case 0x138: return self - 1;                           // wave_shr
    case 0x13c: return (self - 1) & (width - 1);           // wave_ror
    case 0x140: return self ^ 15;                          // row_mirror
    case 0x141: return self ^ 7;                           // row_half_mirror
    case 0x142: return row - 1;                            // row_bcast:15
    case 0x143: return self >= 32 ? 31 : no_lane;          // row_bcast:31
  }
  __anywarp_trap();
}

__host__ __device__ constexpr bool is_dpp_control(unsigned c) {
  return c < 0x170 && (c >> 4 == 0x13 ? c % 4 == 0 : c >> 4 != 0x14 || c < 0x144);
}

// The lane that ds_swizzle reads. All of its patterns stay within 32 lanes.
__ANYWARP_DEVICE int swizzle_source(unsigned pattern) {
  const unsigned self = lane(), half = self & 32, mask = pattern & 31, step = pattern >> 5 & 31;
  if (pattern >= 0xe000) {  // a butterfly of an FFT
    const unsigned reversed = __builtin_bitreverse32(self) >> 27;
    return half | reversed >> __builtin_popcount(mask) | self & mask;
  }
  if (pattern >= 0xc000)  // a rotation of the bits that the mask leaves
    return half | self & mask | (pattern & 0x400 ? self - step : self + step) & ~mask & 31;
  if (pattern >= 0x8000) return dpp_source(pattern & 0xff);
  return half | (self & mask | step) ^ pattern >> 10;
}

// The selector of this lane, from sixteen of four bits.
__ANYWARP_DEVICE int in_row(unsigned low, unsigned high) {
  return (lane() & 8 ? high : low) >> 4 * (lane() & 7) & 15;
}

// LLVM numbers its integer comparisons from 32.
template <class T> __ANYWARP_DEVICE bool compare(T a, T b, int predicate) {
  if (predicate < 34) return (a == b) == (predicate == 32);
  switch ((predicate - 34) % 4) {
    case 0: return a > b;
    case 1: return a >= b;
    case 2: return a < b;
    default: return a <= b;
  }
}

}  // namespace amdgcn
}  // namespace __anywarp

// A lane's place, and votes

__ANYWARP_DEVICE unsigned __builtin_amdgcn_wavefrontsize() { return warpSize; }

__ANYWARP_DEVICE unsigned __builtin_amdgcn_mbcnt_lo(unsigned mask, unsigned sum) {
  const unsigned self = __anywarp::lane(), below = self < 32 ? self : 32;
  return sum + (mask == ~0u ? below : __popc(mask & (1ull << below) - 1));
}
__ANYWARP_DEVICE unsigned __builtin_amdgcn_mbcnt_hi(unsigned mask, unsigned sum) {
  const unsigned self = __anywarp::lane(), below = self < 32 ? 0 : self - 32;
  return sum + (mask == ~0u ? below : __popc(mask & (1u << below) - 1));
}

__ANYWARP_DEVICE unsigned __builtin_amdgcn_ballot_w32(bool vote) { return __ballot(vote); }
__ANYWARP_DEVICE unsigned long __builtin_amdgcn_ballot_w64(bool vote) { return __ballot(vote); }
__ANYWARP_DEVICE unsigned long __builtin_amdgcn_read_exec() { return __activemask(); }
__ANYWARP_DEVICE unsigned __builtin_amdgcn_read_exec_lo() { return __activemask(); }
__ANYWARP_DEVICE unsigned __builtin_amdgcn_read_exec_hi() { return __activemask() >> 32; }

#define __COMPARISON(name, T, Signed, Unsigned)                                            \
  __ANYWARP_DEVICE unsigned long __builtin_amdgcn_##name(T a, T b, int predicate) {        \
    return __ballot(predicate < 38 ? __anywarp::amdgcn::compare<Unsigned>(a, b, predicate) \
                                   : __anywarp::amdgcn::compare<Signed>(a, b, predicate)); \
  }
__COMPARISON(uicmp, unsigned, int, unsigned)
__COMPARISON(sicmp, int, int, unsigned)
__COMPARISON(uicmpl, unsigned long, long, unsigned long)
__COMPARISON(sicmpl, long, long, unsigned long)
#undef __COMPARISON

// Reading other lanes

__ANYWARP_DEVICE int __builtin_amdgcn_readlane(int value, int source) {
  return __shfl(value, source);
}
__ANYWARP_DEVICE int __builtin_amdgcn_readfirstlane(int value) {
  return __shfl(value, __builtin_ctzll(__activemask()));
}

// An address is four times a lane's number.
__ANYWARP_DEVICE int __builtin_amdgcn_ds_bpermute(int address, int value) {
  return __anywarp::amdgcn::read(value, address >> 2 & (__anywarp::width - 1));
}

// Each lane sends. Of several values for one lane the highest lane's stays, and none gives zero.
__ANYWARP_DEVICE int __builtin_amdgcn_ds_permute(int address, int value) {
  unsigned long long senders = __activemask();
#pragma unroll
  for (int bit = 1; bit < __anywarp::width; bit *= 2) {
    const unsigned long long set = __ballot(address >> 2 & bit);
    senders &= __anywarp::lane() & bit ? set : ~set;
  }
  return __anywarp::amdgcn::read(value, 63 - __clzll(senders));
}

__ANYWARP_DEVICE int __builtin_amdgcn_ds_swizzle(int value, int pattern) {
  return __anywarp::amdgcn::read(value, __anywarp::amdgcn::swizzle_source(pattern & 0xffff));
}

// A lane keeps `old` if a mask leaves out its row or bank, or if it has no source and no `zeroes`.
#define __KNOWN_CONTROL                                                   \
  __attribute__((diagnose_if(!__anywarp::amdgcn::is_dpp_control(control), \
                             "this is not one of AMD's DPP controls", "error")))
template <class Old, class T>
__ANYWARP_DEVICE T __builtin_amdgcn_update_dpp(Old old, T value, unsigned control, unsigned rows,
                                               unsigned banks, bool zeroes) __KNOWN_CONTROL {
  using namespace __anywarp;
  const T found = amdgcn::read(value, amdgcn::dpp_source(control), zeroes ? T() : T(old));
  return rows >> lane() / 16 & banks >> lane() / 4 % 4 & 1 ? found : T(old);
}

// What a lane without a result gets is undefined on AMD's hardware, and zero here.
template <class T>
__ANYWARP_DEVICE T __builtin_amdgcn_mov_dpp(T value, unsigned control, unsigned rows,
                                            unsigned banks, bool zeroes) __KNOWN_CONTROL {
  return __builtin_amdgcn_update_dpp(T(), value, control, rows, banks, zeroes);
}
#undef __KNOWN_CONTROL

template <class T> __ANYWARP_DEVICE T __builtin_amdgcn_mov_dpp8(T value, unsigned selectors) {
  const unsigned self = __anywarp::lane();
  return __anywarp::amdgcn::read(value, self & ~7 | selectors >> 3 * (self & 7) & 7);
}

// An idle lane has no registers here, so it counts as absent even where it may be fetched from.
#define __PERMUTE_ROW(name, other_row)                                                          \
  __ANYWARP_DEVICE unsigned __builtin_amdgcn_##name(unsigned old, unsigned value, unsigned low, \
                                                    unsigned high, bool, bool zeroes) {         \
    const int row = __anywarp::lane() & ~15 ^ other_row;                                        \
    return __anywarp::amdgcn::read(value, row | __anywarp::amdgcn::in_row(low, high),           \
                                   zeroes ? 0 : old);                                           \
  }
__PERMUTE_ROW(permlane16, 0)
__PERMUTE_ROW(permlanex16, 16)
#undef __PERMUTE_ROW

__ANYWARP_DEVICE unsigned __builtin_amdgcn_permlane64(unsigned value) {
  return __anywarp::amdgcn::read(value, __anywarp::lane() ^ 32, value);
}

// HIP's own names for some of these.

#define __EXCHANGES(T, f)                                                               \
  __ANYWARP_DEVICE T __hip_ds_bpermute##f(int address, T value) {                       \
    return __builtin_bit_cast(T, __builtin_amdgcn_ds_bpermute(address, __BITS(value))); \
  }                                                                                     \
  __ANYWARP_DEVICE T __hip_ds_permute##f(int address, T value) {                        \
    return __builtin_bit_cast(T, __builtin_amdgcn_ds_permute(address, __BITS(value)));  \
  }                                                                                     \
  __ANYWARP_DEVICE T __hip_ds_swizzle##f(T value, int pattern) {                        \
    return __builtin_bit_cast(T, __builtin_amdgcn_ds_swizzle(__BITS(value), pattern));  \
  }
#define __BITS(value) __builtin_bit_cast(int, value)
__EXCHANGES(unsigned, )
__EXCHANGES(float, f)
#undef __EXCHANGES
#undef __BITS

#define __hip_move_dpp(...) __builtin_amdgcn_mov_dpp(__VA_ARGS__)
#define __mbcnt_lo(...) __builtin_amdgcn_mbcnt_lo(__VA_ARGS__)
#define __mbcnt_hi(...) __builtin_amdgcn_mbcnt_hi(__VA_ARGS__)
