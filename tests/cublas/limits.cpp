// Where the real library crashes or has more, and the other headers.
#include <cusolverDn.h>
#include <cusparse.h>
#include <hipblas/hipblas.h>
#include <rocblas/rocblas.h>

#include "harness.h"

int main() {
  cusparseHandle_t sparse = nullptr;
  [[maybe_unused]] cusolverDnHandle_t solver;
  Buffer<float> A(1), C(3);
  const float one = 1;
  const double before = C.digest();
  rocblas_initialize();
  hipblasCreate(&handle);
  cublasLtCreate(&lt);

  cublasHandle_t destroyed;
  cublasCreate_v2(&destroyed);
  cublasDestroy(destroyed);
  for (auto bad : {destroyed, cublasHandle_t(0x1238), cublasHandle_t(&sparse)})
    printf("%d ", cublasSgemm(bad, N, N, 4, 4, 4, &one, A, 4, A, 4, &one, C, 4));
  printf("%d ", cublasSgemv(handle, N, -1, 4, &one, A, 4, A, 1, &one, C, 1));
  printf("%d ", cublasSsyr2k(handle, kLower, N, 4, 4, &one, A.data, 4, A.data, 4, &one, C.data, 4));
  printf("%d ", cublasSscal_64(handle, 4, &one, C.data, 1));
  Matmul tiled(CUDA_R_32F, 4, 4, 4);
  tiled.set("a", CUBLASLT_MATRIX_LAYOUT_ORDER, CUBLASLT_ORDER_COL32);
  printf("%d ", tiled.run(&one, A, A, &one, C, C));
  Matmul masked(CUDA_R_32F, 4, 4, 4);
  masked.set(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_RELU_AUX)
      .set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, C.data)
      .set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, int64_t(12));
  printf("%d ", masked.run(&one, A, A, &one, C, C));
  puts(C.digest() == before ? "untouched" : "written");

  Buffer<float> D(3);
  cublasSgemm(handle, Tr, N, 4, 4, 4, &one, A, 4, A, 4, &one, D, 4);
  printf("%s ", hipblasStatusToString(hipblasGemmEx(
                    handle, HIPBLAS_OP_T, HIPBLAS_OP_N, 4, 4, 4, &one, A, HIPBLAS_R_32F, 4, A,
                    HIP_R_32F, 4, &one, C, HIP_R_32F, 4, HIPBLAS_R_32F, HIPBLAS_GEMM_DEFAULT)));
  puts(C.digest() == D.digest() && C.digest() != before ? "same" : "different");

  cublasSaxpy(handle, 4, &one, nullptr, 1, C, 1);
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
  cudaDeviceReset();

  // It exits with work under way.
  float* large;
  cudaMalloc(&large, 2 << 22);
  for (int i = 0; i < 64; ++i)
    cublasSgemm(handle, N, N, 1024, 1024, 1024, &one, large, 1024, large, 1024, &one,
                large + (1 << 20), 1024);
}
