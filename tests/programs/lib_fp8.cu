// Conversions to and from both 8-bit formats.
#include <cuda_fp8.h>

#include "device_rows.h"

struct Operands {
  float f;
  double d;
  unsigned char byte;
};

template <class T> __device__ T from_bits(unsigned bits) {
  T value;
  value.__x = bits;
  return value;
}

#define ROWS(X) \
  X(__nv_fp8_e4m3(f).__x) X(__nv_fp8_e5m2(f).__x) X(__nv_fp8_e4m3(d).__x) X(__nv_fp8_e5m2(half(f)).__x) \
  X(__nv_fp8_e4m3(int(byte) - 100).__x) X(__nv_fp8_e4m3(nv_bfloat16(f)).__x) \
  X(__nv_cvt_float_to_fp8(f, __NV_NOSAT, __NV_E4M3) & 0x7f) X(__nv_cvt_double_to_fp8(d, __NV_NOSAT, __NV_E5M2) | (d != d)) \
  X(float(four)) X(float(five)) X(float(half(four))) X(int(five)) X((unsigned char)four) X(bool(five)) \
  X(__nv_fp8x2_e4m3(make_float2(f, -2)).__x) X(__nv_fp8x4_e5m2(make_float4(1, f, 3, byte)).__x) \
  X(float2(from_bits<__nv_fp8x2_e5m2>(byte << 8)).y) X(float4(from_bits<__nv_fp8x4_e4m3>(byte << 16)).z)

__global__ void evaluate(const Operands* operands, u64* out) {
  const int t = blockIdx.x * blockDim.x + threadIdx.x;
  const auto [f, d, byte] = operands[t];
  const auto four = from_bits<__nv_fp8_e4m3>(byte);
  const auto five = from_bits<__nv_fp8_e5m2>(byte);
  out += t;
  ROWS(STORE_ROW)
}

int main() {
  std::vector<Operands> operands;
  for (int i = 0; i < 4096; i++) {
    const float f = i < 3 ? (i ? INFINITY * (2 * i - 3) : NAN) : ldexpf(i % 64 - 32, i / 64 % 40 - 24);
    operands.push_back({f, f * (1 + (i % 3 - 1) * 0x1p-40), (unsigned char)i});
  }
  print_rows(evaluate, operands, {ROWS(NAME_ROW)});
}
