// What `kernels.cu` and `library.cu` share.
#pragma once

struct Shape {
  __device__ virtual int sides() const = 0;
};

extern __device__ int counter;
extern __constant__ int factors[2];
extern __device__ const int signs[2];
extern __managed__ int total;
extern __shared__ int board[4];

__device__ int scaled(int value);
__device__ Shape* make_square();
__device__ int (*operation())(int);
__global__ void library_kernel(int* out);
int library_static(int* out);

inline __device__ int next_ticket() {
  static int ticket;
  return ++ticket;
}
