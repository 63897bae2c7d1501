// 8-bit floating point, for storage: E4M3 and E5M2, alone and packed by two and four.
#pragma once

// Libraries test these macros to learn that the types are present.
#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__

#include "cuda_bf16.h"

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned int __nv_fp8x4_storage_t;
typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

#ifdef __cplusplus
extern "C++" {

namespace __anywarp {
namespace narrow {

using E4M3 = Format<4, 3, false>;
using E5M2 = Format<5, 2>;

template <class F> __ANYWARP_HOST_DEVICE unsigned encode(float x, __nv_saturation_t saturation) {
  return saturation == __NV_SATFINITE ? encode<F, rn, true>(x) : encode<F>(x);
}

__ANYWARP_HOST_DEVICE float widen(float x) { return x; }
__ANYWARP_HOST_DEVICE float widen(double x) { return to_odd(x); }

// Up to four values in one word, the first lowest.
template <class F, class T> __ANYWARP_HOST_DEVICE unsigned pack(T x) {
  return encode<F, rn, true>(widen(x));
}
template <class F, class T, class... Rest> __ANYWARP_HOST_DEVICE unsigned pack(T x, Rest... rest) {
  return pack<F>(x) | pack<F>(rest...) << 8;
}
template <class F> __ANYWARP_HOST_DEVICE float unpack(unsigned word, int position) {
  return decode<F>(word >> 8 * position & 0xff);
}

}  // namespace narrow
}  // namespace __anywarp

#define __ANYWARP_TO_FP8(name, One, Two, widened)                              \
  __ANYWARP_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_##name##_to_fp8(           \
      One a, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) { \
    using namespace __anywarp::narrow;                                         \
    return format == __NV_E4M3 ? encode<E4M3>(widened, saturation)             \
                               : encode<E5M2>(widened, saturation);            \
  }                                                                            \
  __ANYWARP_HOST_DEVICE __nv_fp8x2_storage_t __nv_cvt_##name##2_to_fp8x2(      \
      Two a, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) { \
    return __nv_cvt_##name##_to_fp8(One{a.x}, saturation, format) |            \
           __nv_cvt_##name##_to_fp8(One{a.y}, saturation, format) << 8;        \
  }

__ANYWARP_TO_FP8(float, float, float2, a)
__ANYWARP_TO_FP8(double, double, double2, to_odd(a))
__ANYWARP_TO_FP8(halfraw, __half_raw, __half2_raw, decode<Half>(a.x))
__ANYWARP_TO_FP8(bfloat16raw, __nv_bfloat16_raw, __nv_bfloat162_raw, decode<Bfloat16>(a.x))

__ANYWARP_HOST_DEVICE __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t a,
                                                         __nv_fp8_interpretation_t format) {
  using namespace __anywarp::narrow;
  return __float2half(format == __NV_E4M3 ? decode<E4M3>(a) : decode<E5M2>(a));
}
__ANYWARP_HOST_DEVICE __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t a,
                                                             __nv_fp8_interpretation_t format) {
  return {__nv_cvt_fp8_to_halfraw(a, format).x, __nv_cvt_fp8_to_halfraw(a >> 8, format).x};
}

#define __ANYWARP_EXPLICIT explicit __host__ __device__ __forceinline__
#define __ANYWARP_PACK(Self, F, parameters, ...) \
  __ANYWARP_EXPLICIT Self parameters             \
      : __x(__anywarp::narrow::pack<__anywarp::narrow::F>(__VA_ARGS__)) {}
#define __ANYWARP_PART(F, position) __anywarp::narrow::unpack<__anywarp::narrow::F>(__x, position)

#define __ANYWARP_TO_WHOLE(F, Whole)                                                        \
  __ANYWARP_EXPLICIT operator Whole() const {                                               \
    return __anywarp::narrow::to_whole<Whole, __anywarp::narrow::rz>(__ANYWARP_PART(F, 0)); \
  }
