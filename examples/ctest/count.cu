#include "warps.h"

static __global__ void count_kernel(const int* values, int size, int* result) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const auto positive = __ballot_sync(-1, i < size && values[i] > 0);
  if (threadIdx.x % warpSize == 0) atomicAdd(result, __popcll(positive));
}

void count_positive(const int* values, int size, int* result) {
  count_kernel<<<(size + 255) / 256, 256>>>(values, size, result);
}
