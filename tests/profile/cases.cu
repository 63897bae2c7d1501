// Small kernels whose counts can be worked out by hand. The arguments name the cases to run.
#include <cstdio>
#include <cstdlib>
#include <string>

__device__ float work(float x, int steps) {
#pragma unroll 1
  for (int i = 0; i < steps; ++i) x = x * 0.5f + 1;  // loop
  return x;
}

__global__ void copy(float* data, int shift, int stride) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  data[i] = data[(1 << 21) + shift + i * stride];  // copy </script><img src=x onerror="alert(1)">
}

namespace tiles {
template <class T, int stride> __global__ void banks(float* data) {
  __shared__ T cells[1024];
  cells[threadIdx.x] = threadIdx.x;
  __syncthreads();
  data[threadIdx.x] = cells[threadIdx.x * stride];  // banks
}
}  // namespace tiles

__global__ void atomics(float* data) {
  atomicAdd(&data[threadIdx.x % 4], 1);
}

__global__ void by_warp(float* data) {
  if (threadIdx.x & 32) data[threadIdx.x] = work(data[0], 200);  // by warp
}

__global__ void mixed(float* data) { data[threadIdx.x] = work(threadIdx.x, threadIdx.x % 4 ? 1 : 300); }

__global__ void rows(float* data) { data[threadIdx.y * 1024 + threadIdx.x] = 1; }

__global__ void either_space(float* data, int split) {
  __shared__ float cells[32];
  float* volatile place = threadIdx.x < split ? cells : data;
  place[threadIdx.x] = 1;
}

__device__ float descend(const float* data, int depth) {
  return depth ? descend(data, depth - 1) * descend(data + 64, depth - 1) : data[threadIdx.x];
}
__global__ void recursion(float* data) { data[threadIdx.x] = descend(data + 1024, threadIdx.x % 3); }

__global__ void spin(float* data, int steps) {
  auto* flag = (volatile float*)data;
  if (threadIdx.x == 63) *flag = 1;
  while (*flag == 0) {}
  data[64 + threadIdx.x] = work(threadIdx.x, steps * (threadIdx.x % 2 + 1));  // after spin
}

int main(int argc, char** argv) {
  float* data;
  cudaMalloc(&data, 4 << 22);
  cudaMemset(data, 0, 4 << 22);
  for (int i = 1; i < argc; ++i) {
    std::string name = argv[i];
    if (name == "copy") copy<<<2, 64>>>(data, 0, 1);
    if (name == "shifted") copy<<<2, 64>>>(data, 1, 1);
    if (name == "strided") copy<<<2, 64>>>(data, 0, 8);
    if (name == "million") copy<<<4099, 256>>>(data, 1, 1);
    if (name == "banks") tiles::banks<float, 8><<<1, 32>>>(data);
    if (name == "broadcast") tiles::banks<double, 0><<<1, 32>>>(data);
    if (name == "atomics") atomics<<<1, 64>>>(data);
    if (name == "by_warp") by_warp<<<1, 128>>>(data);
    if (name == "mixed") mixed<<<1, 128>>>(data);
    if (name == "rows") rows<<<1, dim3(12, 5)>>>(data);
    if (name == "either_space") either_space<<<1, 32>>>(data, 8);
    if (name == "recursion") recursion<<<1, 32>>>(data);
    if (name == "spin") spin<<<1, 64>>>(data, 150000);
    if (name == "fault") copy<<<1, 32>>>(nullptr, 0, 1);
    if (name == "abort") abort();
    cudaDeviceSynchronize();
  }
  std::puts("done");
}
