// Sets the variable that it is given, and says whether a launch waits for its kernel. Only one that
// waits can return the kernel's failure.
#include <cstdio>
#include <cstdlib>

__device__ int opens_the_device_before_main;
__global__ void fail() { __trap(); }

int main(int, char** arguments) {
  putenv(arguments[1]);
  fail<<<1, 1>>>();
  cudaError_t error = cudaGetLastError();
  puts(error == cudaErrorNoDevice ? "no device" : error ? "waits" : "returns");
}
