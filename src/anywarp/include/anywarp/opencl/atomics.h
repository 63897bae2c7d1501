// The atomic functions of OpenCL 1.x, which are relaxed, and those after C11.
#pragma once

#include "../ordered_atomics.h"
#include "types.h"

namespace __anywarp {
namespace opencl {

// The widest scope serves for all.
#define __ANYWARP_ORDERED(Result, name, parameters, ...)                                    \
  __ANYWARP_GENERIC Result atomic_##name##_explicit(__ANYWARP_LIST parameters,              \
                                                    memory_order order, memory_scope = 0) { \
    return __VA_ARGS__;                                                                     \
  }                                                                                         \
  __ANYWARP_GENERIC Result atomic_##name(__ANYWARP_LIST parameters) {                       \
    constexpr memory_order order = __ATOMIC_SEQ_CST;                                        \
    return __VA_ARGS__;                                                                     \
  }
#define __ANYWARP_LIST(...) __VA_ARGS__

#define __ANYWARP_RELAXED(name, parameters, ...)                       \
  __ANYWARP_GENERIC T atomic_##name parameters { return __VA_ARGS__; } \
  __ANYWARP_GENERIC T atom_##name parameters { return __VA_ARGS__; }

// The operand has another type when the object is an atomic_uintptr_t.
template <class T> using Operand = typename Unqualified<T>::Type;

#define __ANYWARP_UPDATE(name)                                      \
  __ANYWARP_ORDERED(T, fetch_##name, (T* object, Operand<T> value), \
                    __nv_atomic_fetch_##name(object, value, order)) \
  __ANYWARP_RELAXED(name, (T* object, T value),                     \
                    __nv_atomic_fetch_##name(object, value, __ATOMIC_RELAXED))

__ANYWARP_UPDATE(add)
__ANYWARP_UPDATE(sub)
__ANYWARP_UPDATE(min)
__ANYWARP_UPDATE(max)
__ANYWARP_UPDATE(and)
__ANYWARP_UPDATE(or)
__ANYWARP_UPDATE(xor)

// These move bits, so that they serve for floats too.
__ANYWARP_GENERIC Unsigned<T>* word(T* object) { return (Unsigned<T>*)object; }
__ANYWARP_GENERIC T exchange(T* object, T value, memory_order order) {
  return with_bits<T>(__nv_atomic_exchange_n(word(object), bits_of(value), order));
}
__ANYWARP_GENERIC bool compare_exchange(T* object, T* expected, T value, memory_order success,
                                        memory_order failure) {
  return __nv_atomic_compare_exchange_n(word(object), word(expected), bits_of(value), false,
                                        success, failure);
}

__ANYWARP_RELAXED(inc, (T* object), atomic_add(object, T(1)))
__ANYWARP_RELAXED(dec, (T* object), atomic_sub(object, T(1)))
__ANYWARP_RELAXED(xchg, (T* object, T value), exchange(object, value, __ATOMIC_RELAXED))
__ANYWARP_RELAXED(cmpxchg, (T* object, T old, T value),
                  (compare_exchange(object, &old, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED), old))

__ANYWARP_GENERIC void atomic_init(T* object, T value) { *object = value; }
__ANYWARP_ORDERED(T, load, (T* object), with_bits<T>(__nv_atomic_load_n(word(object), order)))
__ANYWARP_ORDERED(void, store, (T* object, T value),
                  __nv_atomic_store_n(word(object), bits_of(value), order))
__ANYWARP_ORDERED(T, exchange, (T* object, T value), exchange(object, value, order))
__ANYWARP_ORDERED(bool, flag_test_and_set, (T* flag), exchange(flag, T(1), order))
__ANYWARP_ORDERED(void, flag_clear, (T* flag), __nv_atomic_store_n(flag, 0, order))

#define __ANYWARP_COMPARE(strength)                                                            \
  __ANYWARP_GENERIC bool atomic_compare_exchange_##strength##_explicit(                        \
      T* object, T* expected, T value, memory_order success, memory_order failure,             \
      memory_scope = 0) {                                                                      \
    return compare_exchange(object, expected, value, success, failure);                        \
  }                                                                                            \
  __ANYWARP_GENERIC bool atomic_compare_exchange_##strength(T* object, T* expected, T value) { \
    return compare_exchange(object, expected, value, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);      \
  }

__ANYWARP_COMPARE(strong)
__ANYWARP_COMPARE(weak)

#undef __ANYWARP_ORDERED
#undef __ANYWARP_LIST
#undef __ANYWARP_RELAXED
#undef __ANYWARP_UPDATE
#undef __ANYWARP_COMPARE

}  // namespace opencl
}  // namespace __anywarp
