// Moving a value of any type between threads, a word at a time.
#pragma once

#include "basic.h"

namespace __anywarp {
namespace groups {

template <class T, class Move> __ANYWARP_DEVICE T by_words(T value, Move move) {
  static_assert(__is_trivially_copyable(T), "a group can exchange only trivially copyable types");
  unsigned words[(sizeof value + 3) / 4] = {};
  __builtin_memcpy(words, (const void*)__builtin_addressof(value), sizeof value);
  for (unsigned& word : words) word = move(word);
  __builtin_memcpy((void*)__builtin_addressof(value), words, sizeof value);
  return value;
}

// Lanes that call different functions do not meet, so `kind` is the caller's.
template <class T>
__ANYWARP_DEVICE T from_lane(Shuffle kind, cudaLaneMask_t mask, T value, unsigned source) {
  return by_words(value, [=](unsigned word) {
    return __anywarp_permute(width, kind, mask, word, source & (width - 1));
  });
}

// The lanes that bring the same bytes.
template <class T> __ANYWARP_DEVICE cudaLaneMask_t lanes_with(cudaLaneMask_t mask, T value) {
  static_assert(sizeof value <= 8, "a group can match values of up to 8 bytes");
  return match(match_any, mask, value);
}

// A word for each thread of the block. Only kernels with tiles wider than the warp have it.
static __device__ inline unsigned* mailboxes() {
  __shared__ unsigned words[1024];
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
