// Arithmetic on a 16-bit type, and its operators. Part of library.h.
//
// A float has over twice the bits, so computing in floats and rounding again is exact.

#define __WIDE(a) __anywarp::narrow::widen(a)

// The plain form may fuse with a neighbouring operation, and the `_rn` form may not.
#define __BINARY(name, sign)                                      \
  __ANYWARP_HOST_DEVICE __ONE __h##name##_rn(__ONE a, __ONE b) {  \
    return __NAME(float2, )(__WIDE(a) sign __WIDE(b));            \
  }                                                               \
  __ANYWARP_HOST_DEVICE __ONE __h##name(__ONE a, __ONE b) {       \
    return __LOOSE(name, a, b);                                   \
  }                                                               \
  __ANYWARP_HOST_DEVICE __ONE __h##name##_sat(__ONE a, __ONE b) { \
    return __anywarp::narrow::saturate(__h##name(a, b));          \
  }                                                               \
  __PAIRWISE(__h##name##2, __h##name)                             \
  __PAIRWISE(__h##name##2_rn, __h##name##_rn)                     \
  __PAIRWISE(__h##name##2_sat, __h##name##_sat)

// A GPU fuses a product of halves with a sum, as it does for floats. Written in the compiler's own
// half type, ours are fused by the same rule.
#ifdef __ANYWARP_DEVICE_PASS
#define __LOOSE(name, a, b)                                                          \
  __is_same(__ONE, __half) ? __NAME(ushort_as_, )(__anywarp::narrow::fusible_##name( \
                                 __NAME(, _as_ushort)(a), __NAME(, _as_ushort)(b)))  \
                           : __h##name##_rn(a, b)
#else
#define __LOOSE(name, a, b) __h##name##_rn(a, b)
#endif

#define __PAIRWISE(name, scalar)                       \
  __ANYWARP_HOST_DEVICE __TWO name(__TWO a, __TWO b) { \
    return {scalar(a.x, b.x), scalar(a.y, b.y)};       \
  }

namespace __anywarp {
namespace narrow {

__ANYWARP_HOST_DEVICE __ONE saturate(__ONE a) {
  if (__IS_ROCM_HALF && __builtin_isnan(widen(a))) return a;
  return __NAME(ushort_as_, )(widen(a) > 0 ? clamp(bits(a), 0u, __FORMAT::one) : 0);
}

}  // namespace narrow
}  // namespace __anywarp

__BINARY(add, +)
__BINARY(sub, -)
__BINARY(mul, *)

__ANYWARP_HOST_DEVICE __ONE __hdiv(__ONE a, __ONE b) {
  return __NAME(float2, )(__WIDE(a) / __WIDE(b));
}
__PAIRWISE(__h2div, __hdiv)

__ANYWARP_HOST_DEVICE __ONE __hneg(__ONE a) {
  return __NAME(ushort_as_, )(__anywarp::narrow::bits(a) ^ 0x8000);
}
__ANYWARP_HOST_DEVICE __ONE __habs(__ONE a) {
  return __NAME(ushort_as_, )(__anywarp::narrow::bits(a) & 0x7fff);
}
__ANYWARP_HOST_DEVICE __TWO __hneg2(__TWO a) { return {__hneg(a.x), __hneg(a.y)}; }
__ANYWARP_HOST_DEVICE __TWO __habs2(__TWO a) { return {__habs(a.x), __habs(a.y)}; }

// Of two zeros, the negative one is the less. Only the `_nan` forms pass a NaN on.
#define __EXTREME(name, beats, merge)                                                   \
  __ANYWARP_HOST_DEVICE __ONE name(__ONE a, __ONE b) {                                  \
    const float x = __WIDE(a), y = __WIDE(b);                                           \
    const unsigned first = __NAME(, _as_ushort)(a), second = __NAME(, _as_ushort)(b);   \
    const unsigned better = ((x beats y) | (y != y)) ? first : second;                  \
    return __NAME(ushort_as_, )(x == y ? first merge second : better);                  \
  }                                                                                     \
  __ANYWARP_HOST_DEVICE __ONE name##_nan(__ONE a, __ONE b) {                            \
    const bool unordered = __builtin_isunordered(__WIDE(a), __WIDE(b));                 \
    return __NAME(ushort_as_, )(unordered ? 0x7fff : __NAME(, _as_ushort)(name(a, b))); \
  }                                                                                     \
  __PAIRWISE(name##2, name)                                                             \
  __PAIRWISE(name##2_nan, name##_nan)

__EXTREME(__hmax, >, &)
__EXTREME(__hmin, <, |)

#define __OPERATOR(T, sign, function)                                                      \
  __ANYWARP_HOST_DEVICE T operator sign(const T& a, const T& b) { return function(a, b); } \
  __ANYWARP_HOST_DEVICE T& operator sign##=(T& a, const T& b) { return a = function(a, b); }

#define __STEP(T, sign, one)                                                   \
  __ANYWARP_HOST_DEVICE T& operator sign##sign(T& a) { return a sign##= one; } \
  __ANYWARP_HOST_DEVICE T operator sign##sign(T& a, int) {                     \
    const T before = a;                                                        \
    a sign##= one;                                                             \
    return before;                                                             \
  }

#if __HAS_OPERATORS
__OPERATOR(__ONE, +, __hadd)
__OPERATOR(__ONE, -, __hsub)
__OPERATOR(__ONE, *, __hmul)
__OPERATOR(__ONE, /, __hdiv)
__STEP(__ONE, +, __NAME(float2, )(1))
__STEP(__ONE, -, __NAME(float2, )(1))
__ANYWARP_HOST_DEVICE __ONE operator+(const __ONE& a) { return a; }
__ANYWARP_HOST_DEVICE __ONE operator-(const __ONE& a) { return __hneg(a); }
#endif

#if __HAS_PAIR_OPERATORS
__OPERATOR(__TWO, +, __hadd2)
__OPERATOR(__TWO, -, __hsub2)
__OPERATOR(__TWO, *, __hmul2)
__OPERATOR(__TWO, /, __h2div)
__STEP(__TWO, +, __NAME(float2, 2_rn)(1))
__STEP(__TWO, -, __NAME(float2, 2_rn)(1))
__ANYWARP_HOST_DEVICE __TWO operator+(const __TWO& a) { return a; }
__ANYWARP_HOST_DEVICE __TWO operator-(const __TWO& a) { return __hneg2(a); }
#endif

#undef __WIDE
#undef __BINARY
#undef __LOOSE
#undef __PAIRWISE
#undef __EXTREME
#undef __OPERATOR
#undef __STEP
