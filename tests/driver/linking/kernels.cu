#include <cstdio>

#include "shapes.h"

static __device__ int secret = 10;
static __device__ int helper() { return secret; }
static __global__ void reveal(int* out) { *out = helper(); }

__global__ void use(int* out) {
  board[1] = 1000;
  out[0] = scaled(5);
  out[1] = next_ticket();
  out[2] = make_square()->sides();
  out[3] = operation()(9) * signs[threadIdx.x];
  counter += factors[0];
  total += 1;
}

int main() {
  int *out, factor = 6, own = 11;
  cudaMallocManaged(&out, 7 * sizeof *out);
  cudaMemcpyToSymbol(factors, &factor, sizeof factor, sizeof factor);
  cudaMemcpyToSymbol(secret, &own, sizeof own);
  total += 10;
  use<<<1, 1>>>(out);
  library_kernel<<<1, 1>>>(out + 4);
  [=] { reveal<<<1, 1>>>(out + 5); }();
  int theirs = library_static(out + 6);
  cudaError_t error = cudaDeviceSynchronize();
  for (int i = 0; i < 7; ++i) printf("%d ", out[i]);
  printf("%d %d\n", theirs, total);
  return error;
}
