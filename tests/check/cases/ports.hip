// HIP's own names, and code that counts on either width.
#include <hip/hip_runtime.h>

#if defined(__gfx90a__) || defined(__gfx942__)
#define LANES 64
#else
#define LANES 32
#endif

__global__ void by_target(float* data) {
  float v = data[threadIdx.x];
  for (int d = LANES / 2; d > 0; d /= 2) v += __shfl_down(v, d);
  if (threadIdx.x % LANES == 0) atomicAdd(data, v);
}

__global__ void by_macro(float* data) {
  __shared__ float sums[1024 / warpSize];
  float v = data[hipThreadIdx_x];
  for (int d = __AMDGCN_WAVEFRONT_SIZE / 2; d > 0; d /= 2) v += __shfl_xor(v, d);
  asm("v_add_f32 %0, %0, %0 ; twice" : "+v"(v));
  if (__lane_id() == 0) sums[threadIdx.x / warpSize] = v;
}

__global__ void ranks(int* out) {
  out[threadIdx.x] = __popc(__ballot64(out[0]) & __lanemask_lt());  // finds narrow-bit-count
}

__global__ void first(int* out) {
  out[threadIdx.x] = __shfl_sync(0xffffffffull, out[1], 0);  // finds literal-mask
}

__global__ void only_on_gcn(float* data) {
  float v = data[threadIdx.x];
  for (int d = 32; d > 0; d /= 2) v += __shfl_down(v, d);  // finds shuffle-ladder
  if (__lane_id() == 0) atomicAdd(data, v);
}

void launch(float* data, int* out) {
  hipLaunchKernelGGL(by_target, dim3(1), dim3(256), 0, 0, data);
  hipLaunchKernelGGL(by_macro, dim3(1), dim3(256), 0, 0, data);
  hipLaunchKernelGGL(ranks, dim3(1), dim3(256), 0, 0, out);
  hipLaunchKernelGGL(first, dim3(1), dim3(256), 0, 0, out);
  hipLaunchKernelGGL(only_on_gcn, dim3(1), dim3(256), 0, 0, data);
}
