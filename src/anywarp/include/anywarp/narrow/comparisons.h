// Comparisons of a 16-bit type. Part of library.h.

// For pairs, `__heq2` answers with ones and zeros, `__heq2_mask` with bits, `__hbeq2` for both.
// HIP lacks the masks, so its ports define them.
#define __COMPARISON(name, holds)                                                        \
  __ANYWARP_HOST_DEVICE bool __h##name(__ONE first, __ONE second) {                      \
    const float a = __NAME(, 2float)(first), b = __NAME(, 2float)(second);               \
    return holds;                                                                        \
  }                                                                                      \
  __ANYWARP_HOST_DEVICE __TWO __h##name##2(__TWO a, __TWO b) {                           \
    return {__NAME(ushort_as_, )(__h##name(a.x, b.x) * __FORMAT::one),                   \
            __NAME(ushort_as_, )(__h##name(a.y, b.y) * __FORMAT::one)};                  \
  }                                                                                      \
  __ANYWARP_YIELDING __host__ __device__ unsigned __h##name##2_mask(__TWO a, __TWO b) {  \
    return (__h##name(a.x, b.x) ? 0xffffu : 0) | (__h##name(a.y, b.y) ? 0xffff0000 : 0); \
  }                                                                                      \
  __ANYWARP_HOST_DEVICE bool __hb##name##2(__TWO a, __TWO b) {                           \
    return __h##name##2_mask(a, b) == ~0u;                                               \
  }

__COMPARISON(eq, a == b)
__COMPARISON(ne, (a < b) | (a > b))
__COMPARISON(lt, a < b)
__COMPARISON(le, a <= b)
__COMPARISON(gt, a > b)
__COMPARISON(ge, a >= b)
__COMPARISON(equ, !((a < b) | (a > b)))
__COMPARISON(neu, a != b)
__COMPARISON(ltu, !(a >= b))
__COMPARISON(leu, !(a > b))
__COMPARISON(gtu, !(a <= b))
__COMPARISON(geu, !(a < b))

__ANYWARP_HOST_DEVICE bool __hisnan(__ONE a) { return __hneu(a, a); }
__ANYWARP_HOST_DEVICE __TWO __hisnan2(__TWO a) { return __hneu2(a, a); }
__ANYWARP_HOST_DEVICE int __hisinf(__ONE a) {
  const unsigned bits = __NAME(, _as_ushort)(a);
  return (bits == __FORMAT::overflow) - (bits == (__FORMAT::overflow | __FORMAT::sign));
}

#define __OPERATOR(T, sign, function) \
  __ANYWARP_HOST_DEVICE bool operator sign(const T& a, const T& b) { return function(a, b); }

#if __HAS_OPERATORS
__OPERATOR(__ONE, ==, __heq)
__OPERATOR(__ONE, !=, __hneu)
__OPERATOR(__ONE, <, __hlt)
__OPERATOR(__ONE, <=, __hle)
__OPERATOR(__ONE, >, __hgt)
__OPERATOR(__ONE, >=, __hge)
#endif

#if __HAS_PAIR_OPERATORS
__OPERATOR(__TWO, ==, __hbeq2)
__OPERATOR(__TWO, !=, __hbneu2)
__OPERATOR(__TWO, <, __hblt2)
__OPERATOR(__TWO, <=, __hble2)
__OPERATOR(__TWO, >, __hbgt2)
__OPERATOR(__TWO, >=, __hbge2)
#endif

#undef __COMPARISON
#undef __OPERATOR
