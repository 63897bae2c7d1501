// Lanes 8 to 31 skip a full-mask shuffle, run a grid-stride loop and exit. No mask waits for a
// thread that has exited, so the compiler must not hold them at a barrier of its own.
#include <cstdio>

__global__ void fill(int* total, int* data, int n) {
  __syncthreads();
  if (threadIdx.x < 8) {
    int v = 1;
    for (int step = 4; step > 0; step /= 2) v += __shfl_xor_sync(-1, v, step);
    if (threadIdx.x == 0) *total = v;
  }
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    data[i] = i;
}

int main() {
  int* cells;
  cudaMallocManaged(&cells, 1001 * sizeof *cells);
  fill<<<1, 64>>>(cells, cells + 1, 1000);
  const char* status = cudaGetErrorName(cudaDeviceSynchronize());
  printf("%s %d %d\n", status, cells[0], cells[1000]);
}
