// All threads see a __grid_constant__ parameter at one address, and each has a copy of any other.
// A full heap refuses `malloc` and `new`, even where the memory is never used.
// nvcc's build on an H200 prints the same, but for the line about the heap.
// The line about `__isGridConstant` is what CUDA's guide requires.
#include <cstdio>

struct Table {
  int entries[16];
};

__device__ __noinline__ int sum(const int* values, int count) {
  int total = 0;
  for (int i = 0; i < count; ++i) total += values[i];
  return total;
}

__device__ __noinline__ int is_given(const void* place) { return __isGridConstant(place); }

template <class T>
__global__ void locate(char first, const __grid_constant__ T table, const __grid_constant__ int n,
                       const __grid_constant__ bool flag, Table own, const void** places, int* out) {
  const int i = threadIdx.x;
  places[i] = &table, places[64 + i] = &n, places[128 + i] = &flag;
  if (i == 0)
    printf("in the grid's constants: %d %d %d %d\n", __isGridConstant(&n),
           is_given(&table.entries[15]), is_given(&own), is_given(out));
  own.entries[i % 16] += i;
  out[i] = first + sum(table.entries, i % 16) + sum(&n, flag) + sum(own.entries, 16);
}

struct Large {
  char bytes[64 << 20];
  int made;
  __device__ Large() : made(1) {}
};

__global__ void ask() {
  Large* object = new Large;
  char* array = new char[64 << 20];
  void* memory = malloc(64 << 20);
  printf("granted: %d %d %d\n", object != nullptr, array != nullptr, memory != nullptr);
  delete object;
  delete[] array;
  free(memory);
}

int main() {
  const void** places;
  int* out;
  cudaMallocManaged(&places, 192 * sizeof *places);
  cudaMallocManaged(&out, 64 * sizeof *out);
  locate<<<1, 64>>>(1, Table{{10, 20, 30}}, 100, true, Table{{1000}}, places, out);
  ask<<<1, 1>>>();
  cudaDeviceSynchronize();
  for (int row = 0; row < 192; row += 64) printf("shared: %d\n", places[row] == places[row + 63]);
  printf("%d %d %d\n", out[0], out[2], out[63]);
}
