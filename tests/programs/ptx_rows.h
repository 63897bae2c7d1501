// Each thread puts one value in each numbered row, and the host prints a digest of the row.
// The expected digests were recorded on an NVIDIA H200 (CUDA 13.0, nvcc -O2 -arch=sm_90).
#include <cstdio>

using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;
constexpr int N = 128, kMostRows = 96;

struct Rows {
  u64 values[kMostRows][N];
  int count;
};

struct Writer {
  Rows* rows;
  int count = 0;

  __device__ void put(u64 value) { rows->values[count++][threadIdx.x] = value; }
  __device__ ~Writer() { if (threadIdx.x == 0) rows->count = count; }
};

template <class... Arguments>
void run(const char* name, void (*kernel)(Rows*, Arguments...), Arguments... arguments) {
  Rows* rows;
  cudaMallocManaged(&rows, sizeof *rows);
  cudaMemset(rows, 0, sizeof *rows);
  kernel<<<1, N, 256>>>(rows, arguments...);
  printf("%s: %s\n", name, cudaGetErrorName(cudaDeviceSynchronize()));
  for (int row = 0; row < rows->count; row++) {
    const u64* values = rows->values[row];
    u64 digest = 0;
    for (int t = 0; t < N; t++) digest = (digest ^ digest >> 29 ^ values[t]) * 0x9e3779b97f4a7c15 + 1;
    printf("%4d %016llx [1]=%llx [%d]=%llx\n", row, digest, values[1], N - 2, values[N - 2]);
  }
}

__host__ __device__ inline u32 mix(u32 x) {
  x = (x ^ x >> 15) * 0x9e3779b1u + 0x7f4a7c15u;
  x = (x ^ x >> 13) * 0x5bd1e995u;
  return x ^ x >> 16;
}
