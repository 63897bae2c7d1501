// One warp passes values through shared memory with no barrier, as tuned libraries do.
#include <cstdio>

__global__ void pass_around(int* out, int rounds, int step) {
  __shared__ int cells[64];
  int lane = threadIdx.x, value = __shfl_xor_sync(~0u, lane * lane, 1);
  for (int round = 0; round < rounds; ++round) {
    cells[lane] = value;
    value = cells[(lane + step) % 32] + round;
  }
  out[lane] = value;
}

int main() {
  int *out, wrong = 0;
  cudaMallocManaged(&out, 32 * sizeof *out);
  pass_around<<<1, 32>>>(out, 5, 3);
  cudaDeviceSynchronize();
  for (int lane = 0; lane < 32; ++lane) {
    int source = (lane + 15) % 32 ^ 1;
    wrong += out[lane] != source * source + 10;
  }
  printf("%d wrong\n", wrong);
}
