// Warp and block functions, for any warp size.
#pragma once

#include "base.h"
#include "primitives.h"

namespace __anywarp {

constexpr int width = __ANYWARP_WARP_SIZE__;
constexpr unsigned long long whole_warp = ~0ull >> (64 - width);
#ifdef __HIP__
constexpr bool is_hip = true;
#else
constexpr bool is_hip = false;
#endif

enum Vote { ballot_vote, all_vote, any_vote, uniform_vote };
enum Match { match_any, match_all };
enum Shuffle { shuffle_index, shuffle_up, shuffle_down, shuffle_xor };
enum Reduction {
  add, signed_min, signed_max, unsigned_min, unsigned_max, bit_and, bit_or, bit_xor
};

__ANYWARP_DEVICE unsigned lane() { return __anywarp_lane(width); }
__ANYWARP_DEVICE bool named_in(cudaLaneMask_t mask) { return mask >> lane() & 1; }

__ANYWARP_DEVICE cudaLaneMask_t vote(Vote kind, cudaLaneMask_t mask, bool yes) {
  return (cudaLaneMask_t)__anywarp_ballot(width, kind, mask, yes);
}

// The lane that a shuffle reads, by HIP's rule: a long step leaves the segment, and does not wrap.
__ANYWARP_DEVICE unsigned hip_shuffle_source(Shuffle kind, unsigned operand, int segment) {
  const int self = lane(), size = segment > width ? width : segment, first = self & -size;
  if (kind == shuffle_index) return first + (operand & (size - 1)) & (width - 1);
  const int source = kind == shuffle_up     ? self - operand
                     : kind == shuffle_down ? self + operand
                                            : self ^ operand;
  return (kind == shuffle_up ? source >= first : source < first + size) ? source & (width - 1)
                                                                        : self;
}

// The lane that a shuffle reads, by PTX's rule. A source out of range is the lane itself.
__ANYWARP_DEVICE unsigned shuffle_source(Shuffle kind, unsigned operand, int segment) {
  const int self = lane();
  const int offset = operand & (width - 1);
  const int fixed = segment > width ? 0 : (width - segment) & (width - 1);
  const int first = self & fixed, last = first | (~fixed & (width - 1));
  if (kind == shuffle_index) return first | (offset & ~fixed);
  if (kind == shuffle_up) return self - offset >= first ? self - offset : self;
  const int source = kind == shuffle_down ? self + offset : self ^ offset;
  return source <= last ? source : self;
}

template <class T>
__ANYWARP_DEVICE T shuffle(Shuffle kind, cudaLaneMask_t mask, T value, unsigned operand,
                           int segment) {
  const unsigned source = is_hip ? hip_shuffle_source(kind, operand, segment)
                                 : shuffle_source(kind, operand, segment);
  unsigned words[2];
  __builtin_memcpy(words, &value, sizeof value);
  words[0] = __anywarp_permute(width, kind, mask, words[0], source);
  if (sizeof value == 8) words[1] = __anywarp_permute(width, kind, mask, words[1], source);
  __builtin_memcpy(&value, words, sizeof value);
  return value;
}

template <class T>
__ANYWARP_DEVICE cudaLaneMask_t match(Match kind, cudaLaneMask_t mask, T value) {
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  return (cudaLaneMask_t)__anywarp_match(width, kind, mask, bits);
}

}  // namespace __anywarp

// clang has a builtin of this name, which cannot be redefined and would give an NVVM intrinsic.
#define __syncthreads __anywarp_syncthreads
__ANYWARP_DEVICE void __syncthreads() { __anywarp_barrier(0, 0, 0, 1); }
__ANYWARP_DEVICE int __syncthreads_count(int vote) { return __anywarp_barrier(0, 0, vote != 0, 1); }
__ANYWARP_DEVICE int __syncthreads_or(int vote) { return __syncthreads_count(vote) != 0; }
__ANYWARP_DEVICE int __syncthreads_and(int vote) { return __syncthreads_count(!vote) == 0; }
__ANYWARP_DEVICE void __barrier_sync(unsigned id) { __anywarp_barrier(id, 0, 0, 1); }
__ANYWARP_DEVICE void __barrier_sync_count(unsigned id, unsigned count) {
  __anywarp_barrier(id, count, 0, 1);
}

#ifdef __HIP__
// These came late to HIP, so ports define their own. A bare __syncwarp() there waits for no lane.
#define __ANYWARP_MASKED __ANYWARP_YIELDING __device__
#define __ANYWARP_USUAL_MASK __anywarp_active(__anywarp::width)
#else
#define __ANYWARP_MASKED __ANYWARP_DEVICE
#define __ANYWARP_USUAL_MASK ~cudaLaneMask_t(0)
#endif

