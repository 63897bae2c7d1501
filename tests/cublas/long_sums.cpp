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
}
