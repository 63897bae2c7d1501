// Flags:
// Wide tiles take nothing from the shared memory that a kernel may declare or ask for.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <cstdio>
#include <initializer_list>
namespace cg = cooperative_groups;

__managed__ int sum, size;

// The reduction happens while every byte is in use.
__device__ void fill_and_sum(char* bytes, int count) {
  for (int i = threadIdx.x; i < count; i += blockDim.x) bytes[i] = 1;
  __syncthreads();
  auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  int own = cg::reduce(tile, 1, cg::plus<int>()) - 64;
  __syncthreads();
  for (int i = count - 1 - threadIdx.x; i >= 0; i -= blockDim.x) own += bytes[i];
  atomicAdd(&sum, own);
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(size));
}

__global__ void declared() {
  __shared__ char bytes[48 * 1024];
  fill_and_sum(bytes, sizeof bytes);
}

__global__ void dynamic(int count) {
  extern __shared__ char bytes[];
  fill_and_sum(bytes, count);
}

template <class Kernel> void report(Kernel kernel) {
  cudaFuncAttributes attributes;
  cudaDeviceSynchronize();
  cudaFuncGetAttributes(&attributes, kernel);
  printf("%s: sum %d, %zu static, %d dynamic\n", cudaGetErrorName(cudaGetLastError()), sum,
         attributes.sharedSizeBytes, size);
  sum = size = 0;
}

int main() {
  declared<<<1, 128>>>();
  report(declared);
  for (int count : {13, 48 * 1024, 48 * 1024 + 1}) {
    dynamic<<<1, 128, count>>>(count);
    report(dynamic);
  }
  cudaFuncSetAttribute(dynamic, cudaFuncAttributeMaxDynamicSharedMemorySize, 56 * 1024);
  dynamic<<<1, 128, 56 * 1024>>>(56 * 1024);
  report(dynamic);
}
