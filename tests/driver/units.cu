// Kernels that are compiled one by one must still share their variables and function addresses.
#include <cstdio>

__device__ int total = 5;
__device__ int* pointer = &total;
__constant__ int step[2] = {1, 2};
__managed__ int managed = 7;

__device__ int next_ticket() {
  static int tickets = 100;
  return tickets++;
}
__device__ const int* table() {
  static const int squares[] = {0, 1, 4, 9};
  return squares;
}

struct Shape {
  __device__ virtual int sides() const = 0;
};
struct Square : Shape {
  __device__ int sides() const override { return 4; }
};
__device__ int twice(int x) {
  __shared__ int cell;
  cell = x;
  __syncthreads();
  return 2 * cell;
}
__device__ int (*callback)(int) = twice;

struct State {
  int results[8];
  const int *seen, *constant;
  Shape* shape;
};

__global__ void first(State* s) {
  *pointer += step[1];
  managed += 1;
  s->results[0] = next_ticket();
  s->seen = table();
  s->constant = step + 1;
}
__global__ void second(State* s) {
  s->results[1] = next_ticket();
  s->results[2] = total + managed;
  s->results[3] = s->seen == table();
}
__global__ void classify(State* s) { s->results[4] = __isConstant(s->constant); }
__global__ void make(State* s) { s->shape = new Square; }
__global__ void use(State* s, int (*f)(int)) {
  s->results[5] = s->shape->sides();
  s->results[6] = f(total);
}
// Each shape of block may take another entry point.
__global__ void count(State* s) {
  if (__shfl_sync(__activemask(), threadIdx.y, 0) < 1024) atomicAdd(&s->results[7], 1);
  __syncthreads();
}

int main() {
  State* s;
  cudaMallocManaged(&s, sizeof *s);
  for (int round = 0; round < 2; round++) {
    *s = {};
    const int steps[] = {10, 20};
    cudaMemcpyToSymbol(step, steps, sizeof steps);
    int (*f)(int);
    cudaMemcpyFromSymbol(&f, callback, sizeof f);
    first<<<1, 1>>>(s);
    second<<<1, 1>>>(s);
    classify<<<1, 1>>>(s);
    make<<<1, 1>>>(s);
    use<<<1, 1>>>(s, f);
    for (dim3 block : {dim3(64), dim3(33), dim3(5, 7), dim3(128)}) count<<<1, block>>>(s);
    printf("%s:", cudaGetErrorName(cudaDeviceSynchronize()));
    for (int result : s->results) printf(" %d", result);
    puts("");
    cudaDeviceReset();
    cudaMallocManaged(&s, sizeof *s);
  }
}
