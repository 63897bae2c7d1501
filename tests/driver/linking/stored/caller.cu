#include <stdio.h>
extern __managed__ int lanes;
__device__ int measure();
static __device__ int nine = 8;
static __global__ void report() {
  int width = measure();
  if (threadIdx.x == 0) printf("stored %d %d %d %d\n", warpSize, width, lanes, nine);
}
int main() {
  int value = 9;
  cudaMemcpyToSymbol(nine, &value, sizeof value);
  report<<<1, 64>>>();
  return cudaDeviceSynchronize();
}
