// Programs that depend on the warp size and never check their own results. The comment
// `case: rule` marks a line that the first finding must name.
#include <cuda_fp16.h>

#include "cases.h"

template <class T> __device__ T sum_of_32(T value) {
  for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(kEveryLane, value, step);
  return value;
}

__global__ void scan(const int* in, int* out) {
  int value = in[threadIdx.x], lane = threadIdx.x & 31;  // scan_by_32: different-data
  for (int step = 1; step < warpSize; step *= 2) {
    int below = __shfl_up_sync(kEveryLane, value, step);
    if (threadIdx.x % warpSize >= step) value += below;
  }
  if (lane == 31) out[threadIdx.x / 32] = value;
}
CASE(scan_by_32) {
  int* out = zeros(4);
  scan<<<1, 128>>>(numbers(128), out);
  fetch(out, 4);
}

template <class T> __global__ void mean(const float* in, T* out) {
  float sum = sum_of_32(in[threadIdx.x]);  // float_sum, half_sum, managed_result, properties_unread: different-data
  __shared__ float all;
  if (threadIdx.x == 0) all = 0;
  __syncthreads();
  if (threadIdx.x % warpSize == 0) atomicAdd(&all, sum);
  __syncthreads();
  if (threadIdx.x == 0) *out = T(all / blockDim.x);
}
CASE(float_sum) {
  float* out = zeros<float>(1);
  mean<<<1, 128>>>(numbers<float>(128, 0.01f), out);
  fetch(out, 1);
}
CASE(half_sum) {
  __half* out = zeros<__half>(1);
  mean<<<1, 128>>>(numbers<float>(128, 0.01f), out);
  fetch(out, 1);
}
CASE(managed_result) {
  double* out;
  cudaMallocManaged(&out, sizeof(double));
  mean<<<1, 128>>>(numbers<float>(128), out);
  cudaDeviceSynchronize();
  printf("%g\n", *out);
}
CASE(properties_unread) {
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  puts(properties.name);
  case_float_sum();
}

__global__ void compact(const int* in, int* list, int* length) {
  int value = in[threadIdx.x], lane = threadIdx.x % warpSize;
  unsigned votes = __ballot_sync(kEveryLane, value % 2);  // unordered_list: different-data
  int first = lane == 0 ? atomicAdd(length, __popc(votes)) : 0;
  first = __shfl_sync(kEveryLane, first, 0);
  if (value % 2 && lane < 32) list[first + __popcll(votes & ((1ull << lane) - 1))] = value;
}
CASE(unordered_list) {
  int* list = zeros(256);
  compact<<<1, 256>>>(numbers(256), list, zeros(1));
  fetch(list, 256);
}

__device__ int leaders;
__global__ void count_leaders() {
  if (threadIdx.x % warpSize == 0) atomicAdd(&leaders, 32);  // device_variable: different-data
}
CASE(device_variable) {
  int host;
  count_leaders<<<1, 128>>>();
  cudaMemcpyFromSymbol(&host, leaders, sizeof host);
}

__global__ void first_stage(const int* in, int* partial) {
  int sum = sum_of_32(in[threadIdx.x]);  // earlier_launch: different-data
  if (threadIdx.x % warpSize == 0) partial[threadIdx.x / warpSize] = sum;
}
__global__ void second_stage(const int* partial, int* out) { *out = partial[0] + partial[1] + partial[2] + partial[3]; }
CASE(earlier_launch) {
  int *partial = zeros(4), *out = zeros(1), *copy = zeros(1);
  first_stage<<<1, 128>>>(numbers(128), partial);
  second_stage<<<1, 1>>>(partial, out);
  cudaMemcpy(copy, out, sizeof(int), cudaMemcpyDeviceToDevice);
  fetch(copy, 1);
}

__global__ void row_for_each_warp(int* out) {
  if (threadIdx.x % warpSize == 0) out[threadIdx.x / warpSize] = 1;  // rows_left_out: different-data
}
CASE(rows_left_out) {
  int* out = unwritten(4);
  row_for_each_warp<<<1, 128>>>(out);
  fetch(out, 4);
}

__global__ void from_input(int* out, int count) {
  if (threadIdx.x % warpSize == 0) atomicAdd(out, count);
}
CASE(reads_input) {
  int count = 0, *out = zeros(1);
  if (scanf("%d", &count) != 1) abort();
  from_input<<<1, 64>>>(out, count);
  fetch(out, 1);
}

