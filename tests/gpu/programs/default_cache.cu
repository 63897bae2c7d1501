// Flags: -Xptxas -dlcm=cg,-dscm=wt
// Every load passes by the first cache, so it sees what another block has published.
#include <cstdio>

struct Record { int words[12]; };
__device__ __align__(128) Record record;
__device__ int step, seen;

__device__ int plain(int) { return record.words[0]; }
__device__ int generic(int depth) {
  __shared__ int other;
  const int* volatile pointer = depth ? record.words : &other;
  return *pointer;
}
__device__ int copied(int depth) {
  const Record copy = record;
  return copy.words[depth - 1];
}
__device__ __noinline__ int in_a_callee(int depth) {
  return depth ? in_a_callee(depth - 1) + record.words[1] : record.words[0];
}

template <int load(int)> __global__ void exchange(int depth, int value) {
  if (blockIdx.x == 0) {
    atomicExch(&step, 1 + record.words[2]);  // a neighbour, in the same cache line
    while (atomicAdd(&step, 0) != 3) {}
    seen = load(depth);
    step = 0;
  } else {
    while (atomicAdd(&step, 0) != 1) {}
    record.words[0] = value;
    __threadfence();
    atomicExch(&step, 3);
  }
}

int main() {
  void (*kernels[])(int, int) = {exchange<plain>, exchange<generic>, exchange<copied>,
                                 exchange<in_a_callee>};
  int value = 40, result;
  for (auto kernel : kernels) {
    kernel<<<2, 1>>>(1, ++value);
    cudaMemcpyFromSymbol(&result, seen, sizeof result);
    printf("read %d\n", result);
  }
}
