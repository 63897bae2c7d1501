// Flags: -maxrregcount=64
// Each way to limit a kernel's registers lets its launch fit.
#include <cstdio>

__device__ __forceinline__ void hungry(float* data, int rounds) {
  float kept[72];
#pragma unroll
  for (int i = 0; i < 72; i++) kept[i] = data[i * 1024 + threadIdx.x];
  while (rounds--)
#pragma unroll
    for (int i = 0; i < 72; i++) kept[i] = kept[i] * kept[(i + 1) % 72] + 1;
#pragma unroll
  for (int i = 0; i < 72; i++) data[i * 1024 + threadIdx.x] = kept[i];
}

__global__ void by_flag(float* data, int rounds) { hungry(data, rounds); }
template <int blocks> __global__ void __maxnreg__(256 / blocks) by_attribute(float* data, int rounds) {
  hungry(data, rounds);
}
__global__ void __launch_bounds__(256, 6) by_bounds(float* data, int rounds) { hungry(data, rounds); }

int main() {
  float* data;
  int rounds = 1, processors;
  void* arguments[] = {&data, &rounds};
  cudaMalloc(&data, 72 * 1024 * sizeof(float));
  cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
  auto fill = [&](const char* name, void kernel(float*, int), int blocks, int threads) {
    cudaError_t error =
        cudaLaunchCooperativeKernel((void*)kernel, blocks * processors, threads, arguments);
    printf("%s: %s\n", name, cudaGetErrorName(error ? error : cudaDeviceSynchronize()));
  };
  fill("-maxrregcount", by_flag, 1, 1024);
  fill("__maxnreg__", by_attribute<8>, 4, 256);
  fill("__launch_bounds__", by_bounds, 4, 256);
}
