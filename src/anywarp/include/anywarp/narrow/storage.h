// Floats of 8 bits and fewer. They only store a value, alone or packed by two and four.
#pragma once

#include "../../cuda_bf16.h"

namespace __anywarp {
namespace narrow {

// A format that takes `bits` of a word. Its classes round to nearest, and saturate.
template <class F, int bits> struct Stored {
  static constexpr int slot = bits;
  __ANYWARP_HOST_DEVICE unsigned from(float x) { return encode<F, rn, true>(x); }
  __ANYWARP_HOST_DEVICE float value(unsigned code) { return decode<F>(code & (2 * F::sign - 1)); }

  __ANYWARP_HOST_DEVICE unsigned from(float x, bool saturate) {
    return saturate ? from(x) : encode<F>(x);
  }
  __ANYWARP_HOST_DEVICE unsigned from(float x, cudaRoundMode rounding) {
    return rounding == cudaRoundZero ? encode<F, rz, true>(x) : from(x);
  }
};

// A float that rounds to any of these formats as the argument does.
__ANYWARP_HOST_DEVICE float widen(float x) { return x; }
__ANYWARP_HOST_DEVICE float widen(double x) { return to_odd(x); }

// Up to four values in one word, the first lowest.
template <class S, class T> __ANYWARP_HOST_DEVICE unsigned pack(T x) { return S::from(widen(x)); }
template <class S, class T, class... Rest> __ANYWARP_HOST_DEVICE unsigned pack(T x, Rest... rest) {
  return pack<S>(x) | pack<S>(rest...) << S::slot;
}
template <class S> __ANYWARP_HOST_DEVICE float unpack(unsigned word, int position) {
  return S::value(word >> S::slot * position & ((1 << S::slot) - 1));
}

}  // namespace narrow
}  // namespace __anywarp

// `__nv_cvt_float_to_NAME` and its kin, for a format of the family `kind`: fp8, fp6 or fp4.
// `convert` takes a float, and then the two settings `first` and `second`.
#define __ANYWARP_CONVERTER(one, two, kind, slot, One, Two, Scalar, convert, First, Second)      \
  __ANYWARP_HOST_DEVICE __nv_##kind##_storage_t one(One a, First first, Second second) {         \
    return __anywarp::narrow::convert(__anywarp::narrow::widen(Scalar(a)), first, second);       \
  }                                                                                              \
  __ANYWARP_HOST_DEVICE __nv_##kind##x2_storage_t two(Two a, First first, Second second) {       \
    return one(One{a.x}, first, second) | one(One{a.y}, first, second) << slot;                  \
  }
#define __ANYWARP_CONVERTERS(name, pair_of_bfloat16, kind, slot, ...)                            \
  __ANYWARP_CONVERTER(__nv_cvt_float_to_##name, __nv_cvt_float2_to_##name##x2, kind, slot,       \
                      float, float2, float, __VA_ARGS__)                                         \
  __ANYWARP_CONVERTER(__nv_cvt_double_to_##name, __nv_cvt_double2_to_##name##x2, kind, slot,     \
                      double, double2, double, __VA_ARGS__)                                      \
  __ANYWARP_CONVERTER(__nv_cvt_bfloat16raw_to_##name,                                            \
                      __nv_cvt_##pair_of_bfloat16##_to_##name##x2, kind, slot,                   \
                      __nv_bfloat16_raw, __nv_bfloat162_raw, __nv_bfloat16, __VA_ARGS__)

// Those, and the conversions from and to halves. `value_of` takes the bits and an interpretation.
#define __ANYWARP_FAMILY(kind, slot, value_of, ...)                                              \
  __ANYWARP_CONVERTERS(kind, bfloat16raw2, kind, slot, __VA_ARGS__)                              \
  __ANYWARP_CONVERTER(__nv_cvt_halfraw_to_##kind, __nv_cvt_halfraw2_to_##kind##x2, kind, slot,   \
                      __half_raw, __half2_raw, __half, __VA_ARGS__)                              \
  __ANYWARP_HOST_DEVICE __half_raw __nv_cvt_##kind##_to_halfraw(                                 \
      __nv_##kind##_storage_t a, __nv_##kind##_interpretation_t format) {                        \
    return __float2half(__anywarp::narrow::value_of(a, format));                                 \
  }                                                                                              \
  __ANYWARP_HOST_DEVICE __half2_raw __nv_cvt_##kind##x2_to_halfraw2(                             \
      __nv_##kind##x2_storage_t a, __nv_##kind##_interpretation_t format) {                      \
    return {__nv_cvt_##kind##_to_halfraw(a, format).x,                                           \
            __nv_cvt_##kind##_to_halfraw(a >> slot, format).x};                                  \
  }

