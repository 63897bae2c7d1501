// Launches that write enough to go around the caches, at each kind of alignment.
#include <cstdio>

constexpr int kN = (4 << 20) + 37;

__global__ void forward(int* out, const int* in, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && i % 1000 != 0) out[i] = in[i] + 1;
}

__global__ void backward(int2* out, const int* in, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[n - 1 - i] = {in[i], i};
}

int main() {
  int *in, *out, wrong = 0;
  cudaMallocManaged(&in, kN * sizeof(int));
  cudaMallocManaged(&out, (2 * kN + 64) * sizeof(int));
  for (int i = 0; i < kN; ++i) in[i] = 3 * i;
  for (int skip : {0, 2, 16, 22}) {
    cudaMemset(out, 0, (2 * kN + 64) * sizeof(int));
    forward<<<kN / 256 + 1, 256>>>(out + skip, in, kN);
    cudaDeviceSynchronize();
    for (int i = 0; i < kN + 16; ++i) wrong += out[skip + i] != (i < kN && i % 1000 ? 3 * i + 1 : 0);
    int2* pairs = reinterpret_cast<int2*>(out + skip);
    backward<<<kN / 256 + 1, 256>>>(pairs, in, kN);
    cudaDeviceSynchronize();
    for (int i = 0; i < kN; ++i) wrong += pairs[kN - 1 - i].x != 3 * i || pairs[kN - 1 - i].y != i;
  }
  printf("%d wrong\n", wrong);
}
