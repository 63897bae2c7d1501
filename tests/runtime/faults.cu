// Runs the faulty kernel that argv[1] names, then resets the device and runs a good one.
// The tests find a line by the name in its comment.
#include <cassert>
#include <csignal>
#include <cstdio>
#include <string>
#include <unistd.h>

template <class T> __global__ void wild(T* data, long index) {
  if (blockIdx.y == 2 && threadIdx.x == 40) data[index] = 1;
}

__global__ void overrunShared(int* out, int count) {
  __shared__ int tile[32];
  for (int i = threadIdx.x; i < count; i += blockDim.x) tile[i - 64] = -1;
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x];
}

__device__ __noinline__ int descend(int depth, volatile int* above) {
  volatile int frame[16];
  frame[0] = *above + 1;
  return depth ? descend(depth - 1, frame) + frame[0] % 2 : 0;
}

__global__ void recurse(int* out, int depth) {
  __syncthreads();
  if (threadIdx.x == 3) out[1] = descend(depth, out);
}

__global__ void check(int limit) {
  assert(threadIdx.x < limit);  // assertion
}

__global__ void printThenTrap() {
  printf("last words\n");
  __trap();  // trap
}

__global__ void freeTwice(void* volatile* slot) {
  *slot = malloc(16);
  free(*slot);
  free(*slot);
}

__global__ void printWild(const char* text) { printf("%s\n", text); }

__global__ void splitWarp(int* out) {
  if (threadIdx.x < 40) out[threadIdx.x] = __shfl_sync(-1, threadIdx.x, 0);   // shuffle
  __syncthreads();                                                            // barrier
  out[threadIdx.x] += 1;
}

__global__ void waitForFailed(volatile int* flag, int* null) {
  if (blockIdx.x == 1) *null = 1, *flag = 1;
  while (*flag == 0) {}
}

__global__ void forever(volatile int* flags) {
  flags[1] = 1;
  while (flags[0] == 0) {}
}

__global__ void good(int* out) {
  __shared__ int tile[128];
  tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
  atomicAdd(out, tile[127 - threadIdx.x]);
}

static void onHostFault(int) {
  const char message[] = "the program's own handler\n";
  _exit(write(1, message, sizeof message - 1) < 0 ? 1 : 42);
}

int main(int, char** argv) {
  std::string fault = argv[1];
  if (fault == "host-handled") signal(SIGSEGV, onHostFault);
  int *data, *large;
  cudaMallocManaged(&data, 4096);
  cudaMalloc(&large, 32 << 20);
  cudaMemset(data, 0, 4096);
  dim3 grid(1, 4);

  if (fault == "null") wild<<<grid, 64>>>((float*)nullptr, 4);
  if (fault == "far") wild<<<grid, 64>>>(data, 20 << 20);
  if (fault == "past-large") wild<<<grid, 64>>>(large, 12 << 20);
  if (fault == "freed") cudaFree(large), wild<<<grid, 64>>>(large, 0);
  if (fault == "just-before") wild<<<grid, 64>>>(large, -1);
  if (fault == "shared") overrunShared<<<4, 32>>>(data, 1000);
  if (fault == "recursion") recurse<<<1, 64>>>(data, 1 << 30);
  if (fault == "deep") cudaDeviceSetLimit(cudaLimitStackSize, 400 << 10), recurse<<<1, 8>>>(data, 4000);
  if (fault == "assert") check<<<1, 8>>>(6);
  if (fault == "trap") printThenTrap<<<1, 1>>>();
  if (fault == "free") freeTwice<<<1, 1>>>((void**)data);
  if (fault == "print") printWild<<<1, 1>>>((const char*)8);
  if (fault == "deadlock") splitWarp<<<1, 64>>>(data);
  if (fault == "waiting") waitForFailed<<<2, 32>>>(data, nullptr);
  if (fault == "interrupt" || fault == "exit") {
    forever<<<1, 1>>>(data);
    while (((volatile int*)data)[1] == 0) {}
    if (fault == "exit") return 3;
    printf("running\n"), fflush(stdout);
  }
  if (fault.rfind("host", 0) == 0) {
    good<<<1, 128>>>(data);
    cudaDeviceSynchronize();
    *(volatile int*)(size_t)data[1] = 1;
  }
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize())), fflush(stdout);

  cudaDeviceReset();
  cudaMallocManaged(&data, sizeof(int));
  *data = 0;
  good<<<2, 128>>>(data);
  cudaError_t error = cudaDeviceSynchronize();
  printf("after a reset: %s %d\n", cudaGetErrorName(error), *data);
}
