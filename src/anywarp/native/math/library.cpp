// The math functions that are too long to repeat at each call. A CPU image that uses any is linked
// with this file, built for the image's processor (compiler/image/math_object.py).
//
// Each function is scalar code without branches or tables, which the compiler vectorizes. It covers
// the usual arguments, and gives NaN for the others. Those go one by one to the version that the
// host uses, which is mostly the C library's. One thread's call and a vector's take the same steps,
// so they give the same bits.

#include "elementary.h"
#include "special.h"

namespace anywarp::vector_math {

// Lanes at a time: several registers, since one would wait on its own chain of arithmetic. The
// callers pad their arrays to a multiple of this (compiler/cpu/simd/math_calls.py).
constexpr int group = 16;

template <auto usual, auto slow, class... Doubles>
ANYWARP_INLINE double for_one(Doubles... arguments) {
  const double result = usual(arguments...);
  return __builtin_expect(result == result, true) ? result : slow(arguments...);
}

template <auto usual, auto slow, class... Arrays>
ANYWARP_INLINE void for_lanes(unsigned long long active, double* results, Arrays... arguments) {
  for (; active; active >>= group, results += group, ((arguments += group), ...)) {
    const unsigned wanted = active & ((1ull << group) - 1);
    if (!wanted) continue;
    bool any_declined = false;
#pragma clang loop vectorize_width(group) interleave_count(1) unroll(disable)
    for (int lane = 0; lane < group; lane++) {
      results[lane] = usual(arguments[lane]...);
      any_declined |= results[lane] != results[lane];
    }
    if (__builtin_expect(!any_declined, true)) continue;
    for (unsigned left = wanted; left; left &= left - 1) {
      const int lane = __builtin_ctz(left);
      if (results[lane] != results[lane]) results[lane] = slow(arguments[lane]...);
    }
  }
}

#define ANYWARP_EXPORT extern "C" __attribute__((visibility("hidden")))
#define ANYWARP_SLOW static __attribute__((noinline, cold))
#define ANYWARP_LANES unsigned long long active, double* __restrict results, const double* x

#define ANYWARP_UNARY(name)                                                                     \
  ANYWARP_SLOW double slow_##name(double x) { return math::name(x); }                           \
  ANYWARP_EXPORT double anywarp_math_##name(double x) { return for_one<name, slow_##name>(x); } \
  ANYWARP_EXPORT void anywarp_math_##name##_lanes(ANYWARP_LANES) {                              \
    for_lanes<name, slow_##name>(active, results, x);                                           \
  }
#define ANYWARP_BINARY(name)                                                        \
  ANYWARP_SLOW double slow_##name(double x, double y) { return math::name(x, y); }  \
  ANYWARP_EXPORT double anywarp_math_##name(double x, double y) {                   \
    return for_one<name, slow_##name>(x, y);                                        \
  }                                                                                 \
  ANYWARP_EXPORT void anywarp_math_##name##_lanes(ANYWARP_LANES, const double* y) { \
    for_lanes<name, slow_##name>(active, results, x, y);                            \
  }

ANYWARP_UNARY(acos) ANYWARP_UNARY(acosh) ANYWARP_UNARY(asin) ANYWARP_UNARY(asinh)
ANYWARP_UNARY(atan) ANYWARP_UNARY(atanh) ANYWARP_UNARY(cbrt) ANYWARP_UNARY(cosh)
ANYWARP_UNARY(erf) ANYWARP_UNARY(erfc) ANYWARP_UNARY(erfcinv) ANYWARP_UNARY(erfcx)
ANYWARP_UNARY(erfinv) ANYWARP_UNARY(exp10) ANYWARP_UNARY(expm1) ANYWARP_UNARY(lgamma)
ANYWARP_UNARY(log1p) ANYWARP_UNARY(normcdf) ANYWARP_UNARY(normcdfinv) ANYWARP_UNARY(rcbrt)
ANYWARP_UNARY(sinh) ANYWARP_UNARY(tan) ANYWARP_UNARY(tanh) ANYWARP_UNARY(tgamma)
ANYWARP_BINARY(atan2) ANYWARP_BINARY(fmod) ANYWARP_BINARY(pow) ANYWARP_BINARY(remainder)

}  // namespace anywarp::vector_math
