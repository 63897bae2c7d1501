// Matching lanes, and moving a value between threads of different warps.
#pragma once

#include "../words.h"
#include "basic.h"

namespace __anywarp {
namespace groups {

using __anywarp::by_words;
using __anywarp::from_lane;

// The lanes that bring the same bytes.
template <class T> __ANYWARP_DEVICE cudaLaneMask_t lanes_with(cudaLaneMask_t mask, T value) {
  static_assert(sizeof value <= 8, "a group can match values of up to 8 bytes");
  return match(match_any, mask, value);
}

// A word for each thread of the block. Only kernels with tiles wider than the warp have it, and the
// name keeps it from counting as their shared memory.
static __device__ inline unsigned* mailboxes() {
  __shared__ unsigned words[1024] __asm__("anywarp.mailboxes");
  return words;
}
__ANYWARP_DEVICE unsigned* mailboxes(unsigned size) {
  return mailboxes() + (rank_in_block() & -size);
}

// A thread that has exited posts nothing, so a reader first empties the box that it will read.
__ANYWARP_DEVICE void empty_box(unsigned* box) { __atomic_store_n(box, 0, __ATOMIC_RELAXED); }

// Every thread of a run of `size` posts a word, and then `read` sees them all.
template <class Read>
__ANYWARP_DEVICE auto post(unsigned size, unsigned word, Read read) -> decltype(read(nullptr)) {
  mailboxes()[rank_in_block()] = word;
  sync_warps(size);
  const auto result = read(mailboxes(size));
  sync_warps(size);
  return result;
}

__ANYWARP_DEVICE unsigned from_thread(unsigned size, unsigned word, unsigned rank) {
  empty_box(mailboxes(size) + rank);
  sync_warps(size);
  return post(size, word, [=](unsigned* words) { return words[rank]; });
}

// The bits that any thread of the run brings.
__ANYWARP_DEVICE unsigned union_of(unsigned size, unsigned bits) {
  unsigned* const box = mailboxes(size);
  empty_box(box);
  sync_warps(size);
  atomicOr(box, bits);
  sync_warps(size);
  bits = *box;
  sync_warps(size);
  return bits;
}

}  // namespace groups
}  // namespace __anywarp
