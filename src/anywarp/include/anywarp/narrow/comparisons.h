// Comparisons of a 16-bit type. Part of library.h.

// For pairs, `__heq2` answers with ones and zeros, `__heq2_mask` with bits, `__hbeq2` for both.
// HIP lacks the masks, so its ports define them.
// `both` is the comparison that `__hb` makes of each half.
#define __COMPARISON(name, holds, both)                                                  \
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
    return (both) == ~0u;                                                                \
  }

// A comparison, and its form that a NaN passes. ROCm's `__hb` for halves has only the first.
#define __COMPARISONS(name, ordered, unordered)          \
  __COMPARISON(name, ordered, __h##name##2_mask(a, b))   \
  __COMPARISON(name##u, unordered,                       \
               __IS_ROCM_HALF ? __h##name##2_mask(a, b) : __h##name##u2_mask(a, b))

__COMPARISONS(eq, a == b, !((a < b) | (a > b)))
__COMPARISONS(ne, __IS_ROCM ? a != b : (a < b) | (a > b), a != b)
__COMPARISONS(lt, a < b, !(a >= b))
__COMPARISONS(le, a <= b, !(a > b))
__COMPARISONS(gt, a > b, !(a <= b))
__COMPARISONS(ge, a >= b, !(a < b))

__ANYWARP_HOST_DEVICE bool __hisnan(__ONE a) { return __hneu(a, a); }
__ANYWARP_HOST_DEVICE __TWO __hisnan2(__TWO a) { return __hneu2(a, a); }
__ANYWARP_HOST_DEVICE int __hisinf(__ONE a) {
  const unsigned bits = __NAME(, _as_ushort)(a);
  const int sign = (bits == __FORMAT::overflow) - (bits == (__FORMAT::overflow | __FORMAT::sign));
  return __IS_ROCM ? sign != 0 : sign;
}

#define __OPERATOR(T, sign, holds) \
  __ANYWARP_HOST_DEVICE bool operator sign(const T& a, const T& b) { return holds; }

#if __HAS_OPERATORS
__OPERATOR(__ONE, ==, __heq(a, b))
__OPERATOR(__ONE, !=, __hneu(a, b))
__OPERATOR(__ONE, <, __hlt(a, b))
__OPERATOR(__ONE, <=, __hle(a, b))
__OPERATOR(__ONE, >, __hgt(a, b))
__OPERATOR(__ONE, >=, __hge(a, b))
#endif

// In CUDA each holds of both halves. ROCm has some as the negation of their opposite.
#if __HAS_PAIR_OPERATORS
__OPERATOR(__TWO, ==, __hbeq2(a, b))
__OPERATOR(__TWO, !=, __IS_ROCM ? !__hbeq2(a, b) : __hbneu2(a, b))
__OPERATOR(__TWO, <, __hblt2(a, b))
__OPERATOR(__TWO, <=, __IS_ROCM_HALF ? !__hbgt2(a, b) : __hble2(a, b))
__OPERATOR(__TWO, >, __hbgt2(a, b))
__OPERATOR(__TWO, >=, __IS_ROCM_HALF ? !__hblt2(a, b) : __hbge2(a, b))
#endif

#undef __COMPARISON
#undef __COMPARISONS
#undef __OPERATOR
