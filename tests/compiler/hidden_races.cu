// Races that a GPU never loses, beside correct code of the same look. A comment marks each warning.
#include <cstdio>

__device__ float total(float value) {
  __shared__ float cells[128];
  cells[threadIdx.x] = value;  // races
  __syncthreads();
  for (int half = blockDim.x / 2; half; half /= 2) {
    if (threadIdx.x < half) cells[threadIdx.x] += cells[threadIdx.x + half];
    __syncthreads();
  }
  return cells[0];
}

__global__ void reused_tree(int* out) {
  float first = total(1);
  out[threadIdx.x] = first + total(2) == 384;
}

__global__ void carry_of_the_last_thread(int* out) {
  __shared__ int carry;
  int sum = 0;
  for (int round = 1; round <= out[200] + 3; ++round) {
    if (threadIdx.x == blockDim.x - 1) carry = round;  // races
    __syncthreads();
    sum += carry;
  }
  out[threadIdx.x] = sum == 6;
}

__global__ void counter_that_is_cleared(int* out) {
  __shared__ int count;
  if (threadIdx.x == 0) count = 0;
  __syncthreads();
  atomicAdd(&count, 1);
  __syncthreads();
  int seen = count;
  if (threadIdx.x == 0) count = 0;  // races
  __syncthreads();
  out[threadIdx.x] = seen + count == 128;
}

__global__ void neighbours_in_a_warp(int* out) {
  __shared__ int cells[128];
  cells[threadIdx.x] = threadIdx.x;
  int near = cells[threadIdx.x ^ 1], far = cells[threadIdx.x ^ 16];  // races
  out[threadIdx.x] = (near ^ far) == 17;
}

// To an optimiser that sees one thread, all of these stores but the last are dead.
__global__ void butterfly_in_a_loop(int* out) {
  __shared__ int cells[128];
  int sum = 1;
  for (int step = 1; step < 32; step *= 2) {
    cells[threadIdx.x] = sum, sum += cells[threadIdx.x ^ step];  // races
  }
  out[threadIdx.x] = sum == 32;
}

__global__ void broadcast_from_the_last_lane(int* out) {
  __shared__ int cell;
  if (threadIdx.x == 31) cell = out[200] + 9;
  out[threadIdx.x] = threadIdx.x >= 32 || cell == 9;
}

__global__ void one_thread_reads_and_writes(int* out) {
  __shared__ int cells[128];
  cells[threadIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x == out[200]) cells[0] += cells[1];
  __syncthreads();
  if (threadIdx.x == 0) cells[0] += cells[2];
  __syncthreads();
  out[threadIdx.x] = cells[0] == 3;
}

__global__ void two_buffers(int* out) {
  __shared__ int cells[2][128];
  int sum = 0;
  for (int round = 0; round < out[200] + 4; ++round) {
    cells[round % 2][threadIdx.x] = round;
    __syncthreads();
    sum += cells[round % 2][0];
  }
  out[threadIdx.x] = sum == 6;
}

__global__ void all_but_the_pivot(int* out) {
  __shared__ int cells[128];
  cells[threadIdx.x] = threadIdx.x + 5;
  __syncthreads();
  int pivot = cells[0];
  if (threadIdx.x > out[200]) cells[threadIdx.x] -= pivot;
  __syncthreads();
  out[threadIdx.x] = cells[threadIdx.x] == (threadIdx.x ? threadIdx.x : 5);
}

__global__ void barriers_in_a_loop_that_always_runs(int* out) {
  __shared__ int cells[128];
  cells[threadIdx.x] = 7;
  __syncthreads();
  int first = cells[0];
  for (int round = 0; round <= out[200]; ++round) __syncthreads();
  cells[threadIdx.x] = first + 1;
  __syncthreads();
  out[threadIdx.x] = cells[5] == 8;
}

__global__ void halves_of_one_array(int* out) {
  extern __shared__ int cells[];
  cells[128 + threadIdx.x] = 2;
  __syncthreads();
  cells[threadIdx.x] = 1;
  out[threadIdx.x] = cells[128 + threadIdx.x] + cells[128] == 4;
}

int main() {
  int* out;
  cudaMallocManaged(&out, 256 * sizeof *out);
  void (*kernels[])(int*) = {
      reused_tree,         carry_of_the_last_thread,    counter_that_is_cleared,
      neighbours_in_a_warp, one_thread_reads_and_writes, two_buffers,
      all_but_the_pivot,   halves_of_one_array,         barriers_in_a_loop_that_always_runs,
      butterfly_in_a_loop, broadcast_from_the_last_lane};
  for (auto kernel : kernels) {
    cudaMemset(out, 0, 256 * sizeof *out);
    kernel<<<1, 128, 256 * sizeof *out>>>(out);
    cudaDeviceSynchronize();
    int wrong = 0;
    for (int i = 0; i < 128; ++i) wrong += out[i] != 1;
    printf("%d wrong\n", wrong);
  }
}
