// Right only at 32 lanes.
#include <cstdio>

__global__ void total(const int* values, int* out) {
  int sum = values[threadIdx.x];
  int lane = threadIdx.x % warpSize;

  // Each step halves the lanes that hold a part of the sum.
  // The first of them is left with all of it.
  for (int step = 16; step > 0; step /= 2)
    sum += __shfl_down_sync(~0ull, sum, step);
  if (lane == 0) atomicAdd(out, sum);
}
