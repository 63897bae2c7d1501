// Lanes that part and must find one another again, with work before and after that a vector does.
#include <cstdio>
#include <initializer_list>

constexpr unsigned kAll = ~0u;
constexpr int kBlocks = 3, kThreads = 128, kTotal = kBlocks * kThreads;

__device__ int thread() { return threadIdx.y * blockDim.x + threadIdx.x; }
__device__ int place() { return blockIdx.x * kThreads + thread(); }

// The second warp of each block takes the first guard only in part.
__global__ void two_guards(unsigned* out, int limit) {
  unsigned value = place();
  if (thread() < limit) value += __shfl_xor_sync(kAll, value, 1);
  value *= 3;
  if (thread() >= limit) value += __shfl_xor_sync(kAll, value, 1);
  out[place()] = value;
}

__global__ void in_different_rounds(unsigned* out, int rounds) {
  unsigned value = place(), kept[4] = {1, 2, 3, 4};
  for (int round = 0; round < rounds; ++round) {
    kept[value % 4] += round;
    if (round == thread() % rounds) value += __shfl_down_sync(kAll, value, 3);
    value = value * 5 + kept[round % 4];
  }
  out[place()] = value;
}

// What the lanes have in common must still be so when they are a vector again.
__global__ void between_barriers(unsigned* out, int rounds) {
  __shared__ unsigned cells[kThreads];
  unsigned value = place();
  for (int round = 0; round < rounds; ++round) {
    cells[thread()] = value;
    __syncthreads();
    if ((thread() + round) % 3)
      value += __ballot_sync(kAll, cells[thread() ^ 33] & 4);
    else
      value ^= __ballot_sync(kAll, round & 1) + cells[round];
    __syncthreads();
  }
  out[place()] = value;
}

__global__ void at_different_barriers(unsigned* out, int limit) {
  unsigned value = place();
  if (thread() % 8 < limit % 8) {
    asm volatile("barrier.sync 0;" ::: "memory");
    value *= 7;
  } else {
    value += 11;
    asm volatile("barrier.sync 0; // the other" ::: "memory");
  }
  out[place()] = value + __shfl_xor_sync(kAll, value, 7);
}

// Each warp's first lane waits for the next warp, and then tells the others.
__global__ void from_the_last_warp(unsigned* out, int first) {
  __shared__ volatile unsigned passed[kThreads / 32 + 1];
  const int warp = thread() / 32;
  if (thread() <= kThreads / 32) passed[thread()] = thread() == kThreads / 32 ? first : 0;
  __syncthreads();
  unsigned value = 0;
  if (thread() % 32 == 0)
    while (!(value = passed[warp + 1])) {}
  value = __shfl_sync(kAll, value, 0) + place();
  for (int step = 1; step < 32; step *= 2) value = value * 3 + __shfl_xor_sync(kAll, value, step);
  if (thread() % 32 == 5) passed[warp] = value | 1;
  out[place()] = value;
}

// Two warps fill a buffer, and two others empty it.
__global__ void producers_and_consumers(unsigned* out, int rounds) {
  __shared__ unsigned buffer[64];
  unsigned value = place();
  for (int round = 0; round < rounds; ++round) {
    if (thread() < 64) {
      if (round) asm volatile("bar.sync 2, 128;" ::: "memory");
      buffer[thread()] = value = value * 9 + round;
      asm volatile("bar.arrive 1, 128;" ::: "memory");
    } else {
      asm volatile("bar.sync 1, 128;" ::: "memory");
      value += __shfl_up_sync(kAll, buffer[127 - thread()], 1);
      if (round + 1 < rounds) asm volatile("bar.arrive 2, 128;" ::: "memory");
    }
  }
  out[place()] = value;
}

__global__ void everyone_at_one_lock(unsigned* out, int) {
  while (atomicCAS(out, 0, 1)) {}
  __threadfence();
  *(volatile unsigned*)(out + 1) += place() % 5;
  __threadfence();
  atomicExch(out, 0);
}

void run(const char* name, void (*kernel)(unsigned*, int), int argument, int blocks = kBlocks) {
  unsigned* out;
  cudaMallocManaged(&out, kTotal * sizeof *out);
  for (dim3 block : {dim3(kThreads), dim3(8, kThreads / 8)}) {
    cudaMemset(out, 0, kTotal * sizeof *out);
    kernel<<<blocks, block>>>(out, argument);
    const char* status = cudaGetErrorName(cudaDeviceSynchronize());
    unsigned hash = 0;
    for (int i = 0; i < kTotal; ++i) hash = hash * 31 + out[i];
    printf("%s, rows of %u: %08x %s\n", name, block.x, hash, status);
  }
  cudaFree(out);
}

int main() {
  run("two guards", two_guards, 41);
  run("in different rounds", in_different_rounds, 5);
  run("between barriers", between_barriers, 6);
  run("at different barriers", at_different_barriers, 3);
  run("from the last warp", from_the_last_warp, 9);
  run("producers and consumers", producers_and_consumers, 7);
  run("everyone at one lock", everyone_at_one_lock, 0, 64);
}
