// Intrinsics on the bytes or halves of a word: the video and dynamic programming families, and
// dot products.
#pragma once

#include "../vector_types.h"
#include "fields.h"

namespace __anywarp {
namespace packed {

// The video functions that take more than one operation.
template <class Field> struct Video : Fields<Field> {
  using F = Fields<Field>;
  static constexpr bool is_signed = Field(-1) < 0;

  __ANYWARP_DEVICE unsigned distance(unsigned a, unsigned b) {
    return F::sub(F::max(a, b), F::min(a, b));
  }
  __ANYWARP_DEVICE unsigned total_distance(unsigned a, unsigned b) {
    const unsigned each = distance(a, b);
    return sizeof(Field) == 1 ? dot<unsigned char, signed char>(each, F::ones, 0)
                              : (each & 0xffff) + (each >> 16);
  }
  __ANYWARP_DEVICE unsigned floored_mean(unsigned a, unsigned b) {
    const unsigned bias = is_signed ? F::tops : 0;
    return (((a ^ bias) & (b ^ bias)) + ((a ^ b) >> 1 & ~F::tops)) ^ bias;
  }
  // A half is rounded away from zero.
  __ANYWARP_DEVICE unsigned rounded_mean(unsigned a, unsigned b) {
    const unsigned below = floored_mean(a, b);
    return F::add(below, (a ^ b) & F::ones & ~(is_signed ? F::less(below, 0) : 0));
  }
};

// The two low bytes of a word, each extended to a half.
template <class Byte> __ANYWARP_DEVICE unsigned spread(unsigned word) {
  return (Byte(word) & 0xffff) | unsigned(Byte(word >> 8)) << 16;
}

}  // namespace packed
}  // namespace __anywarp

// Defines name2 on halves and name4 on bytes.
#define __ANYWARP_VIDEO(name, sign, parameters, ...)                   \
  template <class F = __anywarp::packed::Video<sign short>>            \
  __ANYWARP_DEVICE unsigned name##2 parameters { return __VA_ARGS__; } \
  template <class F = __anywarp::packed::Video<sign char>>             \
  __ANYWARP_DEVICE unsigned name##4 parameters { return __VA_ARGS__; }
#define __ANYWARP_UNARY(name, ...) __ANYWARP_VIDEO(name, signed, (unsigned a), __VA_ARGS__)
#define __ANYWARP_BINARY(name, sign, ...) \
  __ANYWARP_VIDEO(name, sign, (unsigned a, unsigned b), __VA_ARGS__)
#define __ANYWARP_EITHER_SIGN(name, ...)         \
  __ANYWARP_BINARY(name##s, signed, __VA_ARGS__) \
  __ANYWARP_BINARY(name##u, unsigned, __VA_ARGS__)
#define __ANYWARP_ORDER(name, ...)                 \
  __ANYWARP_EITHER_SIGN(__vcmp##name, __VA_ARGS__) \
  __ANYWARP_EITHER_SIGN(__vset##name, __VA_ARGS__ & F::ones)

__ANYWARP_UNARY(__vabs, F::max(a, F::sub(0, a)))
__ANYWARP_UNARY(__vabsss, F::max(a, F::sub_sat(0, a)))
__ANYWARP_UNARY(__vneg, F::sub(0, a))
__ANYWARP_UNARY(__vnegss, F::sub_sat(0, a))
__ANYWARP_BINARY(__vadd, unsigned, F::add(a, b))
__ANYWARP_BINARY(__vaddss, signed, F::add_sat(a, b))
__ANYWARP_BINARY(__vaddus, unsigned, F::add_sat(a, b))
__ANYWARP_BINARY(__vsub, unsigned, F::sub(a, b))
__ANYWARP_BINARY(__vsubss, signed, F::sub_sat(a, b))
__ANYWARP_BINARY(__vsubus, unsigned, F::sub_sat(a, b))
__ANYWARP_BINARY(__vhaddu, unsigned, F::floored_mean(a, b))
__ANYWARP_BINARY(__vcmpeq, unsigned, F::equal(a, b))
__ANYWARP_BINARY(__vcmpne, unsigned, ~F::equal(a, b))
__ANYWARP_BINARY(__vseteq, unsigned, F::equal(a, b) & F::ones)
__ANYWARP_BINARY(__vsetne, unsigned, ~F::equal(a, b) & F::ones)
__ANYWARP_EITHER_SIGN(__vabsdiff, F::distance(a, b))
__ANYWARP_EITHER_SIGN(__vsad, F::total_distance(a, b))
__ANYWARP_EITHER_SIGN(__vavg, F::rounded_mean(a, b))
__ANYWARP_EITHER_SIGN(__vmin, F::min(a, b))
__ANYWARP_EITHER_SIGN(__vmax, F::max(a, b))
__ANYWARP_ORDER(lt, F::less(a, b))
__ANYWARP_ORDER(le, ~F::less(b, a))
__ANYWARP_ORDER(gt, F::less(b, a))
__ANYWARP_ORDER(ge, ~F::less(a, b))

#undef __ANYWARP_VIDEO
#undef __ANYWARP_UNARY
#undef __ANYWARP_BINARY
#undef __ANYWARP_EITHER_SIGN
#undef __ANYWARP_ORDER

#define __ANYWARP_DOT(T, name, Left, Right, ...)                          \
  __ANYWARP_DEVICE T name(T a, T b, T sum) {                              \
    using namespace __anywarp::packed;                                    \
    return __VA_ARGS__;                                                   \
  }                                                                       \
  __ANYWARP_DEVICE T name(Left a, Right b, T sum) {                       \
    return name(__builtin_bit_cast(T, a), __builtin_bit_cast(T, b), sum); \
  }
#define __ANYWARP_DOTS(T, sign, Pair, Bytes)                                                     \
  __ANYWARP_DOT(T, __dp4a, Bytes, Bytes, dot<sign char, sign char>(a, b, sum))                   \
  __ANYWARP_DOT(T, __dp2a_lo, Pair, Bytes, dot<sign short, short>(a, spread<sign char>(b), sum)) \
  __ANYWARP_DOT(T, __dp2a_hi, Pair, Bytes, __dp2a_lo(a, b >> 16, sum))

__ANYWARP_DOTS(int, signed, short2, char4)
__ANYWARP_DOTS(unsigned, unsigned, ushort2, uchar4)

#undef __ANYWARP_DOT
#undef __ANYWARP_DOTS

namespace __anywarp {
namespace packed {

// The dynamic programming functions see a word as one integer or as two halves.
template <class T> struct Whole {
  __ANYWARP_HOST_DEVICE T add(T a, T b) { return unsigned(a) + unsigned(b); }
  __ANYWARP_HOST_DEVICE T min(T a, T b) { return a < b ? a : b; }
  __ANYWARP_HOST_DEVICE T max(T a, T b) { return a > b ? a : b; }
};
#define __ANYWARP_OF_HALVES(op)                                                            \
  __ANYWARP_DEVICE unsigned op(unsigned a, unsigned b) { return Fields<Field>::op(a, b); } \
  static __host__ unsigned op(unsigned a, unsigned b) {                                    \
    const unsigned high = Whole<int>::op(Field(a >> 16), Field(b >> 16));                  \
    return (Whole<int>::op(Field(a), Field(b)) & 0xffff) | high << 16;                     \
  }
template <class Field> struct Halves {
  __ANYWARP_OF_HALVES(add)
  __ANYWARP_OF_HALVES(min)
  __ANYWARP_OF_HALVES(max)
};
#undef __ANYWARP_OF_HALVES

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
