// Which lane stores does not change in the loop, and in most vectors none does.
#include <cstdio>

__global__ void report(unsigned* out, const unsigned* in, unsigned* sums, unsigned n, unsigned u) {
  const unsigned threads = blockDim.x * blockDim.y * blockDim.z, total = gridDim.x * threads;
  const unsigned t = threadIdx.x, g = blockIdx.x * threads + t, value = in[g];
  for (unsigned round = 0; round < u % 3 + 1; round++)
    if (t == u % threads) ((uint2*)(sums + 16 + 16 * blockIdx.x))[0] = make_uint2(value, n);
  out[g] = value;
  out[g + total] = n + t;
  out[g + 2 * total] = 0;
}

int main() {
  unsigned *in, *out;
  cudaMallocManaged(&in, 256 * sizeof *in);
  cudaMallocManaged(&out, 1024 * sizeof *out);
  for (int i = 0; i < 256; ++i) in[i] = i;
  report<<<2, 128>>>(out + 48, in, out, 5, 77);
  printf("%s", cudaGetErrorName(cudaDeviceSynchronize()));
  printf(" %u %u\n", out[16], out[32]);
}
