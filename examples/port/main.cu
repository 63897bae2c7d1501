#include <cstdio>

#include "rows.h"

int main() {
  const int rows = 64, columns = 101;
  float *values, *means;
  int* above;
  cudaMallocManaged(&values, rows * columns * sizeof(float));
  cudaMallocManaged(&means, rows * sizeof(float));
  cudaMallocManaged(&above, rows * sizeof(int));
  for (int i = 0; i < rows * columns; i++) values[i] = i % columns;
  for (int row = 0; row < rows; row++) means[row] = above[row] = 0;

  launch_row_stats(values, rows, columns, means, above);
  cudaDeviceSynchronize();

  int right = 0;
  for (int row = 0; row < rows; row++) right += means[row] == 50 && above[row] == 50;
  printf("%d of %d rows are right\n", right, rows);
  return right != rows;
}
