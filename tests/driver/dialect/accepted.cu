// What nvcc takes and clang does not. The output is that of nvcc's build on an H200.
#include <crt/host_defines.h>
#include <cudaProfiler.h>
#include <cuda_awbarrier_primitives.h>
#include <device_double_functions.h>
#include <driver_functions.h>
#include <nvtx3/nvtx3.hpp>
#include <sm_60_atomic_functions.h>

#include <cstdio>

#include "spaces.h"

// Execution spaces that differ between declarations.
template <class T> outer::Walker<T>::Walker(T start) : position{start} {}
template <class T> outer::Walker<T>::~Walker() {}
template <class T> outer::Walker<T>& outer::Walker<T>::operator+=(T steps) {
  position += steps;
  return *this;
}
template <class T> const T* outer::Walker<T>::where() const { return &position + threadIdx.y; }
int declared_for_device(int x) { return __popc(x); }
__device__ int defined_for_device(int x) { return __clz(x); }
__device__ int one_each(int x) { return x + 1; }
class Secret {
  int kept = 7;
  friend int reveal(Secret);
};
__device__ int reveal(Secret secret) { return secret.kept; }
template <class T> BOTH T twice(T x) { return 2 * x; }
template <> int twice<int>(int x) { return 2 * x + 1; }

// And between the passes.
EITHER int on_either_side(int x) { return x * x; }
int only_for_host() { return -1; }
__device__ int by_pass() {
#ifdef __CUDA_ARCH__
  return 5;
#else
  return only_for_host();
#endif
}
BOTH int never_reached_by_kernels() { return only_for_host(); }

// Templates, none of which may change what another means.
BOTH int pick(long) { return 1; }
template <class T> BOTH int call(T x) { return pick(x); }
BOTH int pick(int) { return 2; }
template <class T> struct Base {
  __device__ int inherited(T x) { return x + 10; }
};
template <class T> struct Derived : Base<T> {
  int count = 0;
  __device__ int get(T x) { return inherited(x); }
  __device__ void unused() const { count = 1; }
};
struct Late;
template <class T> __device__ T through(const Late* late) { return late->value; }
struct Late {
  int value;
};

#define QUARTER 0.25L
__device__ double extended(int x) { return x * QUARTER + 1.5L; }

__inline_hint__ __nv_pure__ __device__ int hinted(int x) { return x; }

__global__ void __cluster_dims__(1, 1, 1) each() {
  outer::Walker<int> walker(1);
  walker += 10;
  printf("%d %d %d %d %d %d\n", *walker.where(), declared_for_device(7), defined_for_device(1),
         one_each(1), reveal({}), twice(2));
  const Late late{9};
  printf("%d %d %d %d %d\n", on_either_side(3), by_pass(), call(0), Derived<int>().get(1),
         through<int>(&late));
  long double sum = 0;
#pragma unroll 0
  for (int i = 0; i < 3; ++i) {
    const double term = extended(i);
    sum += term;
  }
#pragma unroll
  printf("%g %d\n", double(sum), int(sizeof(long double)) + hinted(0));
}

__global__ void count(int* threads) {
  __shared__ __mbarrier_t barrier;
  if (threadIdx.x + threadIdx.y == 0) __mbarrier_init(&barrier, blockDim.x * blockDim.y);
  __syncthreads();
  const __mbarrier_token_t token = __mbarrier_arrive(&barrier);
  while (!__mbarrier_test_wait(&barrier, token)) {}
  atomicAdd(threads, 1);
}
#define LAUNCH(kernel, rows) kernel<<<{2, rows}, /* one warp */ {32}, {}, {}>>>
#define SHAPE {1, 3}, {2, 2}
#define ON(kernel, grid, block) kernel<<<grid, block>>>

int main() {
  static_assert(!__nv_is_extended_device_lambda_closure_type(int), "every driver has it");
  nvtx3::scoped_range range{"main"};
  each<<<1, 1>>>();
  int *threads, total[2];
  cudaMalloc(&threads, sizeof total);
  cudaMemset(threads, 0, sizeof total);
  count<<<2, {8, unsigned(max(1, 3))}>>>(threads);
  LAUNCH(count, 5)(threads + 1);
  count<<<SHAPE, 0>>>(threads);
  ON(count, {4}, {10})(threads);
  cudaMemcpy(total, threads, sizeof total, cudaMemcpyDeviceToHost);
  outer::Walker<int> walker(2);
  walker += 3;
  printf("%d %d %d %d %d %d %d %d\n", total[0], total[1], walker.position, one_each(2), twice(3),
         on_either_side(4), never_reached_by_kernels(), isdigit('1') != 0);
}
