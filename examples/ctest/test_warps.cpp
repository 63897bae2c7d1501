#include <cuda_runtime.h>

#include <cstdio>
#include <numeric>

#include "warps.h"

int main() {
  constexpr int kSize = 1000;
  int *values, *results, width;
  cudaDeviceGetAttribute(&width, cudaDevAttrWarpSize, 0);
  cudaMallocManaged(&values, kSize * sizeof(int));
  cudaMallocManaged(&results, 2 * sizeof(int));
  std::iota(values, values + kSize, -99);
  results[0] = results[1] = 0;

  sum(values, kSize, &results[0]);
  count_positive(values, kSize, &results[1]);
  const bool ran = cudaDeviceSynchronize() == cudaSuccess;

  std::printf("warp size %d: sum %d, %d positive\n", width, results[0], results[1]);
  return ran && results[0] == 400500 && results[1] == 900 ? 0 : 1;
}
