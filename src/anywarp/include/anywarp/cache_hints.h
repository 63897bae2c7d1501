// Loads and stores with a cache operator, for any type. `cg`, `cv` and `wt` pass by a processor's
// own cache, which is how blocks trade data, so they are volatile. The others only advise it.
#pragma once

#include "base.h"

namespace __anywarp {

template <class T> struct Same { using Type = T; };

template <int bytes> struct Unit : Same<unsigned __int128> {};
template <> struct Unit<1> : Same<unsigned char> {};
template <> struct Unit<2> : Same<unsigned short> {};
template <> struct Unit<4> : Same<unsigned> {};
template <> struct Unit<8> : Same<unsigned long long> {};

// A value as the widest pieces that a GPU moves at once. A flag may ride with its data in one.
template <class T> struct Pieces {
  typedef typename Unit<alignof(T)>::Type __attribute__((may_alias)) Piece;
  static constexpr unsigned count = sizeof(T) / sizeof(Piece);
  static constexpr bool must_be_atomic = sizeof(Piece) > 8;  // or a CPU would split it
  Piece each[count];
};

template <class T> __ANYWARP_DEVICE T load_past_cache(const T* address) {
  auto* from = (const volatile typename Pieces<T>::Piece*)address;
  Pieces<T> value;
  for (unsigned i = 0; i < value.count; i++)
    value.each[i] = value.must_be_atomic ? __atomic_load_n(from + i, __ATOMIC_RELAXED) : from[i];
  return __builtin_bit_cast(T, value);
}

template <class T> __ANYWARP_DEVICE void store_past_cache(T* address, const T& whole) {
  auto* to = (volatile typename Pieces<T>::Piece*)address;
  Pieces<T> value;
  __builtin_memcpy(&value, (const void*)__builtin_addressof(whole), sizeof value);
  for (unsigned i = 0; i < value.count; i++) {
    if (value.must_be_atomic)
      __atomic_store_n(to + i, value.each[i], __ATOMIC_RELAXED);
    else
      to[i] = value.each[i];
  }
}

// Unlike a plain load, this is made each time, so it sees what the rest of the block writes.
template <class T> __ANYWARP_SCOPE(block) __ANYWARP_DEVICE T load_again(const T* address) {
#if defined(__ANYWARP_NVIDIA__) || defined(__ANYWARP_AMD__)
  auto* from = (const typename Pieces<T>::Piece*)address;
  Pieces<T> value;
  for (unsigned i = 0; i < value.count; i++)
    value.each[i] = __atomic_load_n(from + i, __ATOMIC_RELAXED);
  return __builtin_bit_cast(T, value);
#else
  __atomic_signal_fence(__ATOMIC_ACQUIRE);  // no instruction, and lanes can still load together
  return *address;
#endif
}

}  // namespace __anywarp

// Some programs define this very template, to extend __ldg to their own types. The attribute
// makes ours a separate and better overload.
template <class T>
__ANYWARP_DEVICE T __ldg(const T* address) __attribute__((enable_if(true, ""))) {
  return *address;
}

#define __ANYWARP_LOAD(name, how) \
  template <class T> __ANYWARP_DEVICE T name(const T* address) { return __anywarp::how(address); }

__ANYWARP_LOAD(__ldca, load_again)
__ANYWARP_LOAD(__ldcs, load_again)
__ANYWARP_LOAD(__ldlu, load_again)
__ANYWARP_LOAD(__ldcg, load_past_cache)
__ANYWARP_LOAD(__ldcv, load_past_cache)

#define __ANYWARP_STORE(name, ...)                                                  \
  template <class T>                                                                \
  __ANYWARP_DEVICE void name(T* address, typename __anywarp::Same<T>::Type value) { \
    __VA_ARGS__;                                                                    \
  }

__ANYWARP_STORE(__stwb, *address = value)
__ANYWARP_STORE(__stcs, *address = value)
__ANYWARP_STORE(__stcg, __anywarp::store_past_cache(address, value))
__ANYWARP_STORE(__stwt, __anywarp::store_past_cache(address, value))

#undef __ANYWARP_LOAD
#undef __ANYWARP_STORE
