// A GPU adds in a tree, so a sum of millions of floats is right to a few units in the last place.
#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <cmath>
#include <cstdio>
#include <initializer_list>

constexpr int kCount = 3000001;

bool close(float found, double exact) { return std::fabs(found - exact) < 1e-5 * exact; }

int main() {
  cublasHandle_t handle;
  cublasCreate(&handle);
  float *x, *y, found;
  for (float** array : {&x, &y}) cudaMallocManaged(array, kCount * sizeof(float));
  for (int i = 0; i < kCount; ++i) x[i] = i < kCount / 3 ? 0.3f : 0.1f, y[i] = i < 9999 ? 9 : 0.7f;
  double dot = 0, strided = 0, reversed = 0, sum = 0, squares = 0;
  for (int i = 0; i < kCount; ++i) {
    dot += double(x[i]) * y[i], reversed += double(x[i]) * y[kCount - 1 - i];
    sum += x[i], squares += double(x[i]) * x[i];
    if (i < kCount / 2) strided += double(x[2 * i]) * y[i];
  }
  cublasSdot(handle, kCount, x, 1, y, 1, &found);
  printf("dot %d, ", close(found, dot));
  cublasSdot(handle, kCount / 2, x, 2, y, 1, &found);
  printf("strided %d, ", close(found, strided));
  cublasSdot(handle, kCount, x, 1, y, -1, &found);
  printf("reversed %d, ", close(found, reversed));
  cublasSasum(handle, kCount, x, 1, &found);
  printf("asum %d, ", close(found, sum));
  cublasSnrm2(handle, kCount, x, 1, &found);
  printf("nrm2 %d\n", close(found, std::sqrt(squares)));

  // The same sums as products of matrices, each added to 2 times 5. `x` is also a matrix of three
  // rows, or of three columns, of which the last is taken.
  constexpr int kThird = kCount / 3;
  const auto N = CUBLAS_OP_N, T = CUBLAS_OP_T;
  const float one = 1, two = 2;
  double row = 10, column = 10, backwards = 10;
  for (int i = 0; i < kThird; ++i) {
    row += double(x[3 * i + 2]) * y[i], backwards += double(x[3 * i + 2]) * y[kThird - 1 - i];
    column += double(x[2 * kThird + i]) * y[i];
  }
  float* sums;
  cudaMallocManaged(&sums, 9 * sizeof(float));
  auto check = [&](const char* name, int place, double exact, auto call) {
    for (int i = 0; i < 9; ++i) sums[i] = 5;
    call();
    cudaDeviceSynchronize();
    printf("%s %d; ", name, close(sums[place], exact));
  };
  check("gemv", 2, row,
        [&] { cublasSgemv(handle, N, 3, kThird, &one, x, 3, y, 1, &two, sums, 1); });
  check("reversed", 0, backwards,
        [&] { cublasSgemv(handle, N, 3, kThird, &one, x, 3, y, -1, &two, sums, -1); });
  check("transposed", 4, column,
        [&] { cublasSgemv(handle, T, kThird, 3, &one, x, kThird, y, 1, &two, sums, 2); });
  check("gemm", 2, row,
        [&] { cublasSgemm(handle, N, T, 3, 1, kThird, &one, x, 3, y, 1, &two, sums, 3); });
  check("transposed", 2, column, [&] {
    cublasSgemm(handle, T, N, 3, 1, kThird, &one, x, kThird, y, kThird, &two, sums, 3);
  });
  puts("");
}