#define __ANYWARP_EXPLICIT explicit __host__ __device__ __forceinline__
#define __ANYWARP_PACK(Self, S, parameters, ...) \
  __ANYWARP_EXPLICIT Self parameters             \
      : __x(__anywarp::narrow::pack<__anywarp::narrow::S>(__VA_ARGS__)) {}
#define __ANYWARP_PART(S, position) __anywarp::narrow::unpack<__anywarp::narrow::S>(__x, position)

#define __ANYWARP_TO_WHOLE(S, Whole)                                                        \
  __ANYWARP_EXPLICIT operator Whole() const {                                               \
    return __anywarp::narrow::to_whole<Whole, __anywarp::narrow::rz>(__ANYWARP_PART(S, 0)); \
  }
#define __ANYWARP_WHOLES(Self, S, Whole)                                          \
  __ANYWARP_PACK(Self, S, (Whole n), __anywarp::narrow::whole_to_odd(n))          \
  __ANYWARP_PACK(Self, S, (unsigned Whole n), __anywarp::narrow::whole_to_odd(n)) \
  __ANYWARP_TO_WHOLE(S, Whole)                                                    \
  __ANYWARP_TO_WHOLE(S, unsigned Whole)

#define __ANYWARP_CLASSES(One, Two, Four, kind, S)                                               \
  struct One {                                                                                   \
    __nv_##kind##_storage_t __x;                                                                 \
    One() = default;                                                                             \
    __ANYWARP_PACK(One, S, (float a), a)                                                         \
    __ANYWARP_PACK(One, S, (double a), a)                                                        \
    __ANYWARP_PACK(One, S, (__half a), a)                                                        \
    __ANYWARP_PACK(One, S, (__nv_bfloat16 a), a)                                                 \
    __ANYWARP_WHOLES(One, S, short)                                                              \
    __ANYWARP_WHOLES(One, S, int)                                                                \
    __ANYWARP_WHOLES(One, S, long)                                                               \
    __ANYWARP_WHOLES(One, S, long long)                                                          \
    __ANYWARP_TO_WHOLE(S, char)                                                                  \
    __ANYWARP_TO_WHOLE(S, signed char)                                                           \
    __ANYWARP_TO_WHOLE(S, unsigned char)                                                         \
    __ANYWARP_EXPLICIT operator bool() const { return float(*this) != 0; }                       \
    __ANYWARP_EXPLICIT operator float() const { return __ANYWARP_PART(S, 0); }                   \
    __ANYWARP_EXPLICIT operator double() const { return float(*this); }                          \
    __ANYWARP_EXPLICIT operator __half() const { return __float2half(float(*this)); }            \
    __ANYWARP_EXPLICIT operator __nv_bfloat16() const { return __float2bfloat16(float(*this)); } \
  };                                                                                             \
  struct Two {                                                                                   \
    __nv_##kind##x2_storage_t __x;                                                               \
    Two() = default;                                                                             \
    __ANYWARP_PACK(Two, S, (float2 a), a.x, a.y)                                                 \
    __ANYWARP_PACK(Two, S, (double2 a), a.x, a.y)                                                \
    __ANYWARP_PACK(Two, S, (__half2 a), a.x, a.y)                                                \
    __ANYWARP_PACK(Two, S, (__nv_bfloat162 a), a.x, a.y)                                         \
    __ANYWARP_EXPLICIT operator float2() const {                                                 \
      return {__ANYWARP_PART(S, 0), __ANYWARP_PART(S, 1)};                                       \
    }                                                                                            \
    __ANYWARP_EXPLICIT operator __half2() const { return __float22half2_rn(float2(*this)); }     \
    __ANYWARP_EXPLICIT operator __nv_bfloat162() const {                                         \
      return __float22bfloat162_rn(float2(*this));                                               \
    }                                                                                            \
  };                                                                                             \
  struct Four {                                                                                  \
    __nv_##kind##x4_storage_t __x;                                                               \
    Four() = default;                                                                            \
    __ANYWARP_PACK(Four, S, (float4 a), a.x, a.y, a.z, a.w)                                      \
    __ANYWARP_PACK(Four, S, (double4 a), a.x, a.y, a.z, a.w)                                     \
    __ANYWARP_PACK(Four, S, (__half2 a, __half2 b), a.x, a.y, b.x, b.y)                          \
    __ANYWARP_PACK(Four, S, (__nv_bfloat162 a, __nv_bfloat162 b), a.x, a.y, b.x, b.y)            \
    __ANYWARP_EXPLICIT operator float4() const {                                                 \
      return {__ANYWARP_PART(S, 0), __ANYWARP_PART(S, 1), __ANYWARP_PART(S, 2),                  \
              __ANYWARP_PART(S, 3)};                                                             \
    }                                                                                            \
  };
#define __ANYWARP_STORAGE(kind, format, S)                                                \
  __ANYWARP_CLASSES(__nv_##kind##_##format, __nv_##kind##x2_##format,                     \
                    __nv_##kind##x4_##format, kind, S)