__global__ void wait_for_two_warps(int* arrived) {
  if (threadIdx.x % warpSize == 0) atomicAdd(arrived, 1);
  while (atomicAdd(arrived, 0) < 2) {}
}
CASE(hangs_at_64) {
  wait_for_two_warps<<<1, 64>>>(zeros(1));
  cudaDeviceSynchronize();
}

CASE(large_result) {
  constexpr size_t kCount = 4 << 20;
  int* out = zeros(kCount);
  from_input<<<1, 64>>>(out, 1);
  fetch(out, kCount);
}

// Differences that a neighbour, or the look of their bits, might seem to excuse

__device__ float warps_in_block() {
  __shared__ float warps;
  if (threadIdx.x == 0) warps = 0;
  __syncthreads();
  if (threadIdx.x % warpSize == 0) atomicAdd(&warps, 1);
  __syncthreads();
  return warps;
}

__global__ void mostly_masked(float* out) {
  float count = 32 * warps_in_block();
  out[threadIdx.x] = threadIdx.x < 4 ? count : -1e9f;  // beside_sentinels: different-data
}
CASE(beside_sentinels) {
  float* out = zeros<float>(128);
  mostly_masked<<<1, 128>>>(out);
  fetch(out, 128);
}

__global__ void one_is_inexact(const float* in, float* out) {
  float count = warps_in_block();
  out[threadIdx.x] = threadIdx.x ? count : in[1] * 1e9f / 7;  // beside_large_error: different-data
}
CASE(beside_large_error) {
  float* out = zeros<float>(128);
  one_is_inexact<<<1, 128>>>(numbers<float>(2, 0.1f, 1), out);
  fetch(out, 128);
}

__global__ void with_timer(long long* out) {
  out[1 + threadIdx.x] = threadIdx.x % warpSize;  // beside_noise: different-data
  if (threadIdx.x == 0) *out = clock64() + 1;
}
CASE(beside_noise) {
  long long* out = zeros<long long>(65);
  with_timer<<<1, 64>>>(out);
  fetch(out, 65);
}

__global__ void tag(unsigned* out) {
  out[threadIdx.x] = 0x41960000u | threadIdx.x % warpSize;  // bits_like_floats: different-data
}
CASE(bits_like_floats) {
  unsigned* out = zeros<unsigned>(64);
  tag<<<1, 64>>>(out);
  fetch(out, 64);
}

__global__ void move(const uint4* in, uint4* out) {
  out[threadIdx.x] = in[threadIdx.x];  // copied_bits_like_floats: different-data
}
CASE(copied_bits_like_floats) {
  uint4 *tags = zeros<uint4>(16), *out = zeros<uint4>(16);
  tag<<<1, 64>>>(&tags->x);
  move<<<1, 16>>>(tags, out);
  fetch(out, 16);
}

__global__ void keyed(const float* in, unsigned long long* out) {
  unsigned long long score = __float_as_uint(in[threadIdx.x] / 3);
  out[threadIdx.x] = score << 32 | threadIdx.x % warpSize;  // index_under_score: different-data
}
CASE(index_under_score) {
  auto* out = zeros<unsigned long long>(64);
  keyed<<<1, 64>>>(numbers<float>(64, 0.1f, 1), out);
  fetch(out, 64);
}

__global__ void count_among_tickets(int* out, int* next) {
  int count = 128 * warps_in_block(), ticket = atomicAdd(next, 1);
  out[threadIdx.x] = threadIdx.x ? ticket : count;  // one_store_with_noise: different-data
}
CASE(one_store_with_noise) {
  int* out = zeros(64);
  count_among_tickets<<<1, 64>>>(out, zeros(1));
  fetch(out, 64);
}

__global__ void exactly(float* out, float base) {
  out[threadIdx.x] = base + warps_in_block();  // close_but_never_rounded: different-data
}
CASE(close_but_never_rounded) {
  float* out = zeros<float>(64);
  exactly<<<1, 64>>>(out, 1e6f);
  fetch(out, 64);
}

CASE(only_noise) {
  long long* out = zeros<long long>(65);
  with_timer<<<1, 64>>>(out);
  fetch(out, 1);
}
