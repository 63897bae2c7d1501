// Moving a value of any type between lanes, a word at a time.
#pragma once

#include "warp.h"

namespace __anywarp {

template <class T, class Move> __ANYWARP_DEVICE T by_words(T value, Move move) {
  static_assert(__is_trivially_copyable(T), "lanes can exchange only trivially copyable types");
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

}  // namespace __anywarp
