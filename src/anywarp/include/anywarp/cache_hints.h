// Loads and stores with a cache policy, for any type. A CPU's caches are coherent, so the policy
// changes no result.
#pragma once

#include "base.h"

namespace __anywarp {

template <class T> struct Same { using Type = T; };

// A load that skips a GPU's first cache is how some programs poll memory, so it must be repeated
// each time. The fence costs no instruction and only keeps the optimiser from reusing a value.
template <class T> __ANYWARP_DEVICE T load_afresh(const T* address) {
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  return *address;
}

}  // namespace __anywarp

template <class T> __ANYWARP_DEVICE T __ldg(const T* address) { return *address; }
template <class T> __ANYWARP_DEVICE T __ldca(const T* address) { return *address; }
template <class T> __ANYWARP_DEVICE T __ldcs(const T* address) { return *address; }
template <class T> __ANYWARP_DEVICE T __ldlu(const T* address) { return *address; }
template <class T> __ANYWARP_DEVICE T __ldcg(const T* address) {
  return __anywarp::load_afresh(address);
}
template <class T> __ANYWARP_DEVICE T __ldcv(const T* address) {
  return __anywarp::load_afresh(address);
}

#define __ANYWARP_STORE(name)                                                            \
  template <class T>                                                                     \
  __ANYWARP_DEVICE void name(T* address, typename __anywarp::Same<T>::Type value) {      \
    *address = value;                                                                    \
  }

__ANYWARP_STORE(__stwb)
__ANYWARP_STORE(__stcg)
__ANYWARP_STORE(__stcs)
__ANYWARP_STORE(__stwt)

#undef __ANYWARP_STORE
