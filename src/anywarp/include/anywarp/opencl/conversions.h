// convert_*, for one lane.
#pragma once

#include "../math/rounding.h"
#include "../narrow/formats.h"
#include "types.h"

namespace __anywarp {
namespace opencl {

template <class To, class From> __ANYWARP_DEVICE To saturated(From n) {
  if (n < 0) return long(n) < long(lowest<To>()) ? lowest<To>() : To(n);
  return ulong(n) > ulong(highest<To>()) ? highest<To>() : To(n);
}

// Rounding a float that was rounded to odd gives what rounding the exact value would.
template <math::Rounding mode, class From> __ANYWARP_DEVICE half to_half(From x) {
  float odd;
  if constexpr (__is_same(From, float)) odd = x;
  else if constexpr (__is_same(From, double)) odd = narrow::to_odd(x);
  else odd = narrow::whole_to_odd(x);
  return with_bits<half>(narrow::encode<narrow::Half, narrow::Rounding(mode)>(odd));
}

// A float out of an integer's range is undefined without `_sat`. It saturates all the same.
template <class To, math::Rounding mode, bool saturate = false, class From>
__ANYWARP_DEVICE To convert(From x) {
  if constexpr (!is_real<To> && is_real<From>) {
    const auto whole = math::to_integer<mode>(wide(x));
    if constexpr (sizeof(To) < 4) return x == x ? saturated<To>(int(whole)) : 0;
    else return x == x ? To(whole) : 0;  // the cast saturates
  } else if constexpr (!is_real<To>) {
    return saturate ? saturated<To>(x) : To(x);
  } else if constexpr (is_real<From> && sizeof(To) >= sizeof(From)) {
    return x;
  } else if constexpr (__is_same(To, half)) {
    return to_half<mode>(x);
  } else if constexpr (is_real<From>) {
    return math::narrow<mode>(x);
  } else {
    return math::from_integer<mode, To>(x);
  }
}

}  // namespace opencl
}  // namespace __anywarp