__ANYWARP_MASKED void __syncwarp(cudaLaneMask_t mask = __ANYWARP_USUAL_MASK) {
  __anywarp_sync(__anywarp::width, mask);
}
__ANYWARP_MASKED cudaLaneMask_t __activemask() {
  return (cudaLaneMask_t)__anywarp_active(__anywarp::width);
}

__ANYWARP_MASKED cudaLaneMask_t __ballot_sync(cudaLaneMask_t mask, int vote) {
  return __anywarp::vote(__anywarp::ballot_vote, mask, vote);
}
__ANYWARP_MASKED int __any_sync(cudaLaneMask_t mask, int vote) {
  return __anywarp::vote(__anywarp::any_vote, mask, vote) != 0;
}
__ANYWARP_MASKED int __all_sync(cudaLaneMask_t mask, int vote) {
  return int(__anywarp::vote(__anywarp::all_vote, mask, !vote) == 0) & __anywarp::named_in(mask);
}
__ANYWARP_MASKED int __uni_sync(cudaLaneMask_t mask, int vote) {
  const cudaLaneMask_t yes = __anywarp::vote(__anywarp::uniform_vote, mask, vote);
  const cudaLaneMask_t no = __anywarp::vote(__anywarp::uniform_vote, mask, !vote);
  return (yes == 0) != (no == 0);
}

// The forms without a mask take whichever lanes are there.
__ANYWARP_DEVICE cudaLaneMask_t __ballot(int vote) { return __ballot_sync(__activemask(), vote); }
__ANYWARP_DEVICE int __any(int vote) { return __any_sync(__activemask(), vote); }
__ANYWARP_DEVICE int __all(int vote) { return __all_sync(__activemask(), vote); }

#define __ANYWARP_SHUFFLE(T, name, kind, Operand)                                        \
  __ANYWARP_MASKED T name##_sync(cudaLaneMask_t mask, T value, Operand operand,          \
                                 int width = __ANYWARP_WARP_SIZE__) {                    \
    return __anywarp::shuffle(__anywarp::kind, mask, value, operand, width);             \
  }                                                                                      \
  __ANYWARP_DEVICE T name(T value, Operand operand, int width = __ANYWARP_WARP_SIZE__) { \
    return name##_sync(__activemask(), value, operand, width);                           \
  }

#define __ANYWARP_EXCHANGES(T)                                                               \
  __ANYWARP_SHUFFLE(T, __shfl, shuffle_index, int)                                           \
  __ANYWARP_SHUFFLE(T, __shfl_up, shuffle_up, unsigned)                                      \
  __ANYWARP_SHUFFLE(T, __shfl_down, shuffle_down, unsigned)                                  \
  __ANYWARP_SHUFFLE(T, __shfl_xor, shuffle_xor, int)                                         \
  __ANYWARP_MASKED cudaLaneMask_t __match_any_sync(cudaLaneMask_t mask, T value) {           \
    return __anywarp::match(__anywarp::match_any, mask, value);                              \
  }                                                                                          \
  __ANYWARP_MASKED cudaLaneMask_t __match_all_sync(cudaLaneMask_t mask, T value, int* all) { \
    const cudaLaneMask_t same = __anywarp::match(__anywarp::match_all, mask, value);         \
    const cudaLaneMask_t present = __anywarp::match(__anywarp::match_all, mask, 0);          \
    *all = present != 0 && same == present;                                                  \
    return *all ? present : 0;                                                               \
  }

__ANYWARP_EXCHANGES(int)
__ANYWARP_EXCHANGES(unsigned)
__ANYWARP_EXCHANGES(long)
__ANYWARP_EXCHANGES(unsigned long)
__ANYWARP_EXCHANGES(long long)
__ANYWARP_EXCHANGES(unsigned long long)
__ANYWARP_EXCHANGES(float)
__ANYWARP_EXCHANGES(double)

#define __ANYWARP_REDUCE(T, name, kind)                                      \
  __ANYWARP_MASKED T __reduce_##name##_sync(cudaLaneMask_t mask, T value) {  \
    return __anywarp_reduce(__anywarp::width, __anywarp::kind, mask, value); \
  }

__ANYWARP_REDUCE(int, add, add)
__ANYWARP_REDUCE(int, min, signed_min)
__ANYWARP_REDUCE(int, max, signed_max)
__ANYWARP_REDUCE(unsigned, add, add)
__ANYWARP_REDUCE(unsigned, min, unsigned_min)
__ANYWARP_REDUCE(unsigned, max, unsigned_max)
__ANYWARP_REDUCE(unsigned, and, bit_and)
__ANYWARP_REDUCE(unsigned, or, bit_or)
__ANYWARP_REDUCE(unsigned, xor, bit_xor)

#undef __ANYWARP_MASKED
#undef __ANYWARP_USUAL_MASK
#undef __ANYWARP_SHUFFLE
#undef __ANYWARP_EXCHANGES
#undef __ANYWARP_REDUCE
