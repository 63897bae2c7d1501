// Inline PTX: each approximate instruction is near the exact value, and has its special cases.
#include <cmath>
#include <cstdio>

constexpr int N = 256;
__managed__ int misses;

#define NEAR(text, exact, tolerance)                                                        \
  {                                                                                         \
    misses = 0;                                                                             \
    each<<<1, N>>>([] __device__(float x, float y) {                                        \
      float result;                                                                         \
      asm("{ .reg .b16 h; .reg .f64 w; " text "; }" : "=f"(result) : "f"(x), "f"(y));       \
      return fabs(result - (exact)) <= tolerance * (1 + fabs(exact));                       \
    });                                                                                     \
    cudaDeviceSynchronize();                                                                \
    printf("%d misses: %s\n", misses, text);                                                \
  }
#define VIA(type, op) "cvt.rn." type ".f32 h, %1; " op "." type " h, h; cvt.f32." type " %0, h"
#define WIDE(op) "cvt.f64.f32 w, %2; " op ".f64 w, w; cvt.rn.f32.f64 %0, w"
#define AT(text, x)                                     \
  {                                                     \
    float result;                                       \
    asm(text " %0, %1;" : "=f"(result) : "f"(x));       \
    printf("%s(%g) = %.4g\n", text, x, fabsf(result));  \
  }

template <class Test> __global__ void each(Test test) {
  if (!test(threadIdx.x / 32.0f - 4, threadIdx.x * 0.37f + 0.01f)) atomicAdd(&misses, 1);
}

__global__ void special(float tiny, float infinity) {
  AT("ex2.approx.f32", -infinity) AT("ex2.approx.f32", -130.0f) AT("ex2.approx.ftz.f32", -130.0f)
  AT("lg2.approx.f32", tiny) AT("lg2.approx.ftz.f32", tiny) AT("sin.approx.f32", infinity)
  AT("rcp.approx.ftz.f32", tiny) AT("rsqrt.approx.f32", tiny) AT("rsqrt.approx.ftz.f32", tiny)
  AT("sqrt.approx.ftz.f32", tiny) AT("tanh.approx.f32", infinity)
}

void check_each() {
  NEAR("ex2.approx.ftz.f32 %0, %1", exp2(double(x)), 1e-6)
  NEAR("lg2.approx.f32 %0, %2", log2(double(y)), 1e-6)
  NEAR("sin.approx.f32 %0, %1", sin(double(x)), 2e-6)
  NEAR("cos.approx.ftz.f32 %0, %1", cos(double(x)), 2e-6)
  NEAR("tanh.approx.f32 %0, %1", tanh(double(x)), 1e-3)
  NEAR("rcp.approx.f32 %0, %2", 1.0 / y, 1e-6)
  NEAR("sqrt.approx.f32 %0, %2", sqrt(double(y)), 1e-6)
  NEAR("rsqrt.approx.f32 %0, %2", 1 / sqrt(double(y)), 1e-6)
  NEAR("div.approx.f32 %0, %1, %2", double(x) / y, 1e-6)
  NEAR("div.full.ftz.f32 %0, %1, %2", double(x) / y, 1e-6)
  NEAR(WIDE("rsqrt.approx"), 1 / sqrt(double(y)), 1e-6)
  NEAR(WIDE("rsqrt.approx.ftz"), 1 / sqrt(double(y)), 4e-6)
  NEAR(WIDE("rcp.approx.ftz"), 1.0 / y, 4e-6)
  NEAR(VIA("f16", "ex2.approx"), exp2(double(x)), 2e-3)
  NEAR(VIA("f16", "tanh.approx"), tanh(double(x)), 2e-3)
  NEAR(VIA("bf16", "ex2.approx.ftz"), exp2(double(x)), 2e-2)
  NEAR(VIA("bf16", "tanh.approx"), tanh(double(x)), 2e-2)
}

int main() {
  check_each();
  special<<<1, 1>>>(0x1p-140f, INFINITY);
  printf("status %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
