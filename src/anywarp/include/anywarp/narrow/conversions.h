// Conversions of a 16-bit type, and packing into pairs. Part of library.h.

__ANYWARP_HOST_DEVICE unsigned short __NAME(, _as_ushort)(__ONE a) {
  return __anywarp::narrow::pun<unsigned short>(a);
}
__ANYWARP_HOST_DEVICE short __NAME(, _as_short)(__ONE a) { return __NAME(, _as_ushort)(a); }
__ANYWARP_HOST_DEVICE __ONE __NAME(ushort_as_, )(unsigned short bits) { return __ONE_RAW{bits}; }
__ANYWARP_HOST_DEVICE __ONE __NAME(short_as_, )(short bits) { return __NAME(ushort_as_, )(bits); }

// The rest of the library is written with these, which no switch takes away.
namespace __anywarp {
namespace narrow {

__ANYWARP_HOST_DEVICE unsigned bits(__ONE a) { return __NAME(, _as_ushort)(a); }
__ANYWARP_HOST_DEVICE float widen(__ONE a) { return decode<__FORMAT>(bits(a)); }

}  // namespace narrow
}  // namespace __anywarp

__ANYWARP_HOST_DEVICE float __NAME(, 2float)(__ONE a) { return __anywarp::narrow::widen(a); }

// For halves ROCm makes these plain casts, whatever rounding the name says.
#define __WHOLE(Whole, name, mode)                                                              \
  __ANYWARP_HOST_DEVICE Whole __NAME(, 2##name##_##mode)(__ONE a) {                             \
    constexpr auto rounding = __IS_ROCM_HALF ? __anywarp::narrow::rz : __anywarp::narrow::mode; \
    return __anywarp::narrow::to_whole<Whole, rounding>(__NAME(, 2float)(a));                   \
  }                                                                                             \
  __ANYWARP_HOST_DEVICE __ONE __NAME(name##2, _##mode)(Whole n) {                               \
    const float odd = __anywarp::narrow::whole_to_odd(n);                                       \
    return __IS_ROCM_HALF ? __NAME(float2, _rn)(odd) : __NAME(float2, _##mode)(odd);            \
  }

#define __MODE(mode)                                                                              \
  __ANYWARP_HOST_DEVICE __ONE __NAME(float2, _##mode)(float x) {                                  \
    return __NAME(ushort_as_, )(__anywarp::narrow::encode<__FORMAT, __anywarp::narrow::mode>(x)); \
  }                                                                                               \
  __WHOLE(short, short, mode)                                                                     \
  __WHOLE(unsigned short, ushort, mode)                                                           \
  __WHOLE(int, int, mode)                                                                         \
  __WHOLE(unsigned, uint, mode)                                                                   \
  __WHOLE(long long, ll, mode)                                                                    \
  __WHOLE(unsigned long long, ull, mode)

__MODE(rn)
__MODE(rz)
__MODE(ru)
__MODE(rd)

#undef __WHOLE
#undef __MODE

__ANYWARP_HOST_DEVICE __ONE __NAME(float2, )(float x) { return __NAME(float2, _rn)(x); }
__ANYWARP_HOST_DEVICE __ONE __NAME(double2, )(double x) {
  return __NAME(float2, )(__anywarp::narrow::to_odd(x));
}
__ANYWARP_HOST_DEVICE signed char __NAME(, 2char_rz)(__ONE a) {
  return __anywarp::narrow::to_whole<signed char, __anywarp::narrow::rz>(__NAME(, 2float)(a));
}
__ANYWARP_HOST_DEVICE unsigned char __NAME(, 2uchar_rz)(__ONE a) {
  return __anywarp::narrow::to_whole<unsigned char, __anywarp::narrow::rz>(__NAME(, 2float)(a));
}

__ANYWARP_HOST_DEVICE __TWO __NAME(floats2, 2_rn)(float low, float high) {
  return {__NAME(float2, )(low), __NAME(float2, )(high)};
}
__ANYWARP_HOST_DEVICE __TWO __NAME(float2, 2_rn)(float x) { return __NAME(floats2, 2_rn)(x, x); }
__ANYWARP_HOST_DEVICE __TWO __NAME(float22, 2_rn)(float2 pair) {
  return __NAME(floats2, 2_rn)(pair.x, pair.y);
}
__ANYWARP_HOST_DEVICE float __low2float(__TWO a) { return __NAME(, 2float)(a.x); }
__ANYWARP_HOST_DEVICE float __high2float(__TWO a) { return __NAME(, 2float)(a.y); }
__ANYWARP_HOST_DEVICE float2 __NAME(, 22float2)(__TWO a) {
  return {__low2float(a), __high2float(a)};
}

__ANYWARP_HOST_DEVICE __TWO __NAME(halves2, 2)(__ONE low, __ONE high) { return {low, high}; }
__ANYWARP_HOST_DEVICE __ONE __NAME(low2, )(__TWO a) { return a.x; }
__ANYWARP_HOST_DEVICE __ONE __NAME(high2, )(__TWO a) { return a.y; }
__ANYWARP_HOST_DEVICE __TWO __NAME(low2, 2)(__TWO a) { return {a.x, a.x}; }
__ANYWARP_HOST_DEVICE __TWO __NAME(high2, 2)(__TWO a) { return {a.y, a.y}; }
__ANYWARP_HOST_DEVICE __TWO __NAME(lows2, 2)(__TWO a, __TWO b) { return {a.x, b.x}; }
__ANYWARP_HOST_DEVICE __TWO __NAME(highs2, 2)(__TWO a, __TWO b) { return {a.y, b.y}; }
__ANYWARP_HOST_DEVICE __TWO __lowhigh2highlow(__TWO a) { return {a.y, a.x}; }
