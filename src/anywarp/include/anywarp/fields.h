// The operations on the bytes or halves of a word that the compiler knows, and gives to a
// processor's own instructions. `anywarp/compiler/middle/packed.py` has their meaning.
#pragma once

#include "base.h"

#define __ANYWARP_PACKED(function, name, ...)                               \
  __device__ __attribute__((const, nothrow)) unsigned function(__VA_ARGS__) \
      __asm__("llvm.anywarp.packed." name ".i32");

namespace __anywarp {
namespace packed {

// Each byte of `selectors` numbers one of the eight, by its low three bits.
__ANYWARP_PACKED(pick_bytes, "pick_bytes", unsigned low, unsigned high, unsigned selectors)

// Each function works field by field. A test gives all ones where it holds. A dot product adds to
// its third operand, and takes fields of this type times signed or unsigned ones of the same size.
template <class Field> struct Fields;

#define __ANYWARP_FIELDWISE(function, name) \
  static __ANYWARP_PACKED(function, name, unsigned, unsigned)
#define __ANYWARP_FIELDS(Field, sign, bits)                                                       \
  template <> struct Fields<Field> {                                                              \
    static constexpr unsigned ones = ~0u / ((1 << bits) - 1), tops = ones << (bits - 1);          \
    __ANYWARP_FIELDWISE(add, "add" #bits)                                                         \
    __ANYWARP_FIELDWISE(sub, "sub" #bits)                                                         \
    __ANYWARP_FIELDWISE(add_sat, sign "add_sat" #bits)                                            \
    __ANYWARP_FIELDWISE(sub_sat, sign "sub_sat" #bits)                                            \
    __ANYWARP_FIELDWISE(min, sign "min" #bits)                                                    \
    __ANYWARP_FIELDWISE(max, sign "max" #bits)                                                    \
    __ANYWARP_FIELDWISE(equal, "eq" #bits)                                                        \
    __ANYWARP_FIELDWISE(less, sign "lt" #bits)                                                    \
    static __ANYWARP_PACKED(dot_signed, "dot" #bits "_" sign "s", unsigned, unsigned, unsigned)   \
    static __ANYWARP_PACKED(dot_unsigned, "dot" #bits "_" sign "u", unsigned, unsigned, unsigned) \
  };

__ANYWARP_FIELDS(signed char, "s", 8)
__ANYWARP_FIELDS(unsigned char, "u", 8)
__ANYWARP_FIELDS(short, "s", 16)
__ANYWARP_FIELDS(unsigned short, "u", 16)

// `sum` plus the products of the fields of `a` and `b`, which are of one size.
template <class A, class B> __ANYWARP_DEVICE unsigned dot(unsigned a, unsigned b, unsigned sum) {
  if constexpr (B(-1) < 0) return Fields<A>::dot_signed(a, b, sum);
  else return Fields<A>::dot_unsigned(a, b, sum);
}

}  // namespace packed
}  // namespace __anywarp

#undef __ANYWARP_PACKED
#undef __ANYWARP_FIELDWISE
#undef __ANYWARP_FIELDS
