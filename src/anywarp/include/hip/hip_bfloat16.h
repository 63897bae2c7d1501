// HIP's older bfloat16, which is made from a float only on request.
#pragma once

#include "hip_common.h"

#include <stdint.h>

#ifndef __cplusplus
typedef struct hip_bfloat16 { uint16_t data; } hip_bfloat16;
#else
#include <ostream>

#include "../anywarp/narrow/formats.h"

#define __MEMBER __host__ __device__ __forceinline__
#define __ARITHMETIC(sign)                                                          \
  friend __MEMBER hip_bfloat16 operator sign(hip_bfloat16 a, hip_bfloat16 b) {      \
    return hip_bfloat16(float(a) sign float(b));                                    \
  }                                                                                 \
  friend __MEMBER hip_bfloat16& operator sign##=(hip_bfloat16& a, hip_bfloat16 b) { \
    return a = a sign b;                                                            \
  }
#define __STEP(sign)                                                                   \
  __MEMBER hip_bfloat16& operator sign##sign() { return *this = float(*this) sign 1; } \
  __MEMBER hip_bfloat16 operator sign##sign(int) {                                     \
    const hip_bfloat16 before = *this;                                                 \
    sign##sign *this;                                                                  \
    return before;                                                                     \
  }

// Comparisons and math take it as a float.
struct hip_bfloat16 {
  using Format = __anywarp::narrow::Bfloat16;
  enum truncate_t { truncate };

  uint16_t data;

  hip_bfloat16() = default;
  explicit __MEMBER hip_bfloat16(float x) : data(__anywarp::narrow::encode<Format>(x)) {}
  explicit __MEMBER hip_bfloat16(float x, truncate_t)
      : data(__anywarp::narrow::encode<Format, __anywarp::narrow::rz>(x)) {}
  __MEMBER hip_bfloat16& operator=(float x) { return *this = hip_bfloat16(x); }
  __MEMBER operator float() const { return __anywarp::narrow::decode<Format>(data); }

  static __MEMBER hip_bfloat16 round_to_bfloat16(float x) { return hip_bfloat16(x); }
  static __MEMBER hip_bfloat16 round_to_bfloat16(float x, truncate_t) {
    return hip_bfloat16(x, truncate);
  }

  friend __MEMBER hip_bfloat16 operator+(hip_bfloat16 a) { return a; }
  friend __MEMBER hip_bfloat16 operator-(hip_bfloat16 a) { return a.data ^= Format::sign, a; }
  __ARITHMETIC(+)
  __ARITHMETIC(-)
  __ARITHMETIC(*)
  __ARITHMETIC(/)
  __STEP(+)
  __STEP(-)

  friend std::ostream& operator<<(std::ostream& out, hip_bfloat16 a) { return out << float(a); }
};

#undef __MEMBER
#undef __ARITHMETIC
#undef __STEP
#endif
