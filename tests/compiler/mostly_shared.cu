// Neighbours mostly load the same start, and so do it once. The vectors that straddle two rows
// must keep each lane's own through the join and the loop.
#include <cstdio>

__host__ __device__ int walk(const int* starts, const unsigned* links, int index, int columns,
                             int use) {
  unsigned start = columns;
  if (use) start = starts[index / (columns % 99u + 33)];
  unsigned at = start % 50;
  while (links[at] % 4) ++at;
  return start + index;
}

__global__ void walk_all(int* out, const int* starts, const unsigned* links, int columns, int use) {
  out[threadIdx.x] = walk(starts, links, threadIdx.x, columns, use);
}

int main() {
  int *data, wrong = 0;
  cudaMallocManaged(&data, 512 * sizeof *data);
  int* starts = data + 256;
  unsigned* links = (unsigned*)data + 384;
  for (int i = 0; i < 128; ++i) starts[i] = 7 * i + 3, links[i] = i;
  walk_all<<<1, 256>>>(data, starts, links, 4, 1);
  cudaDeviceSynchronize();
  for (int i = 0; i < 256; ++i) wrong += data[i] != walk(starts, links, i, 4, 1);
  printf("%d wrong\n", wrong);
}
