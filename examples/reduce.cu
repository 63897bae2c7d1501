// Adds up an array with warp shuffles, and assumes, as much CUDA code does, that a warp is 32 lanes.
//
//   anywarp run reduce.cu                                  passes
//   anywarp run reduce.cu --device cpu64                   fails: half of each warp is left out
//   anywarp run reduce.cu --device cpu64 --warp-size 32    passes again, under emulation
#include <cstdio>

__global__ void sum(const int* values, int count, int* total) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int partial = i < count ? values[i] : 0;
  // The bug: this should start from warpSize / 2.
  for (int offset = 16; offset > 0; offset /= 2) partial += __shfl_down_sync(-1, partial, offset);
  if (threadIdx.x % warpSize == 0) atomicAdd(total, partial);
}

int main() {
  const int count = 1 << 16, block = 256;
  int *values, *total;
  cudaMallocManaged(&values, count * sizeof(int));
  cudaMallocManaged(&total, sizeof(int));
  for (int i = 0; i < count; ++i) values[i] = 1;
  *total = 0;

  sum<<<count / block, block>>>(values, count, total);
  cudaDeviceSynchronize();

  int width;
  cudaDeviceGetAttribute(&width, cudaDevAttrWarpSize, 0);
  const bool right = *total == count;
  std::printf("warp size %d: the sum is %d of %d: %s\n", width, *total, count,
              right ? "PASS" : "FAIL");
  cudaFree(values);
  cudaFree(total);
  return right ? 0 : 1;
}
