// The atomic functions that take a memory order and a scope. The widest scope serves for all.
#pragma once

#include "base.h"

enum {
  __NV_ATOMIC_RELAXED = __ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME = __ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE = __ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE = __ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL = __ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST = __ATOMIC_SEQ_CST,
};

enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM,
};

namespace __anywarp {
template <class T> struct Unqualified {
  using Type = __remove_cv(T);
};
}  // namespace __anywarp

// Only the address decides the type, so that `__nv_atomic_add(&total, 1, ...)` fits any `total`.
#define __ANYWARP_VALUE typename __anywarp::Unqualified<T>::Type
#define __ANYWARP_ORDERED(Result, name, ...)                                       \
  template <class T>                                                               \
  __ANYWARP_DEVICE Result __nv_atomic_##name(T* address, ##__VA_ARGS__, int order, \
                                             int = __NV_THREAD_SCOPE_SYSTEM)

#define __ANYWARP_UPDATE(operation)                                              \
  __ANYWARP_ORDERED(__ANYWARP_VALUE, fetch_##operation, __ANYWARP_VALUE value) { \
    return __atomic_fetch_##operation(address, value, order);                    \
  }                                                                              \
  __ANYWARP_ORDERED(void, operation, __ANYWARP_VALUE value) {                    \
    __atomic_fetch_##operation(address, value, order);                           \
  }

__ANYWARP_UPDATE(add)
__ANYWARP_UPDATE(sub)
__ANYWARP_UPDATE(and)
__ANYWARP_UPDATE(or)
__ANYWARP_UPDATE(xor)
__ANYWARP_UPDATE(min)
__ANYWARP_UPDATE(max)

__ANYWARP_ORDERED(void, load, __ANYWARP_VALUE* result) { __atomic_load(address, result, order); }
__ANYWARP_ORDERED(void, store, __ANYWARP_VALUE* value) { __atomic_store(address, value, order); }
__ANYWARP_ORDERED(void, exchange, __ANYWARP_VALUE* value, __ANYWARP_VALUE* old) {
  __atomic_exchange(address, value, old, order);
}
__ANYWARP_ORDERED(bool, compare_exchange, __ANYWARP_VALUE* expected, __ANYWARP_VALUE* value, bool,
                  int order_on_success) {
  return __atomic_compare_exchange(address, expected, value, false, order_on_success, order);
}

__ANYWARP_ORDERED(__ANYWARP_VALUE, load_n) { return __atomic_load_n(address, order); }
__ANYWARP_ORDERED(void, store_n, __ANYWARP_VALUE value) { __atomic_store_n(address, value, order); }
__ANYWARP_ORDERED(__ANYWARP_VALUE, exchange_n, __ANYWARP_VALUE value) {
  return __atomic_exchange_n(address, value, order);
}
__ANYWARP_ORDERED(bool, compare_exchange_n, __ANYWARP_VALUE* expected, __ANYWARP_VALUE value, bool,
                  int order_on_success) {
  return __atomic_compare_exchange_n(address, expected, value, false, order_on_success, order);
}

#undef __ANYWARP_VALUE
#undef __ANYWARP_ORDERED
#undef __ANYWARP_UPDATE

__ANYWARP_DEVICE void __nv_atomic_thread_fence(int order, int = __NV_THREAD_SCOPE_SYSTEM) {
  __atomic_thread_fence(order);
}
