// Loads and stores with a cache policy, for any type. A CPU's caches are coherent, so the policy
// changes no result.
#pragma once

#include "base.h"

namespace __anywarp {

template <class T> struct Same { using Type = T; };

template <int bytes> struct Unit : Same<unsigned long long> {};
template <> struct Unit<1> : Same<unsigned char> {};
template <> struct Unit<2> : Same<unsigned short> {};
template <> struct Unit<4> : Same<unsigned> {};

}  // namespace __anywarp

// Some programs define this very template, to extend __ldg to their own types. The attribute
// makes ours a separate and better overload.
template <class T>
__ANYWARP_DEVICE T __ldg(const T* address) __attribute__((enable_if(true, ""))) {
  return *address;
}
template <class T> __ANYWARP_DEVICE T __ldca(const T* address) { return *address; }
template <class T> __ANYWARP_DEVICE T __ldcs(const T* address) { return *address; }
template <class T> __ANYWARP_DEVICE T __ldlu(const T* address) { return *address; }

// This skips a GPU's first cache in order to see what other blocks wrote. The fence costs no
// instruction, and keeps the optimiser from reusing an earlier value.
template <class T> __ANYWARP_DEVICE T __ldcg(const T* address) {
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  return *address;
}

// Programs poll with this, so it has to be volatile, and a volatile struct cannot be copied whole.
template <class T> __ANYWARP_DEVICE T __ldcv(const T* address) {
  using Unit = typename __anywarp::Unit<alignof(T)>::Type;
  typedef const volatile Unit __attribute__((may_alias)) Source;
  Unit units[sizeof(T) / sizeof(Unit)];
  for (unsigned i = 0; i < sizeof(T) / sizeof(Unit); i++) units[i] = ((Source*)address)[i];
  return __builtin_bit_cast(T, units);
}

#define __ANYWARP_STORE(name)                                                       \
  template <class T>                                                                \
  __ANYWARP_DEVICE void name(T* address, typename __anywarp::Same<T>::Type value) { \
    *address = value;                                                               \
  }

__ANYWARP_STORE(__stwb)
__ANYWARP_STORE(__stcg)
__ANYWARP_STORE(__stcs)
__ANYWARP_STORE(__stwt)

#undef __ANYWARP_STORE
