#include <cublas_v2.h>
#include <cuda_runtime.h>

int main() {
  float *m, one = 1, zero = 0;
  cudaMallocManaged(&m, 3 * sizeof *m);
  m[0] = 2, m[1] = 3;
  cublasHandle_t handle;
  cublasCreate(&handle);
  cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &one, m, 1, m + 1, 1, &zero, m + 2, 1);
  return cudaDeviceSynchronize() || m[2] != 6;
}
