// For each row of a matrix: its mean, and how many of its values are above that. A warp takes a row.
#include "rows.h"

#define FULL_MASK 0xffffffff

__global__ void row_stats(const float* values, int rows, int columns, float* means, int* above) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize;
  int lane = threadIdx.x % warpSize;
  if (row >= rows) return;
  values += row * columns;

  float sum = 0;
  for (int i = lane; i < columns; i += warpSize) sum += values[i];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(FULL_MASK, sum, step);
  float mean = sum / columns;

  int count = 0;
  for (int first = 0; first < columns; first += warpSize) {
    int i = first + lane;
    unsigned votes = __ballot_sync(FULL_MASK, i < columns && values[i] > mean);
    count += __popc(votes);
  }
  if (lane == 0) means[row] = mean, above[row] = count;
}

void launch_row_stats(const float* values, int rows, int columns, float* means, int* above) {
  int rows_per_block = 8;
  int blocks = (rows + rows_per_block - 1) / rows_per_block;
  row_stats<<<blocks, 256>>>(values, rows, columns, means, above);
}
