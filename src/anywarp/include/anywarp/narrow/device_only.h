// Fused arithmetic, math, shuffles and atomics of a 16-bit type. Part of library.h.

__ANYWARP_DEVICE __ONE __hfma(__ONE a, __ONE b, __ONE c) {
  using namespace __anywarp::narrow;
#ifdef __ANYWARP_DEVICE_PASS
  if (__is_same(__ONE, __half))
    return pun<__ONE>(
        __builtin_elementwise_fma(pun<_Float16>(a), pun<_Float16>(b), pun<_Float16>(c)));
#endif
  using namespace __anywarp::math;
  const float x = widen(a), y = widen(b), z = widen(c), odd = fused_to_odd(x, y, z);
  return __NAME(float2, )(__ANYWARP_SHORTCUT(odd_fma, odd, x, y, z));
}
__ANYWARP_DEVICE __ONE __hfma_sat(__ONE a, __ONE b, __ONE c) {
  return __anywarp::narrow::saturate(__hfma(a, b, c));
}
__ANYWARP_DEVICE __ONE __hfma_relu(__ONE a, __ONE b, __ONE c) {
  return __hmax_nan(__hfma(a, b, c), __NAME(ushort_as_, )(0));
}

#define __FUSED(suffix)                                                    \
  __ANYWARP_DEVICE __TWO __hfma2##suffix(__TWO a, __TWO b, __TWO c) {      \
    return {__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y)}; \
  }

__FUSED()
__FUSED(_sat)
__FUSED(_relu)

// Each pair is a complex number.
__ANYWARP_DEVICE __TWO __hcmadd(__TWO a, __TWO b, __TWO c) {
  return {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};
}

#define __FUNCTION(name, value)             \
  __ANYWARP_DEVICE __ONE h##name(__ONE a) { \
    const float x = __NAME(, 2float)(a);    \
    return __NAME(float2, )(value);         \
  }                                         \
  __ANYWARP_DEVICE __TWO h2##name(__TWO a) { return {h##name(a.x), h##name(a.y)}; }

__FUNCTION(ceil, ceilf(x))
__FUNCTION(floor, floorf(x))
__FUNCTION(rint, rintf(x))
__FUNCTION(trunc, truncf(x))
__FUNCTION(rcp, 1 / x)
__FUNCTION(sqrt, sqrtf(x))
__FUNCTION(rsqrt, 1 / sqrtf(x))
__FUNCTION(exp, expf(x))
__FUNCTION(exp2, exp2f(x))
__FUNCTION(exp10, __exp10f(x))
__FUNCTION(log, logf(x))
__FUNCTION(log2, log2f(x))
__FUNCTION(log10, log10f(x))
__FUNCTION(sin, sinf(x))
__FUNCTION(cos, cosf(x))
__FUNCTION(tanh, tanhf(x))
__FUNCTION(tanh_approx, tanhf(x))

#define __SHUFFLE(T, name, Operand)                                                      \
  __ANYWARP_DEVICE T name##_sync(cudaLaneMask_t mask, T value, Operand operand,          \
                                 int width = __ANYWARP_WARP_SIZE__) {                    \
    unsigned word = 0;                                                                   \
    __builtin_memcpy(&word, &value, sizeof value);                                       \
    return __anywarp::narrow::pun<T>(name##_sync(mask, word, operand, width));           \
  }                                                                                      \
  __ANYWARP_DEVICE T name(T value, Operand operand, int width = __ANYWARP_WARP_SIZE__) { \
    return name##_sync(__activemask(), value, operand, width);                           \
  }

#define __SHUFFLES(T)                 \
  __SHUFFLE(T, __shfl, int)           \
  __SHUFFLE(T, __shfl_up, unsigned)   \
  __SHUFFLE(T, __shfl_down, unsigned) \
  __SHUFFLE(T, __shfl_xor, int)

__SHUFFLES(__ONE)
__SHUFFLES(__TWO)

// Some lane always succeeds, so this loop can run in lockstep.
__ANYWARP_YIELDING __device__ __ONE atomicAdd(__ONE* address, __ONE value) {
  unsigned short expected, found = *(unsigned short*)address;
  do {
    expected = found;
    const __ONE sum = __hadd_rn(__NAME(ushort_as_, )(expected), value);
    found = atomicCAS((unsigned short*)address, expected, __NAME(, _as_ushort)(sum));
  } while (found != expected);
  return __NAME(ushort_as_, )(found);
}
// As on a GPU, only each component is atomic.
__ANYWARP_YIELDING __device__ __TWO atomicAdd(__TWO* address, __TWO value) {
  return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)};
}

#undef __FUSED
#undef __FUNCTION
#undef __SHUFFLE
#undef __SHUFFLES
