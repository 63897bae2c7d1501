#include "shapes.h"

__device__ int counter = 100;
__constant__ int factors[2] = {2, 3};
__device__ const int signs[2] = {1, -1};
__managed__ int total = 7;
__shared__ int board[4];

static __device__ int secret = 20;
static __device__ int helper() { return secret; }
static __global__ void reveal(int* out) { *out = helper(); }

struct Square : Shape {
  __device__ int sides() const override { return 4; }
};
static __device__ int negated(int value) { return -value; }

__device__ int scaled(int value) { return value * factors[1] + board[1] + next_ticket(); }
__device__ Shape* make_square() { return new Square; }
__device__ int (*operation())(int) { return negated; }
__global__ void library_kernel(int* out) { *out = counter + total; }

int library_static(int* out) {
  int value = 0;
  reveal<<<1, 1>>>(out);
  cudaMemcpyFromSymbol(&value, secret, sizeof value);
  return value;
}
