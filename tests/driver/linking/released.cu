#include <stdio.h>
template <class T> __global__ void report(T) { printf("released %d\n", warpSize); }
int main() {
  report<<<1, 1>>>(0);
  return cudaDeviceSynchronize();
}
