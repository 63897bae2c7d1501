// A kernel for each of the SIMD executor's faster forms, on blocks that fit the form and that do not.
#include <cstdio>
#include <initializer_list>

constexpr int kSize = 8192;

__device__ int thread_number() {
  return (blockIdx.x * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

// In step throughout, with one long chain between two barriers.
__global__ void tiles(int* out, const int* in, int n) {
  __shared__ float tile[8][64];
  float sum = 0;
  for (int round = 0; round < n % 4 + 2; ++round) {
    tile[threadIdx.y][threadIdx.x % 64] = in[threadIdx.x % 64 + threadIdx.y * round];
    __syncthreads();
    for (int k = 0; k < 12; ++k) sum = fmaf(sum, 0.5f, tile[threadIdx.y][k % blockDim.x]);
    __syncthreads();
  }
  out[thread_number()] = sum;
}

// Only some blocks fall out of step.
__global__ void leavers(int* out, const int* in, int n) {
  int value = in[thread_number()];
  for (int round = 0; round < 4; ++round) {
    if (blockIdx.x == 1 && value % 5 == round) return;
    value += __syncthreads_count(value & 1);
    out[thread_number()] = value;
  }
}

// The block takes each round together, and meets at a barrier afterwards.
__global__ void strided(int* out, const int* in, int n) {
  int sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    sum = sum * 3 % 1000 + in[i];
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum + __syncthreads_count(sum & 1);
}

__global__ void gathers(int* out, const int* in, int n) {
  int sum = 0, t = thread_number();
  for (int j = in[t]; j < in[t + 1]; ++j) sum += in[in[j]];
  out[t] = sum + __syncthreads_count(sum & 1);
}

// Several rounds at once, then the rest, in some lanes.
__global__ void rows(int* out, const int* in, int n) {
  int sum = 0, t = thread_number(), length = n % 9 + 3;
  if (t % 7 == 3) return;
  for (int k = 0; k < length; ++k) sum = sum * 3 + in[t * length + k];
  out[t] = sum;
}

// Records at scattered places.
__global__ void records(int* out, const int* in, int n) {
  int t = thread_number();
  if (t % 5 == n % 3) return;
  int4 record = reinterpret_cast<const int4*>(in)[in[t]];
  reinterpret_cast<int4*>(out)[t * 5 % 1024] = {record.y, record.w + t, record.x, record.z};
}

// The compiler's own vectors are taken apart.
__global__ void vectors(int* out, const int* in, int n) {
  using Four = int __attribute__((ext_vector_type(4)));
  Four sum = 1;
  for (int i = 0; i < n % 7; ++i) sum = sum.wzyx * 3 + ((const Four*)in)[thread_number() + i];
  sum[thread_number() % 4] = n;
  ((Four*)out)[thread_number()] = sum;
}

int main() {
  int *in, *out;
  cudaMallocManaged(&in, kSize * sizeof(int));
  cudaMallocManaged(&out, kSize * sizeof(int));
  for (int i = 0; i < kSize; ++i) in[i] = i * 2654435761u >> 25;
  for (auto kernel : {tiles, leavers, strided, gathers, rows, records, vectors}) {
    for (dim3 block : {dim3(64), dim3(16, 7), dim3(32, 2), dim3(192), dim3(50)}) {
      for (int n : {0, 100, 5001}) {
        cudaMemset(out, 0, kSize * sizeof(int));
        kernel<<<3, block>>>(out, in, n);
        unsigned hash = cudaDeviceSynchronize();
        for (int i = 0; i < kSize; ++i) hash = hash * 31 + out[i];
        printf("%08x\n", hash);
      }
    }
  }
}
