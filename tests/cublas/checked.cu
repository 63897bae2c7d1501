// cuBLAS beside kernels, for `sanitize` and `diff`. The argument picks a case.
#include <cublas_v2.h>
#include <string.h>

constexpr int n = 64;

// Each element becomes the sum of its row, by way of warps that are taken to have `lanes` lanes.
__global__ void add_up(float* matrix, int lanes) {
  __shared__ float parts[n];
  float sum = 1.0f / (3 + threadIdx.x + blockIdx.x);
  for (int step = warpSize / 2; step; step /= 2) sum += __shfl_xor_sync(~0ull, sum, step);
  parts[threadIdx.x] = sum;
  __syncthreads();
  sum = 0;
  for (int first = 0; first < n; first += lanes ? lanes : warpSize) sum += parts[first];
  matrix[blockIdx.x * n + threadIdx.x] = sum;
}

__global__ void count_positive(const float* matrix, int* count) {
  if (matrix[threadIdx.x] > 0) atomicAdd(count, 1);
}

int main(int, char** arguments) {
  auto is = [&](const char* name) { return !strcmp(arguments[1], name); };
  static float host[n * n];
  const float one = 1, zero = 0;
  const auto N = CUBLAS_OP_N;
  float *A, *C, *freed;
  int* count;
  cudaMalloc(&A, sizeof host), cudaMalloc(&C, sizeof host), cudaMalloc(&freed, sizeof host);
  cudaMallocManaged(&count, sizeof *count);
  cudaFree(freed);
  cublasHandle_t h;
  cublasCreate(&h);

  if (is("alone")) {
    cublasSetVector(n, sizeof one, host, 1, A, 1);
    return cublasScopy(h, n, A, 1, C, 1);
  }
  add_up<<<n, n>>>(A, is("narrow") ? 32 : 0);
  if (is("faults")) {
    cublasSgemm(h, N, N, n, n, n, &one, A, n, A, n, &one, C, n);  // uninitialized-use
    cublasSgemm(h, N, N, n, n, n, &one, A, n, A, n, &zero, C, n + 1);  // out-of-bounds
    cublasSaxpy(h, n, &one, host, 1, C, 1);  // invalid-pointer
    cublasSscal(h, n, &one, freed, 1);  // use-after-free
  }
  cublasSgemm(h, N, N, n, n, n, &one, A, n, A, n, &zero, C, n);  // different-data
  count_positive<<<1, n>>>(C, count);
  return cudaMemcpy(host, C, sizeof host, cudaMemcpyDeviceToHost);
}
