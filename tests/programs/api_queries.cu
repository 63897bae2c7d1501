// The limits that the device reports, function attributes, occupancy, and launches that use them.
#include <cstdio>

__global__ void plain(int* out, long scale) { atomicAdd(out, (int)scale); }

__global__ void __launch_bounds__(256) tiled(int* out) {
  __shared__ int tile[1024];
  for (int i = threadIdx.x; i < 1024; i += blockDim.x) tile[i] = i;
  __syncthreads();
  *out = tile[*out % 1024];
}

static void show(const char* label, cudaError_t e) { printf("%s: %s\n", label, cudaGetErrorName(e)); }

static int attribute(cudaDeviceAttr which) {
  int value = -1;
  cudaDeviceGetAttribute(&value, which, 0);
  return value;
}

int main() {
  cudaDeviceProp p;
  cudaGetDeviceProperties(&p, 0);
  printf("warp %d, block %d of (%d,%d,%d), grid (%d,%d,%d)\n", p.warpSize, p.maxThreadsPerBlock, p.maxThreadsDim[0],
         p.maxThreadsDim[1], p.maxThreadsDim[2], p.maxGridSize[0], p.maxGridSize[1], p.maxGridSize[2]);
  printf("shared %zu %zu %zu, constant %zu\n", p.sharedMemPerBlock, p.sharedMemPerBlockOptin,
         p.sharedMemPerMultiprocessor, p.totalConstMem);
  printf("attributes %d %d %d %d\n", attribute(cudaDevAttrWarpSize), attribute(cudaDevAttrMaxBlockDimZ),
         attribute(cudaDevAttrMaxThreadsPerMultiProcessor), attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin));
  show("properties of device 1000", cudaGetDeviceProperties(&p, 1000));
  int runtime;
  cudaRuntimeGetVersion(&runtime);
  printf("runtime %d\n", runtime);

  cudaFuncAttributes a;
  cudaFuncGetAttributes(&a, tiled);
  printf("tiled: %zu static bytes, %d dynamic, %d threads\n", a.sharedSizeBytes, a.maxDynamicSharedSizeBytes,
         a.maxThreadsPerBlock);
  printf("its version is the device's: %d\n", a.binaryVersion == p.major * 10 + p.minor);

  cudaFuncSetAttribute(plain, cudaFuncAttributeMaxDynamicSharedMemorySize, 200000);
  const int cases[][2] = {{32, 5000}, {32, 16384}, {32, 49152}, {48, 120000}, {96, 0}, {256, 5000}, {1024, 0}};
  for (auto& c : cases) {
    int blocks;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, plain, c[0], c[1]);
    printf("%d threads and %d bytes: %d blocks\n", c[0], c[1], blocks);
  }
  int grid, block;
  cudaOccupancyMaxPotentialBlockSize(&grid, &block, plain);
  printf("best block %d, %d of them a multiprocessor\n", block, grid / p.multiProcessorCount);
  cudaOccupancyMaxPotentialBlockSize(&grid, &block, tiled);
  printf("within launch bounds %d, %d of them\n", block, grid / p.multiProcessorCount);

  int* out;
  cudaMallocManaged(&out, sizeof(int));
  *out = 0;
  cudaLaunchConfig_t config = {};
  config.gridDim = 2, config.blockDim = 10;
  show("launch that converts an int to a long", cudaLaunchKernelEx(&config, plain, out, -3));
  long one = 1;
  void* arguments[] = {&out, &one};
  show("cooperative launch", cudaLaunchCooperativeKernel(plain, 2, 1024, arguments));
  show("too large a one", cudaLaunchCooperativeKernel(plain, 2 * p.multiProcessorCount + 1, 1024, arguments));
  cudaDeviceSynchronize();
  printf("sum %d\n", *out);
}
