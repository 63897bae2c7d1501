#include "warps.h"

static __global__ void sum_kernel(const int* values, int size, int* result) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  int total = i < size ? values[i] : 0;
  for (int step = warpSize / 2; step; step /= 2) total += __shfl_down_sync(-1, total, step);
  if (threadIdx.x % warpSize == 0) atomicAdd(result, total);
}

void sum(const int* values, int size, int* result) {
  sum_kernel<<<(size + 255) / 256, 256>>>(values, size, result);
}
