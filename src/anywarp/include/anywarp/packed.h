// Intrinsics on the bytes or halves of a word: the video and dynamic programming families, and
// dot products.
#pragma once

#include "../vector_types.h"
#include "math/bits.h"

namespace __anywarp {
namespace packed {

// The operations on one field, widened so that nothing overflows before it is cut to size.
enum Operation {
  sum, difference, distance, rounded_mean, floored_mean, least, greatest,
  equal, unequal, less, less_or_equal, greater, greater_or_equal
};

__ANYWARP_HOST_DEVICE int apply(Operation operation, int a, int b) {
  switch (operation) {
    case sum: return a + b;
    case difference: return a - b;
    case distance: return a > b ? a - b : b - a;
    case rounded_mean: return (a + b + (a + b >= 0)) >> 1;
    case floored_mean: return (a + b) >> 1;
    case least: return a < b ? a : b;
    case greatest: return a > b ? a : b;
    case equal: return -(a == b);
    case unequal: return -(a != b);
    case less: return -(a < b);
    case less_or_equal: return -(a <= b);
    case greater: return -(a > b);
    case greater_or_equal: return -(a >= b);
  }
}

template <class Field> __ANYWARP_HOST_DEVICE int field(unsigned word, int index) {
  return Field(word >> 8 * sizeof(Field) * index);
}

enum Finish { wrap, saturate, lowest_bit, total };

template <class Field>
__ANYWARP_HOST_DEVICE unsigned each(Operation operation, Finish finish, unsigned a, unsigned b) {
  constexpr int width = 8 * sizeof(Field), all = (1 << width) - 1;
  constexpr int lowest = Field(-1) < 0 ? ~(all >> 1) : 0;
  unsigned result = 0;
#pragma unroll
  for (int i = 0; i < 32 / width; i++) {
    int value = apply(operation, field<Field>(a, i), field<Field>(b, i));
    if (finish == saturate) value = math::clamp(value, lowest, lowest + all);
    if (finish == lowest_bit) value &= 1;
    result += finish == total ? value : unsigned(value & all) << width * i;
  }
  return result;
}

// The fields of `a` times as many bytes of `b`.
template <class Field, class Byte>
__ANYWARP_DEVICE unsigned dot(unsigned a, unsigned b, unsigned sum) {
#pragma unroll
  for (int i = 0; i < int(4 / sizeof(Field)); i++) sum += field<Field>(a, i) * field<Byte>(b, i);
  return sum;
}

}  // namespace packed
}  // namespace __anywarp

// Defines name2 on halves and name4 on bytes.
#define __ANYWARP_VIDEO(name, sign, operation, finish, parameters, ...)              \
  template <class Field = sign short> __ANYWARP_DEVICE unsigned name##2 parameters { \
    return __anywarp::packed::each<Field>(__anywarp::packed::operation,              \
                                          __anywarp::packed::finish, __VA_ARGS__);   \
  }                                                                                  \
  template <class Field = sign char> __ANYWARP_DEVICE unsigned name##4 parameters {  \
    return __anywarp::packed::each<Field>(__anywarp::packed::operation,              \
                                          __anywarp::packed::finish, __VA_ARGS__);   \
  }
#define __ANYWARP_UNARY(name, operation, finish) \
  __ANYWARP_VIDEO(name, signed, operation, finish, (unsigned a), 0, a)
#define __ANYWARP_BINARY(name, sign, operation, finish) \
  __ANYWARP_VIDEO(name, sign, operation, finish, (unsigned a, unsigned b), a, b)
