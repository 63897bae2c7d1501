// Each thread walks a sparse row, which gives vectors of one lane, and then updates shared memory.
#include <cstdio>

__global__ void rows(const int* start, const int* column, const int* value, const int* x, int* out) {
  __shared__ int total, bits, left;
  __shared__ float real;
  if (threadIdx.x == 0) real = total = bits = 0, left = 64;
  __syncthreads();
  int sum = 0;
  for (int k = start[threadIdx.x]; k < start[threadIdx.x + 1]; ++k) sum += value[k] * x[column[k]];
  atomicAdd(&real, sum);
  atomicAdd(&total, sum);
  if (atomicXor(&bits, sum > 0) == 0) atomicAdd(out + 2, 1);
  if (atomicSub(&left, 1) > 0) atomicAdd(out + 3, 1);
  __syncthreads();
  if (threadIdx.x == 0) out[0] = total, out[1] = real;
}

int main() {
  int* cells;
  cudaMallocManaged(&cells, 600 * sizeof *cells);
  int *start = cells, *column = cells + 100, *x = cells + 300, *out = cells + 390;
  for (int i = 0; i <= 64; ++i) start[i] = 2 * i;
  for (int i = 0; i < 128; ++i) column[i] = i % 64, cells[400 + i] = x[i % 64] = 1, out[i % 4] = 0;
  rows<<<1, 64>>>(start, column, cells + 400, x, out);
  cudaDeviceSynchronize();
  printf("%d %d %d %d\n", out[0], out[1], out[2], out[3]);
}
