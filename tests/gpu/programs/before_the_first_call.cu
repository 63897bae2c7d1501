// Flags:
// A process may fork until it first uses CUDA, whatever variables it has.
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

__device__ int total = 1;
__constant__ int factor = 2;
__managed__ int result = 3;

__global__ void add(const int* term) { atomicAdd(&result, atomicAdd(&total, 0) * factor + *term); }

// Memory that cannot be written can be registered as read-only.
void work(const char* who, int term) {
  int* page = (int*)mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *page = term;
  mprotect(page, 4096, PROT_READ);
  if (term % 2) result += 1000;
  cudaError_t registered = cudaHostRegister(page, 4096, cudaHostRegisterReadOnly);
  cudaHostGetDevicePointer(&page, page, 0);
  add<<<2, 32>>>(page);
  cudaError_t ran = cudaDeviceSynchronize();
  printf("%s: %s %s %d\n", who, cudaGetErrorName(registered), cudaGetErrorName(ran), result);
}

int main() {
  for (int child = 0; child < 2; child++) {
    if (fork() == 0) return work("child", child), 0;
    wait(nullptr);
  }
  work("parent", 3);
}
