// Takes the threads 0, 32, 64 and 96 for the first of their warps, which alone have a warp's sum.
#include <cub/device/device_scan.cuh>
#include <cub/warp/warp_reduce.cuh>

__global__ void sum_by_warp(const int* in, int* out) {
  __shared__ cub::WarpReduce<int>::TempStorage storage[4];
  const int t = threadIdx.x;
  const int sum = cub::WarpReduce<int>(storage[t / 32]).Sum(in[t]);
  if (t % 32 == 0) out[t / 32] = sum;
}

int main() {
  int *numbers, *sums, host[4];
  void* storage;
  size_t bytes;
  cudaMalloc(&numbers, 128 * sizeof(int)), cudaMalloc(&sums, sizeof host);
  cudaMemset(numbers, 0, 128 * sizeof(int)), cudaMemset(numbers, 1, 1);
  cub::DeviceScan::InclusiveSum(nullptr, bytes, numbers, 128);
  cudaMalloc(&storage, bytes);
  cub::DeviceScan::InclusiveSum(storage, bytes, numbers, 128);
  sum_by_warp<<<1, 128>>>(numbers, sums);
  cudaMemcpy(host, sums, sizeof host, cudaMemcpyDeviceToHost);
}
