// The bits of each operation on subnormals. The .expected files are what an H200 printed from
// nvcc's builds with the flag in their name.
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstdio>

struct Inputs {
  float tiny = 1e-40f, small = 1e-30f, scale = 1e-10f, large = 1e30f, huge = 2e38f;
  float least = 0x1p-126f, zero = 0, one = 1, two = 2;
  double tiny_double = 1e-310, tiny_as_float = 1e-40;
};

__device__ float in_ptx(float a, float b) {
  asm("mul.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}
__device__ __noinline__ float halved(float x, int times) {
  for (int i = 0; i < times; ++i) x *= 0.5f;
  return x;
}

// A processor's flush-to-zero mode can serve for these, and not for those that follow.
#define SINGLE(X)                                                                         \
  X(in.tiny) X(in.one > 0 ? in.tiny : in.two) X(copysignf(in.tiny, -in.one))              \
  X(in.small * in.scale) X(-in.small * in.scale) X(in.tiny * in.large)                    \
  X(in.tiny + in.least) X(in.least * 1.5f - in.least) X(in.tiny * in.large + in.zero)     \
  X(fmaf(in.small, -in.scale, in.zero)) X(in.small * in.scale * in.large)                 \
  X(in.small / in.large) X(in.least / in.two) X(in.one / in.tiny) X(in.large / in.huge == 0) \
  X(-in.tiny) X(fabsf(in.tiny)) X(fmaxf(in.tiny, -in.one)) X(min(-in.tiny, in.one))       \
  X(in.tiny == 0) X(in.tiny > in.zero) X(ceilf(in.tiny)) X(__float2int_ru(in.tiny))       \
  X(sqrtf(in.tiny) == 0) X(isinf(rsqrtf(in.tiny))) X(isinf(logf(in.tiny)))                \
  X(expf(-100 * in.one) == 0) X(exp2f(-140 * in.one) == 0) X(ldexpf(in.one, -140))        \
  X(nextafterf(in.zero, in.one)) X(nextafterf(in.least, in.zero))                         \
  X(__fmul_rn(in.small, in.scale)) X(__fdiv_rn(in.large, in.huge) == 0)                   \
  X(__int_as_float(__float_as_int(in.tiny) + 1)) X(in.least - in.tiny * in.large)         \
  X(cuCmulf({in.small, in.zero}, {in.scale, in.zero}).x) X(halved(in.one, 130 + lane))    \
  X(isnan(powf(-in.two, in.two))) X(__half2float(__float2half(in.one * 1e-7f)))
#define MIXED(X)                                                                          \
  X(float(in.tiny_as_float)) X(__double2hiint(in.tiny) != 0) X(in.tiny_double * in.two > 0) \
  X(__fadd_ru(in.tiny, in.one)) X(__fmaf_ieee_rn(in.small, in.scale, in.zero))            \
  X(in_ptx(in.small, in.scale)) X(__bfloat162float(__float2bfloat16(in.tiny)))

#define STORE(expression) *out = (expression), out += 32;
#define PRINT(expression) printf("%08x %s\n", bits[row++][5], #expression);

template <bool is_mixed> __global__ void compute(const Inputs* inputs, float* results) {
  const int lane = threadIdx.x;
  const Inputs& in = inputs[lane];
  float* out = results + lane;
  SINGLE(STORE)
  if constexpr (is_mixed) {
    MIXED(STORE)
  }
}

int main() {
  Inputs inputs[32], *on_device;
  unsigned bits[128][32], *results;
  cudaMalloc(&on_device, sizeof inputs);
  cudaMalloc(&results, sizeof bits);
  cudaMemcpy(on_device, inputs, sizeof inputs, cudaMemcpyHostToDevice);
  compute<false><<<1, 32>>>(on_device, (float*)results);
  compute<true><<<1, 32>>>(on_device, (float*)results + 64 * 32);
  cudaMemcpy(bits, results, sizeof bits, cudaMemcpyDeviceToHost);
  int row = 0;
  SINGLE(PRINT)
  printf("the same beside doubles: %d\n", !memcmp(bits, bits + 64, row * sizeof *bits));
  row += 64;
  MIXED(PRINT)
  volatile float small = 1e-30f;
  printf("the host keeps %g\n", small * 1e-10f);
}
