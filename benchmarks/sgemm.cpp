// cublasSgemm against the OpenBLAS that it is linked with, called directly on the same matrices.
//
//   anywarp run benchmarks/sgemm.cpp -- [SIZE]
#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

extern "C" void sgemm_(const char*, const char*, const int* m, const int* n, const int* k,
                       const float* alpha, const float* A, const int* lda, const float* B,
                       const int* ldb, const float* beta, float* C, const int* ldc);

template <class Body> double seconds(Body body) {
  auto start = std::chrono::steady_clock::now();
  body();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

int main(int count, char** arguments) {
  const int n = count > 1 ? atoi(arguments[1]) : 2048, rounds = 15;
  const size_t size = size_t(n) * n;
  const float one = 1, zero = 0;
  float* A;
  cublasHandle_t handle;
  if (n < 1 || cudaMallocManaged(&A, 4 * size * sizeof *A) || cublasCreate(&handle)) return 2;
  float *B = A + size, *C = B + size, *D = C + size;
  std::generate(A, C, [] { return rand() % 5 - 2; });

  std::vector<double> direct, ours;
  for (int round = 0; round < rounds; ++round) {
    direct.push_back(
        seconds([&] { sgemm_("N", "N", &n, &n, &n, &one, A, &n, B, &n, &zero, C, &n); }));
    ours.push_back(seconds([&] {
      cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, A, n, B, n, &zero, D, n);
      cudaDeviceSynchronize();
    }));
  }
  if (!std::equal(C, D, D)) return puts("the products differ"), 1;
  printf("size %d: OpenBLAS %.4g ms, cublasSgemm %.4g ms, ratio %.2f\n", n, 1e3 * median(direct),
         1e3 * median(ours), median(ours) / median(direct));
}
