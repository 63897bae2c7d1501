// Block reductions that are used twice with no barrier between, as many real ones are.
#include <cstdio>
#include <initializer_list>

constexpr int kThreads = 128, kWarps = kThreads / 32;

__device__ int warp_sum(int value) {
  for (int step = 16; step; step /= 2) value += __shfl_xor_sync(-1, value, step, 32);
  return value;
}

__device__ void post(int* cells, int value) {
  value = warp_sum(value);
  if (threadIdx.x % 32 == 0) cells[threadIdx.x / 32] = value;
  __syncthreads();
}

__device__ int by_the_first_thread(int value) {
  __shared__ int cells[kWarps];
  post(cells, value);
  if (threadIdx.x == 0)
    for (int warp = 1; warp < kWarps; ++warp) cells[0] += cells[warp];
  __syncthreads();
  return cells[0];
}

__device__ int by_every_thread(int value) {
  __shared__ int cells[kWarps];
  post(cells, value);
  return cells[0] + cells[1] + cells[2] + cells[3];
}

__device__ int by_every_warp(int value) {
  extern __shared__ int cells[];
  const int lane = threadIdx.x % 32;
  post(cells, value);
  return warp_sum(lane < blockDim.x / 32 ? cells[lane] : 0);
}

__device__ int in_a_loop(int value) {
  __shared__ int cells[32];
  post(cells, value);
  int total = 0;
  for (int warp = 0; warp < blockDim.x / 32; ++warp) total += cells[warp];
  return total;
}

template <int (*sum)(int)> __global__ void rounds(int* data, int count) {
  int total = 0;
  for (int round = 0; round < count; ++round) {
    total += sum(data[round * kThreads + threadIdx.x]);
    data[round * kThreads + threadIdx.x] = total;
  }
}

int main() {
  for (auto kernel : {rounds<by_the_first_thread>, rounds<by_every_thread>, rounds<by_every_warp>,
                      rounds<in_a_loop>}) {
    int *data, wrong = 0;
    cudaMallocManaged(&data, 3 * kThreads * sizeof *data);
    for (int i = 0; i < 3 * kThreads; ++i) data[i] = i;
    kernel<<<1, kThreads, kWarps * sizeof *data>>>(data, 3);
    cudaDeviceSynchronize();
    for (int i = 0; i < 3 * kThreads; ++i) {
      const int count = (i / kThreads + 1) * kThreads;
      wrong += data[i] != count * (count - 1) / 2;
    }
    printf("%d wrong\n", wrong);
  }
}