#define __ANYWARP_WHOLES(Self, F, Whole)                \
  __ANYWARP_PACK(Self, F, (Whole n), float(n))          \
  __ANYWARP_PACK(Self, F, (unsigned Whole n), float(n)) \
  __ANYWARP_TO_WHOLE(F, Whole)                          \
  __ANYWARP_TO_WHOLE(F, unsigned Whole)

// Constructors saturate.
#define __ANYWARP_FP8(One, Two, Four, F)                                                         \
  struct One {                                                                                   \
    __nv_fp8_storage_t __x;                                                                      \
    One() = default;                                                                             \
    __ANYWARP_PACK(One, F, (float a), a)                                                         \
    __ANYWARP_PACK(One, F, (double a), a)                                                        \
    __ANYWARP_PACK(One, F, (__half a), a)                                                        \
    __ANYWARP_PACK(One, F, (__nv_bfloat16 a), a)                                                 \
    __ANYWARP_WHOLES(One, F, short)                                                              \
    __ANYWARP_WHOLES(One, F, int)                                                                \
    __ANYWARP_WHOLES(One, F, long)                                                               \
    __ANYWARP_WHOLES(One, F, long long)                                                          \
    __ANYWARP_TO_WHOLE(F, char)                                                                  \
    __ANYWARP_TO_WHOLE(F, signed char)                                                           \
    __ANYWARP_TO_WHOLE(F, unsigned char)                                                         \
    __ANYWARP_EXPLICIT operator bool() const { return __x & 0x7f; }                              \
    __ANYWARP_EXPLICIT operator float() const { return __ANYWARP_PART(F, 0); }                   \
    __ANYWARP_EXPLICIT operator double() const { return float(*this); }                          \
    __ANYWARP_EXPLICIT operator __half() const { return __float2half(float(*this)); }            \
    __ANYWARP_EXPLICIT operator __nv_bfloat16() const { return __float2bfloat16(float(*this)); } \
  };                                                                                             \
  struct Two {                                                                                   \
    __nv_fp8x2_storage_t __x;                                                                    \
    Two() = default;                                                                             \
    __ANYWARP_PACK(Two, F, (float2 a), a.x, a.y)                                                 \
    __ANYWARP_PACK(Two, F, (double2 a), a.x, a.y)                                                \
    __ANYWARP_PACK(Two, F, (__half2 a), a.x, a.y)                                                \
    __ANYWARP_PACK(Two, F, (__nv_bfloat162 a), a.x, a.y)                                         \
    __ANYWARP_EXPLICIT operator float2() const {                                                 \
      return {__ANYWARP_PART(F, 0), __ANYWARP_PART(F, 1)};                                       \
    }                                                                                            \
    __ANYWARP_EXPLICIT operator __half2() const { return __float22half2_rn(float2(*this)); }     \
  };                                                                                             \
  struct Four {                                                                                  \
    __nv_fp8x4_storage_t __x;                                                                    \
    Four() = default;                                                                            \
    __ANYWARP_PACK(Four, F, (float4 a), a.x, a.y, a.z, a.w)                                      \
    __ANYWARP_PACK(Four, F, (double4 a), a.x, a.y, a.z, a.w)                                     \
    __ANYWARP_PACK(Four, F, (__half2 a, __half2 b), a.x, a.y, b.x, b.y)                          \
    __ANYWARP_PACK(Four, F, (__nv_bfloat162 a, __nv_bfloat162 b), a.x, a.y, b.x, b.y)            \
    __ANYWARP_EXPLICIT operator float4() const {                                                 \
      return {__ANYWARP_PART(F, 0), __ANYWARP_PART(F, 1), __ANYWARP_PART(F, 2),                  \
              __ANYWARP_PART(F, 3)};                                                             \
    }                                                                                            \
  };

__ANYWARP_FP8(__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3, E4M3)
__ANYWARP_FP8(__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2, E5M2)

#undef __ANYWARP_TO_FP8
#undef __ANYWARP_EXPLICIT
#undef __ANYWARP_PACK
#undef __ANYWARP_PART
#undef __ANYWARP_TO_WHOLE
#undef __ANYWARP_WHOLES
#undef __ANYWARP_FP8

}  // extern "C++"
#endif
