// Kernels that fill every worker wait for work that is submitted after them, in another stream.
#include <unistd.h>

#include <cstdio>

__global__ void as_threads(volatile int* flag, int* count) {
  while (!*flag) {}
  atomicAdd(count, 1);
}

__global__ void as_vectors(int* flag, int* count) {
  __shared__ int seen;
  do {
    __syncthreads();
    if (threadIdx.x == 0) seen = atomicAdd(flag, 0);
    __syncthreads();
  } while (!seen);
  atomicAdd(count, 1);
}

__global__ void set(int* flag) { *flag = 1; }

int main() {
  alarm(200);
  cudaStream_t streams[3];
  for (auto& stream : streams) cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  int* cells;
  cudaMallocHost(&cells, 2 * sizeof *cells);
  for (int round = 0; round < 4; ++round) {
    cells[0] = cells[1] = 0;
    as_threads<<<8, 64, 0, streams[0]>>>(cells, cells + 1);
    as_vectors<<<8, 64, 0, streams[1]>>>(cells, cells + 1);
    if (round / 2) usleep(20000);
    if (round % 2)
      set<<<1, 1, 0, streams[2]>>>(cells);
    else
      cudaMemsetAsync(cells, 1, sizeof *cells, streams[2]);
    cudaDeviceSynchronize();
    printf("%d\n", cells[1]);
  }
}
