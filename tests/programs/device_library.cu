// Vector types, constants, complex numbers, cache hints, scoped atomics, and the overloads that a
// program gets beside the standard library's and its own.
#include <cuComplex.h>
#include <math_constants.h>

#include <algorithm>
#include <complex>
#include <cstdio>
#include <iostream>
#include <type_traits>
#include <vector>

using namespace std;

template <class T> __device__ T min(T a, T b, T c) { return min(min(a, b), c); }
__device__ float2 max(float2 a, float2 b) { return make_float2(max(a.x, b.x), max(a.y, b.y)); }
__device__ float atomicMax(float* at, float value) {
  return __int_as_float(atomicMax((int*)at, __float_as_int(value)));
}
template <class T> __device__ T __ldg(const T* address) { return *address; }
__noinline__ __device__ int twice(int x) { return 2 * x; }

#define SAME(Type, ...) static_assert(is_same<decltype(__VA_ARGS__), Type>::value, #__VA_ARGS__)

__global__ void overloads(const __grid_constant__ float2 p, int two) {
  SAME(float, sqrt(p.x));
  SAME(float, std::exp(p.x));
  SAME(float, abs(p.x));
  SAME(float, rsqrt(p.x));
  SAME(float, exp10(p.x));
  SAME(double, sqrt(two));
  SAME(double, pow(p.x, two));
  SAME(double, min(p.x, 1.0));
  SAME(unsigned, min(two, 1u));
  SAME(bool, isnan(p.x));
  printf("%g %g %g %g\n", sqrt(8.0f * two), pow(p.x, two),
         std::pow(2.0 * two, 5), std::log2(2.0f * two));
  printf("%g %g %g\n", abs(p.y), std::abs(p.y), fmax(p.y, p.x));
  printf("%d %g %d\n", min(3, two, 5), max(p, make_float2(0, 0)).y, twice(two));
}

__global__ void complex_numbers(cuComplex a, cuDoubleComplex b) {
  const cuComplex c = cuCfmaf(a, cuConjf(a), cuCsubf(a, make_cuComplex(1, 1)));
  const cuDoubleComplex d = cuCdiv(cuCmul(b, cuComplexFloatToDouble(a)), cuCadd(b, b));
  printf("%g %g %g, %g %g %g\n", cuCrealf(c), cuCimagf(c), cuCabsf(a), d.x, d.y, cuCabs(b));
}

template <class T> __device__ void copy_with_hints(T* p) {
  __stwb(p + 1, __ldg(p));
  __stcg(p + 2, __ldca(p));
  __stcs(p + 3, __ldcg(p));
  __stwt(p + 4, __ldcs(p));
  p[5] = __ldcv(p);
  p[6] = __ldlu(p);
}

__device__ float4 quads[7] = {{1, 2, 3, 4}};
__device__ char letters[8] = "x";
__global__ void hints() {
  copy_with_hints(quads);
  copy_with_hints(letters);
}

__device__ struct { int sum, least; unsigned ring, bits; float largest; double half; } totals;
__global__ void scopes() {
  const int t = threadIdx.x;
  atomicAdd_block(&totals.sum, t);
  atomicSub_system(&totals.sum, 1);
  atomicMin_block(&totals.least, 5 - t);
  atomicInc_system(&totals.ring, 6);
  atomicXor_block(&totals.bits, 3u << t % 30);
  atomicMax(&totals.largest, t * 0.25f);
  atomicAdd_system(&totals.half, 0.5);
  atomicAdd(quads + 4, make_float4(0, 0, 0, t));
  __threadfence_block();
  __threadfence_system();
}

__global__ void report() {
  printf("%s %g %g\n", letters, quads[4].w,
         quads[1].x + quads[2].y + quads[3].z + quads[5].w + quads[6].w);
  printf("%d %d %u %x %g %g\n", totals.sum, totals.least, totals.ring, totals.bits,
         totals.largest, totals.half);
  printf("%x %llx %x\n", __float_as_uint(CUDART_NAN_F), __double_as_longlong(CUDART_NAN),
         __float_as_uint(CUDART_INF_F));
}

template <class... T> void layouts(const char* name) {
  printf("%s", name);
  (printf(" %zu/%zu", sizeof(T), alignof(T)), ...);
  printf("\n");
}
#define LAYOUTS(name) layouts<name##1, name##2, name##3, name##4>(#name);
#define WIDE_LAYOUTS(name) layouts<name##1, name##2, name##3, name##4_16a, name##4_32a>(#name);

int main() {
  LAYOUTS(char) LAYOUTS(uchar) LAYOUTS(short) LAYOUTS(ushort) LAYOUTS(int) LAYOUTS(uint)
  LAYOUTS(float) WIDE_LAYOUTS(long) WIDE_LAYOUTS(ulong) WIDE_LAYOUTS(longlong)
  WIDE_LAYOUTS(ulonglong) WIDE_LAYOUTS(double)
  printf("%a %a %a %a\n", CUDART_PI_F, CUDART_L2E_F, CUDART_PI, CUDART_LN2_HI);
  printf("host %.4g %.4g %.4g %.4g %d %g\n", rsqrtf(4), sinpi(0.25), erfinvf(0.5f), normcdf(1.0),
         min(1, 2), max(1.5f, 2.5));
  fflush(stdout);
  overloads<<<1, 1>>>(make_float2(1.5f, -2.5f), 2);
  complex_numbers<<<1, 1>>>(make_cuComplex(3, 4), make_cuDoubleComplex(5e200, -12e200));
  hints<<<1, 1>>>();
  scopes<<<1, 100>>>();
  report<<<1, 1>>>();
  const cudaError_t status = cudaDeviceSynchronize();
  printf("status %s\n", cudaGetErrorName(status));
}
