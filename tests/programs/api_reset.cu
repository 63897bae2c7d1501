// A failed kernel's error is sticky, and cudaDeviceReset gives a fresh device.
#include <cstdio>

__device__ int counter = 7;
__global__ void count() { ++counter; }
__global__ void store(int* to) { *to = 1; }

static void mustNotRun(void*) { printf("the host function ran\n"); }
static void show(const char* label, cudaError_t e) { printf("%s: %s\n", label, cudaGetErrorName(e)); }

static void showCounter() {
  int value = -1;
  cudaError_t e = cudaMemcpyFromSymbol(&value, counter, sizeof value);
  printf("counter %d: %s\n", value, cudaGetErrorName(e));
}

int main() {
  count<<<1, 1>>>();
  showCounter();
  cudaDeviceSetLimit(cudaLimitStackSize, 8192);
  show("reset", cudaDeviceReset());
  size_t stack;
  cudaDeviceGetLimit(&stack, cudaLimitStackSize);
  printf("stack limit %zu\n", stack);
  showCounter();
  count<<<1, 1>>>();
  showCounter();

  store<<<1, 1>>>(nullptr);
  show("launch of a kernel that will fail", cudaGetLastError());
  cudaLaunchHostFunc(0, mustNotRun, nullptr);
  show("synchronize", cudaDeviceSynchronize());
  show("last error", cudaGetLastError());
  void* pointer;
  show("allocate", cudaMalloc(&pointer, 4));
  count<<<1, 1>>>();
  show("launch", cudaGetLastError());
  showCounter();
  show("synchronize again", cudaDeviceSynchronize());
}
