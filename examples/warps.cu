// The kernels of docs/warps.md. The argument names the one to run.
#include <cstdio>
#include <string>

constexpr cudaLaneMask_t kAll = -1;

__device__ float work(float x, int steps) {
#pragma unroll 1
  for (int i = 0; i < steps; ++i) x = x * 0.5f + 1;
  return x;
}

__global__ void masks(float*) {
  unsigned long long all = __activemask(), odd = __ballot_sync(kAll, threadIdx.x % 2);
  if (threadIdx.x % warpSize == 0)
    printf("thread %2d: active %016llx, odd %016llx\n", threadIdx.x, all, odd);
}

__global__ void by_lane(float* out) {
  if (threadIdx.x % 2) out[threadIdx.x] = work(threadIdx.x, 100);
  else out[threadIdx.x] = -work(-1, 101);
}

__global__ void by_warp(float* out) {
  if (threadIdx.x / 32 % 2) out[threadIdx.x] = work(threadIdx.x, 100);
  else out[threadIdx.x] = -work(-1, 101);
}

__global__ void row(float* out) { out[threadIdx.x] = 1; }
__global__ void shifted(float* out) { out[threadIdx.x + 1] = 1; }
__global__ void column(float* out) { out[threadIdx.x * 32] = 1; }

template <int row_length> __global__ void banks(float* out) {
  __shared__ float tile[32][row_length];
  tile[threadIdx.x % 32][threadIdx.x / 32] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x % 32][0];
}

__global__ void lock(float* out) {
  __shared__ int taken, count;
  if (threadIdx.x == 0) taken = count = 0;
  __syncthreads();
  while (atomicCAS(&taken, 0, 1)) {}
  atomicAdd(&count, 1);
  atomicExch(&taken, 0);
  __syncthreads();
  if (threadIdx.x == 0) printf("%d threads took the lock\n", count);
}

__global__ void chain(float* out) {
  float x = threadIdx.x;
#pragma unroll
  for (int i = 0; i < 512; ++i) x = x * x + 1;
  out[threadIdx.x] = x;
}

__global__ void ragged(float* out) {
  int steps = threadIdx.x % 64 < 8 ? 400 : 50;
  out[threadIdx.x] = work(threadIdx.x, steps);
}

int main(int argc, char** argv) {
  float* out;
  cudaMalloc(&out, 1 << 16);
  std::string name = argc > 1 ? argv[1] : "";
  if (name == "masks") masks<<<1, 48>>>(out);
  else if (name == "divergence") by_lane<<<1, 256>>>(out), by_warp<<<1, 256>>>(out);
  else if (name == "sectors") for (auto kernel : {row, shifted, column}) kernel<<<1, 32>>>(out);
  else if (name == "banks") banks<32><<<1, 32>>>(out), banks<33><<<1, 32>>>(out);
  else if (name == "lock") lock<<<1, 32>>>(out);
  else if (name == "chain") chain<<<1, 256>>>(out);
  else if (name == "ragged") ragged<<<1, 256>>>(out);
  else return std::puts("give masks, divergence, sectors, banks, lock, chain or ragged"), 2;
  return cudaDeviceSynchronize();
}