#define __ANYWARP_EITHER_SIGN(name, operation, finish) \
  __ANYWARP_BINARY(name##s, signed, operation, finish) \
  __ANYWARP_BINARY(name##u, unsigned, operation, finish)
#define __ANYWARP_ORDER(name, operation)               \
  __ANYWARP_EITHER_SIGN(__vcmp##name, operation, wrap) \
  __ANYWARP_EITHER_SIGN(__vset##name, operation, lowest_bit)

__ANYWARP_UNARY(__vabs, distance, wrap)
__ANYWARP_UNARY(__vabsss, distance, saturate)
__ANYWARP_UNARY(__vneg, difference, wrap)
__ANYWARP_UNARY(__vnegss, difference, saturate)
__ANYWARP_BINARY(__vadd, unsigned, sum, wrap)
__ANYWARP_BINARY(__vaddss, signed, sum, saturate)
__ANYWARP_BINARY(__vaddus, unsigned, sum, saturate)
__ANYWARP_BINARY(__vsub, unsigned, difference, wrap)
__ANYWARP_BINARY(__vsubss, signed, difference, saturate)
__ANYWARP_BINARY(__vsubus, unsigned, difference, saturate)
__ANYWARP_BINARY(__vhaddu, unsigned, floored_mean, wrap)
__ANYWARP_BINARY(__vcmpeq, unsigned, equal, wrap)
__ANYWARP_BINARY(__vcmpne, unsigned, unequal, wrap)
__ANYWARP_BINARY(__vseteq, unsigned, equal, lowest_bit)
__ANYWARP_BINARY(__vsetne, unsigned, unequal, lowest_bit)
__ANYWARP_EITHER_SIGN(__vabsdiff, distance, wrap)
__ANYWARP_EITHER_SIGN(__vsad, distance, total)
__ANYWARP_EITHER_SIGN(__vavg, rounded_mean, wrap)
__ANYWARP_EITHER_SIGN(__vmin, least, wrap)
__ANYWARP_EITHER_SIGN(__vmax, greatest, wrap)
__ANYWARP_ORDER(lt, less)
__ANYWARP_ORDER(le, less_or_equal)
__ANYWARP_ORDER(gt, greater)
__ANYWARP_ORDER(ge, greater_or_equal)

#undef __ANYWARP_VIDEO
#undef __ANYWARP_UNARY
#undef __ANYWARP_BINARY
#undef __ANYWARP_EITHER_SIGN
#undef __ANYWARP_ORDER

#define __ANYWARP_DOT(T, name, Field, Byte, Fields, Bytes, shift)             \
  __ANYWARP_DEVICE T name(T a, T b, T sum) {                                  \
    return __anywarp::packed::dot<Field, Byte>(a, unsigned(b) >> shift, sum); \
  }                                                                           \
  __ANYWARP_DEVICE T name(Fields a, Bytes b, T sum) {                         \
    return name(__builtin_bit_cast(T, a), __builtin_bit_cast(T, b), sum);     \
  }

__ANYWARP_DOT(int, __dp4a, signed char, signed char, char4, char4, 0)
__ANYWARP_DOT(int, __dp2a_lo, short, signed char, short2, char4, 0)
__ANYWARP_DOT(int, __dp2a_hi, short, signed char, short2, char4, 16)
__ANYWARP_DOT(unsigned, __dp4a, unsigned char, unsigned char, uchar4, uchar4, 0)
__ANYWARP_DOT(unsigned, __dp2a_lo, unsigned short, unsigned char, ushort2, uchar4, 0)
__ANYWARP_DOT(unsigned, __dp2a_hi, unsigned short, unsigned char, ushort2, uchar4, 16)

#undef __ANYWARP_DOT

namespace __anywarp {
namespace packed {

// The dynamic programming functions see a word as one integer or as two halves.
template <class T> struct Whole {
  __ANYWARP_HOST_DEVICE T add(T a, T b) { return unsigned(a) + unsigned(b); }
  __ANYWARP_HOST_DEVICE T min(T a, T b) { return a < b ? a : b; }
  __ANYWARP_HOST_DEVICE T max(T a, T b) { return a > b ? a : b; }
};
template <class Field> struct Halves {
  using Word = unsigned;
  __ANYWARP_HOST_DEVICE Word add(Word a, Word b) { return each<Field>(sum, wrap, a, b); }
  __ANYWARP_HOST_DEVICE Word min(Word a, Word b) { return each<Field>(least, wrap, a, b); }
  __ANYWARP_HOST_DEVICE Word max(Word a, Word b) { return each<Field>(greatest, wrap, a, b); }
};

}  // namespace packed
}  // namespace __anywarp

#define __ANYWARP_DPX(View, T, name, parameters, ...)                                     \
  template <class As = __anywarp::packed::View> __ANYWARP_HOST_DEVICE T name parameters { \
    return __VA_ARGS__;                                                                   \
  }
#define __ANYWARP_PLAIN(View, T, op, type)                                             \
  __ANYWARP_DPX(View, T, __vi##op##3_##type, (T a, T b, T c), As::op(As::op(a, b), c)) \
  __ANYWARP_DPX(View, T, __viadd##op##_##type, (T a, T b, T c), As::op(As::add(a, b), c))
#define __ANYWARP_RECTIFIED(View, T, op, type)                                           \
  __ANYWARP_DPX(View, T, __vi##op##_##type##_relu, (T a, T b), As::max(As::op(a, b), 0)) \
  __ANYWARP_DPX(View, T, __vi##op##3_##type##_relu, (T a, T b, T c),                     \
                As::max(__vi##op##3_##type<As>(a, b, c), 0))                             \
  __ANYWARP_DPX(View, T, __viadd##op##_##type##_relu, (T a, T b, T c),                   \
                As::max(__viadd##op##_##type<As>(a, b, c), 0))
// These also say where the first operand was chosen.
#define __ANYWARP_CHOICE(T, op, type)                                     \
  __ANYWARP_DPX(Whole<T>, T, __vib##op##_##type, (T a, T b, bool* first), \
                *first = As::op(a, b) == a, As::op(a, b))
#define __ANYWARP_CHOICES(Field, op, type)                                                   \
  __ANYWARP_DPX(Halves<Field>, unsigned, __vib##op##_##type,                                 \
                (unsigned a, unsigned b, bool* high, bool* low),                             \
                *high = (As::op(a, b) ^ a) >> 16 == 0, *low = (As::op(a, b) ^ a) << 16 == 0, \
                As::op(a, b))
#define __ANYWARP_EXTREME(op)                                  \
  __ANYWARP_PLAIN(Whole<int>, int, op, s32)                    \
  __ANYWARP_PLAIN(Whole<unsigned>, unsigned, op, u32)          \
  __ANYWARP_PLAIN(Halves<short>, unsigned, op, s16x2)          \
  __ANYWARP_PLAIN(Halves<unsigned short>, unsigned, op, u16x2) \
  __ANYWARP_RECTIFIED(Whole<int>, int, op, s32)                \
  __ANYWARP_RECTIFIED(Halves<short>, unsigned, op, s16x2)      \
  __ANYWARP_CHOICE(int, op, s32)                               \
  __ANYWARP_CHOICE(unsigned, op, u32)                          \
  __ANYWARP_CHOICES(short, op, s16x2)                          \
  __ANYWARP_CHOICES(unsigned short, op, u16x2)

__ANYWARP_EXTREME(min)
__ANYWARP_EXTREME(max)

#undef __ANYWARP_DPX
#undef __ANYWARP_PLAIN
#undef __ANYWARP_RECTIFIED
#undef __ANYWARP_CHOICE
#undef __ANYWARP_CHOICES
#undef __ANYWARP_EXTREME
