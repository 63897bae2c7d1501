// hipCUB: all of CUB under another name, with what hipCUB has kept and CUB 3 has dropped.
#pragma once
#pragma GCC system_header

#include "../cuda_bf16.h"
#include "../hip/hip_runtime.h"

// CUB needs CUDA's macros, which would lead a port's own code off the path that AMD's GPUs take.
#pragma push_macro("CUDART_VERSION")
#pragma push_macro("__CUDACC__")
#pragma push_macro("__CUDA_ARCH__")
#ifdef __HIP__
#undef __CUDA_ARCH__
#include "../anywarp/hip/as_cuda.h"
#endif

#include <cub/cub.cuh>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#pragma pop_macro("CUDART_VERSION")
#pragma pop_macro("__CUDACC__")
#pragma pop_macro("__CUDA_ARCH__")

#define HIPCUB_VERSION 400000
#define HIPCUB_WARP_THREADS __ANYWARP_WARP_SIZE__
#define HIPCUB_DEVICE_WARP_THREADS __ANYWARP_WARP_SIZE__
#define HIPCUB_HOST_WARP_THREADS ::hipcub::__host_warp_threads()
#define HIPCUB_WARP_SIZE_32 32u
#define HIPCUB_WARP_SIZE_64 64u
#define HIPCUB_MAX_WARP_SIZE HIPCUB_WARP_SIZE_64
#define HIPCUB_HOST __host__
#define HIPCUB_DEVICE __device__
#define HIPCUB_HOST_DEVICE __host__ __device__
#define HIPCUB_FORCEINLINE __forceinline__
#define HIPCUB_SHARED_MEMORY __shared__

namespace hipcub {

#ifndef __HIP__
using namespace cub;
#endif

using Sum = ::cuda::std::plus<>;
using Difference = ::cuda::std::minus<>;
using Division = ::cuda::std::divides<>;
using Equality = ::cuda::std::equal_to<>;
using Inequality = ::cuda::std::not_equal_to<>;
using Max = ::cuda::maximum<>;
using Min = ::cuda::minimum<>;

template <class T, class = ptrdiff_t> using CountingInputIterator = thrust::counting_iterator<T>;
template <class T, class = ptrdiff_t> using ConstantInputIterator = thrust::constant_iterator<T>;
template <class = ptrdiff_t> using DiscardOutputIterator = thrust::discard_iterator<>;
template <class T, class Function, class Iterator, class = ptrdiff_t>
using TransformInputIterator = thrust::transform_iterator<Function, Iterator, T, T>;

__device__ __forceinline__ unsigned LaneId() { return __anywarp::lane(); }
__device__ __forceinline__ unsigned WarpId() {
  return RowMajorTid(blockDim.x, blockDim.y, blockDim.z) / __anywarp::width;
}
__device__ __forceinline__ uint64_t LaneMaskLt() { return (1ull << LaneId()) - 1; }
__device__ __forceinline__ uint64_t LaneMaskLe() { return (2ull << LaneId()) - 1; }
__device__ __forceinline__ uint64_t LaneMaskGt() { return ~LaneMaskLe() & __anywarp::whole_warp; }
__device__ __forceinline__ uint64_t LaneMaskGe() { return ~LaneMaskLt() & __anywarp::whole_warp; }
__device__ __forceinline__ void CTA_SYNC() { __syncthreads(); }

inline int __host_warp_threads() {
  int lanes = 0;
  hipDeviceGetAttribute(&lanes, hipDeviceAttributeWarpSize, 0);
  return lanes;
}

}  // namespace hipcub
