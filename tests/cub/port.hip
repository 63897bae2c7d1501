// hipCUB as a port uses it: under the alias `cub`, with the names that CUB 3 has dropped.
#include <hipcub/hipcub.hpp>
namespace cub = hipcub;

#include "expect.h"

#if defined(__CUDACC__) || defined(__CUDA_ARCH__) || defined(CUDART_VERSION)
#error hipCUB has left CUDA's macros behind
#endif

#include <thrust/device_ptr.h>
#include <thrust/fill.h>

__global__ void kernel() {
  __shared__ cub::BlockReduce<int, 96>::TempStorage block;
  __shared__ cub::WarpScan<int>::TempStorage warp;
  const int t = threadIdx.x, largest = cub::BlockReduce<int, 96>(block).Reduce(t % 77, cub::Max());
  if (t == 0) EXPECT(largest == 76);
  int inclusive;
  if (cub::WarpId() == 0) {
    cub::WarpScan<int>(warp).InclusiveScan(number_at(t), inclusive, cub::Sum());
    EXPECT(inclusive == sum(0, cub::LaneId() + 1));
    EXPECT(cub::ShuffleIndex<HIPCUB_DEVICE_WARP_THREADS>(t, W - 1, 0xffffffff) == W - 1);
  }
}

struct Twice {
  __host__ __device__ int operator()(int x) const { return 2 * x; }
};

int main() {
  kernel<<<1, 96>>>();
  int* total;
  void* storage;
  size_t bytes;
  cub::CountingInputIterator<int> counting(0);
  const cub::TransformInputIterator<int, Twice, decltype(counting)> in{counting, Twice()};
  hipMallocManaged(&total, sizeof *total);
  thrust::fill_n(thrust::device_pointer_cast(total), 1, -1);
  EXPECT(*total == -1);
  cub::DeviceReduce::Sum(nullptr, bytes, in, total, 20000);
  hipMalloc(&storage, bytes);
  const hipError_t status = cub::DeviceReduce::Sum(storage, bytes, in, total, 20000);
  hipDeviceSynchronize();
  EXPECT(status == hipSuccess && *total == 20000 * 19999 && HIPCUB_HOST_WARP_THREADS == W);
  return report();
}
