// Conversions to and from the 4- and 6-bit formats, and the scale factor E8M0.
#include <cuda_fp4.h>

#include "device_rows.h"

struct Operands {
  float f, wide;
  double d, huge;
  long long n;
  unsigned char byte;
};

template <class T> __device__ T from_bits(unsigned bits) {
  T value;
  value.__x = bits;
  return value;
}

#define ROWS(X) \
  X(__nv_fp4_e2m1(f).__x) X(__nv_fp4_e2m1(d).__x) X(__nv_fp4_e2m1(half(f)).__x) X(__nv_fp4_e2m1(byte - 9).__x) \
  X(__nv_cvt_float_to_fp4(f, __NV_E2M1, cudaRoundZero)) X(__nv_cvt_double_to_fp4(d, __NV_E2M1, cudaRoundZero)) \
  X(__nv_cvt_bfloat16raw2_to_fp4x2(__floats2bfloat162_rn(f, -f), __NV_E2M1, cudaRoundNearest)) \
  X(__nv_fp4x4_e2m1(make_float4(1, f, -3, byte)).__x) X(float(from_bits<__nv_fp4_e2m1>(byte))) \
  X(float4(from_bits<__nv_fp4x4_e2m1>(byte << 4)).z) X(__nv_cvt_fp4x2_to_halfraw2(byte, __NV_E2M1).y) \
  X(int(from_bits<__nv_fp4_e2m1>(byte & 15))) X(bool(from_bits<__nv_fp4_e2m1>(byte & 15))) \
  X(__nv_fp6_e2m3(f).__x) X(__nv_fp6_e3m2(d).__x) X(__nv_fp6x2_e3m2(make_float2(2, f)).__x) \
  X(__nv_cvt_halfraw_to_fp6(half(f), __NV_E3M2, cudaRoundZero)) \
  X(float(from_bits<__nv_fp6_e2m3>(byte))) X(float4(from_bits<__nv_fp6x4_e3m2>(byte << 24)).w) \
  X(__nv_fp8_e8m0(wide).__x) X(__nv_fp8_e8m0(huge).__x) X(__nv_fp8_e8m0(half(f)).__x) X(__nv_fp8_e8m0(n).__x) \
  X(__nv_fp8x4_e8m0(make_float4(1, wide, -3, byte)).__x) \
  X(__nv_cvt_float_to_e8m0(wide, __NV_NOSAT, cudaRoundZero)) X(__nv_cvt_float_to_e8m0(wide, __NV_NOSAT, cudaRoundPosInf)) \
  X(__nv_cvt_float_to_e8m0(wide, __NV_SATFINITE, cudaRoundZero)) \
  X(__nv_cvt_double_to_e8m0(huge, __NV_NOSAT, cudaRoundZero)) X(__nv_cvt_double_to_e8m0(huge, __NV_NOSAT, cudaRoundPosInf)) \
  X(__nv_cvt_bfloat162raw_to_e8m0x2(__floats2bfloat162_rn(f, wide), __NV_SATFINITE, cudaRoundPosInf)) \
  X(__nv_cvt_e8m0_to_bf16raw(byte).x) X(__nv_cvt_e8m0x2_to_bf162raw(byte << 8).y) \
  X(float(scale)) X(double(scale)) X(float(half(scale))) X(int(scale)) X((unsigned long long)scale) X(bool(scale))

__global__ void evaluate(const Operands* operands, u64* out) {
  const int t = blockIdx.x * blockDim.x + threadIdx.x;
  const auto [f, wide, d, huge, n, byte] = operands[t];
  const auto scale = from_bits<__nv_fp8_e8m0>(byte);
  out += t;
  ROWS(STORE_ROW)
}

int main() {
  std::vector<Operands> operands;
  for (int i = 0; i < 4096; i++) {
    const float special = i ? INFINITY * (2 * i - 3) : NAN;
    const float f = i < 3 ? special : ldexpf(i % 128 - 64, i / 128 % 16 - 12);
    const double wide = i < 3 ? special : ldexp(i % 13 - 4, i / 13 - 160), nudge = 1 + (i % 3 - 1) * 0x1p-40;
    operands.push_back({f, float(wide), f * nudge, wide * nudge, (1ll << i % 63) + i / 63 % 3 - 1, (unsigned char)i});
  }
  print_rows(evaluate, operands, {ROWS(NAME_ROW)});
}
