// Correct programs that look suspicious. Neither `sanitize` nor `diff` may report any of them.
#include <cooperative_groups.h>
#include <cuda_bf16.h>

#include "cases.h"

template <class T> __device__ T warp_sum(T value) {
  for (int step = warpSize / 2; step > 0; step /= 2) value += __shfl_down_sync(kEveryLane, value, step);
  return value;
}

// Garbage that is never used

__global__ void short_argmax(const int* in, int* out) {
  int best = in[threadIdx.x], where = threadIdx.x;
  for (int step = 8; step > 0; step /= 2) {
    int other = __shfl_down_sync(kEveryLane, best, step);
    int there = __shfl_down_sync(kEveryLane, where, step);
    if (other > best || (other == best && there < where)) best = other, where = there;
  }
  __shared__ int all[16];
  all[threadIdx.x] = where;
  __syncthreads();
  if (threadIdx.x == 0) *out = all[0];
}
CASE(garbage_in_upper_lanes) {
  int* out = zeros(1);
  short_argmax<<<1, 16>>>(numbers(16), out);
  fetch(out, 1);
}

__global__ void masked_stage(const int* in, int* out) {
  __shared__ int partial[64];
  int lane = threadIdx.x % warpSize, warps = blockDim.x / warpSize;
  int sum = warp_sum(in[threadIdx.x]);
  if (lane == 0) partial[threadIdx.x / warpSize] = sum;
  __syncthreads();
  int read = partial[lane];
  sum = warp_sum(read * (lane < warps)) + warp_sum(lane < warps ? read : 0);
  unsigned bit = 1u << lane;
  if (threadIdx.x == 0) *out = sum + bit;
}
CASE(garbage_masked_out) {
  int* out = zeros(1);
  masked_stage<<<1, 64>>>(numbers(64), out);
  fetch(out, 1);
}

struct Padded {
  char tag;
  double value;
  unsigned low : 3, high : 5;
};
__global__ void make_padded(Padded* out) {
  Padded& own = out[threadIdx.x];
  own.tag = 1, own.value = threadIdx.x, own.low = 2, own.high = 3;
}
__global__ void move_padded(const Padded* in, Padded* out, double* sums) {
  __shared__ Padded stage[32];
  stage[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  Padded item = out[threadIdx.x] = stage[31 - threadIdx.x];
  sums[threadIdx.x] = item.tag + item.value + item.low;
}
CASE(struct_padding) {
  Padded *made = unwritten<Padded>(32), *moved = unwritten<Padded>(32);
  make_padded<<<1, 32>>>(made);
  move_padded<<<1, 32>>>(made, moved, unwritten<double>(32));
  fetch(moved, 32);
}

__global__ void copy_all(const int* in, int* out) { out[threadIdx.x] = in[threadIdx.x]; }
CASE(copy_of_unwritten) {
  int* out = unwritten(32);
  copy_all<<<1, 32>>>(unwritten(32), out);
  fetch(out, 32);
}

// Accesses that look wrong

__global__ void one_based(int* shifted, int first) { shifted[first + threadIdx.x] = 1; }
CASE(pointer_before_array) {
  zeros(4096);
  one_based<<<1, 32>>>(zeros(32) - 3000, 3000);
}

__device__ __noinline__ int depth_sum(const int* values, int depth) {
  int own[2] = {values[0] + 1, values[1]};
  return depth ? depth_sum(own, depth - 1) + own[1] : own[0];
}
struct Parameters {
  int values[4];
};
__global__ void every_space(Parameters given, const int* in, int* out) {
  __shared__ int shared[2];
  static const int fixed[2] = {5, 6};
  shared[0] = shared[1] = 3;
  int* heap = new int[2]{1, 2};
  const int* places[] = {given.values, in, shared, fixed, heap};
  for (const int* place : places) *out += depth_sum(place, 20) + "text"[*in % 4];
  delete[] heap;
}
CASE(pointers_into_every_space) { every_space<<<1, 1>>>({}, numbers(2), zeros(1)); }

CASE(errors_that_are_looked_at) {
  int* memory = zeros(1);
  if (cudaFree(memory + 1) == cudaSuccess) abort();
  copy_all<<<0, 1>>>(memory, memory);
  if (cudaGetLastError() == cudaSuccess) abort();
}

// Ordered without a barrier

__device__ void set(bool& flag) { flag = true; }
__global__ void bytes_and_flag(char* bytes, int* found) {
  bool seen = false;
  set(seen);
  bytes[blockIdx.x * blockDim.x + threadIdx.x] += threadIdx.x;
  *found = seen;
}
CASE(neighbouring_bytes_and_one_flag) { bytes_and_flag<<<2, 70>>>(zeros<char>(140), zeros(1)); }

__global__ void last_block_sums(const int* in, int* partial, unsigned* done, int* out) {
  __shared__ bool is_last;
  partial[blockIdx.x * blockDim.x + threadIdx.x] = in[blockIdx.x * blockDim.x + threadIdx.x] * 2;
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    is_last = atomicInc(done, gridDim.x) == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last) return;
  for (int block = 0; block < gridDim.x; ++block) atomicAdd(out, partial[block * blockDim.x + threadIdx.x]);
  if (threadIdx.x == 0) *done = 0;
}
CASE(fence_and_counter) {
  int* out = zeros(1);
  last_block_sums<<<4, 128>>>(numbers(512), unwritten(512), zeros<unsigned>(1), out);
  fetch(out, 1);
}

__global__ void locked(int* lock, int* total) {
  while (atomicCAS(lock, 0, 1) != 0) {}
  __threadfence();
  *total += 1;
  __threadfence();
  atomicExch(lock, 0);
}
CASE(spin_lock) {
  int* total = zeros(1);
  locked<<<3, 70>>>(zeros(1), total);
  fetch(total, 1);
}

__global__ void wait_for_later_warp(int* out) {
  __shared__ volatile int ready;
  __shared__ int message;
  if (threadIdx.x == 0) ready = 0;
  __syncthreads();
  if (threadIdx.x == 127) {
    message = 42;
    __threadfence_block();
    ready = 1;
  } else if (threadIdx.x < 64) {
    while (!ready) {}
    out[threadIdx.x] = message;
  }
}
CASE(volatile_flag) { wait_for_later_warp<<<1, 128>>>(zeros(64)); }

__global__ void float_maximum(const float* in, int* top) {
  int seen = *top, expected;
  do {
    expected = seen;
    seen = atomicCAS(top, expected, __float_as_int(fmaxf(__int_as_float(expected), in[threadIdx.x])));
  } while (seen != expected);
}
CASE(compare_and_swap_loop) {
  int* top = zeros(1);
  float_maximum<<<2, 128>>>(numbers<float>(128), top);
  fetch(top, 1);
}

__global__ void in_tiles(const int* in, int* out, int count) {
  __shared__ int slots[128];
  if (threadIdx.x >= count) return;
  slots[threadIdx.x] = in[threadIdx.x];
  __syncwarp(0xffull << (threadIdx.x % warpSize / 8 * 8));
  int other = slots[threadIdx.x ^ 7];
  __syncthreads();
  out[threadIdx.x] = other;
}
CASE(tiles_and_early_exit) {
  int* out = zeros(128);
  in_tiles<<<1, 128>>>(numbers(128), out, 104);
  fetch(out, 128);
}

// Data that rightly differs

template <class T> __global__ void total(const T* in, T* out, int count) {
  T sum = 0;
  for (int i = threadIdx.x; i < count; i += warpSize) sum += in[i];
  sum = warp_sum(sum);
  if (threadIdx.x == 0) *out = sum;
}
CASE(rounding) {
  float* out = zeros<float>(1);
  total<<<1, 64>>>(numbers<float>(5000, 0.1f), out, 5000);
  fetch(out, 1);
}

__global__ void centre(float* values, const float* sum) { values[blockIdx.x] -= *sum / gridDim.x; }
CASE(cancellation) {
  float *values = numbers<float>(3000, 0.1f), *out = zeros<float>(1);
  total<<<1, 64>>>(values, out, 3000);
  centre<<<3000, 1>>>(values, out);
  total<<<1, 64>>>(values, out, 3000);
  fetch(out, 1);
}

// Each row less its mean, so that some elements nearly cancel.
constexpr int kRows = 64, kRow = 256;
template <class Store> __global__ void centre_rows(const float* in, Store store) {
  __shared__ float mean;
  const float* row = in + blockIdx.x * kRow;
  float sum = 0;
  for (int i = threadIdx.x % warpSize; i < kRow; i += warpSize) sum += sinf(row[i] + i);
  sum = warp_sum(sum);
  if (threadIdx.x == 0) mean = sum / kRow;
  __syncthreads();
  store(blockIdx.x * kRow + threadIdx.x, sinf(row[threadIdx.x] + threadIdx.x) - mean, mean);
}
template <class T, class Make> void centred_as(Make make) {
  T* out = zeros<T>(kRows * kRow);
  auto store = [=] __device__(int i, float value, float mean) { out[i] = make(value, mean); };
  centre_rows<<<kRows, kRow>>>(numbers<float>(kRows * kRow, 0.37f), store);
  fetch(out, kRows * kRow);
}
struct Scored {
  int index;
  float score;
};
CASE(rounding_however_it_is_stored) {
  centred_as<float>([] __device__(float value, float) { return value; });
  centred_as<Scored>([] __device__(float value, float) { return Scored{7, value}; });
  centred_as<int>([] __device__(float value, float) { return int(value * 1e6f); });
  centred_as<unsigned>([] __device__(float value, float mean) {
    __nv_bfloat162 pair = __floats2bfloat162_rn(value, mean);
    return *reinterpret_cast<unsigned*>(&pair);
  });
}

template <class T> __global__ void windows(const float* in, T* out) {
  T sums[2] = {0.f, 0.f};
  for (int i = threadIdx.x % warpSize; i < kRow; i += warpSize) {
    sums[0] += T(sinf(in[blockIdx.x + i] + blockIdx.x + i) + 0.5f);
    sums[1] += T(sinf(in[blockIdx.x + i + 1] + blockIdx.x + i + 1) + 0.5f);
  }
  T first = warp_sum(sums[0]), second = warp_sum(sums[1]);
  if (threadIdx.x == 0) out[blockIdx.x] = first - second;
}
CASE(difference_of_like_sums) {
  constexpr int kCount = 1000;
  float *in = numbers<float>(kCount + kRow), *out = zeros<float>(kCount);
  auto* narrow = zeros<__nv_bfloat16>(kCount);
  windows<<<kCount, 64>>>(in, out);
  windows<<<kCount, 64>>>(in, narrow);
  fetch(out, kCount), fetch(narrow, kCount);
}

__global__ void per_warp(const int* in, int* scratch) {
  int sum = warp_sum(in[threadIdx.x]);
  if (threadIdx.x % warpSize == 0) scratch[threadIdx.x / warpSize] = sum;
}
__global__ void gather(const int* scratch, int* out) {
  for (int warp = 0; warp < 256 / warpSize; ++warp) *out += scratch[warp];
}
CASE(scratch_for_each_warp) {
  int *scratch = unwritten(32), *out = zeros(1);
  per_warp<<<1, 256>>>(numbers(256), scratch);
  gather<<<1, 1>>>(scratch, out);
  fetch(out, 1);
}

CASE(managed_scratch) {
  int *scratch, *out;
  cudaMallocManaged(&scratch, 32 * sizeof(int));
  cudaMallocManaged(&out, sizeof(int));
  *out = 0;
  per_warp<<<1, 256>>>(numbers(256), scratch);
  cudaDeviceSynchronize();
  gather<<<1, 1>>>(scratch, out);
  cudaDeviceSynchronize();
  printf("%d\n", *out);
}

CASE(host_asks) {
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  int* scratch = zeros(32);
  per_warp<<<1, 256>>>(numbers(256), scratch);
  printf("%d\n", fetch(scratch, 32)[256 / properties.warpSize - 1]);
}

__global__ void tell_width(int* out) { *out = warpSize; }
CASE(host_asks_a_kernel) {
  int *width = zeros(1), *scratch = zeros(32);
  tell_width<<<1, 1>>>(width);
  int warps = 256 / fetch(width, 1)[0];
  per_warp<<<1, 256>>>(numbers(256), scratch);
  printf("%d\n", fetch(scratch, 32)[warps - 1]);
}

__global__ void through_the_grid(int* slots, int* out) {
  slots[blockIdx.x * blockDim.x + threadIdx.x] = blockIdx.x + 1;
  cooperative_groups::this_grid().sync();
  out[blockIdx.x * blockDim.x + threadIdx.x] = slots[(1 - blockIdx.x) * blockDim.x + threadIdx.x];
}
CASE(grid_barrier) {
  int *slots = unwritten(256), *out = unwritten(256);
  void* arguments[] = {&slots, &out};
  cudaLaunchCooperativeKernel(reinterpret_cast<void*>(through_the_grid), 2, 128, arguments);
  fetch(out, 256);
}

CASE(stream_ordered_reuse) {
  int *in = numbers(256), *out = zeros(1), *scratch;
  for (int round = 0; round < 20; ++round) {
    cudaMallocAsync(&scratch, 32 * sizeof(int), 0);
    per_warp<<<1, 256>>>(in, scratch);
    gather<<<1, 1>>>(scratch, out);
    cudaFreeAsync(scratch, 0);
  }
  fetch(out, 1);
}

__global__ void append(const int* in, int* list, int* length, long long* times, void** places) {
  for (int round = 0; round < 2; ++round) {
    int value = in[round * blockDim.x + threadIdx.x];
    if (value % 2) list[atomicAdd(length, 1)] = value;
    __syncwarp();
  }
  times[threadIdx.x] = clock64();
  places[threadIdx.x] = list;
}
CASE(order_time_and_addresses) {
  int* list = zeros(256);
  long long* times = zeros<long long>(128);
  void** places = zeros<void*>(128);
  append<<<1, 128>>>(numbers(256), list, zeros(1), times, places);
  fetch(list, 256), fetch(times, 128), fetch(places, 128);
}

// With five warps or three, some threads are in the middle in either order.
__global__ void second_tickets(int* out, int* next) {
  atomicAdd(next, 1);
  __syncwarp();
  out[threadIdx.x] = atomicAdd(next, 1) / 2 + threadIdx.x;
}
CASE(tickets_that_hold_still_by_luck) {
  int* out = zeros(161);
  second_tickets<<<1, 160>>>(out, zeros(1));
  fetch(out, 161);
}

// Two kernels in two streams take turns, and the one that goes second is launched first.
__global__ void take_turns(volatile int* turn, int* total, int side) {
  __shared__ int before;
  for (int round = side; round < 6; round += 2) {
    if (threadIdx.x == 0) {
      while (*turn != round) continue;
      __threadfence();
      before = total[0];
    }
    __syncthreads();
    total[threadIdx.x] = before + 1;
    __syncthreads();
    __threadfence();
    if (threadIdx.x == 0) *turn = round + 1;
  }
}
CASE(kernels_wait_for_each_other) {
  int *turn = zeros(1), *total = zeros(64);
  for (int side : {1, 0}) {
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    take_turns<<<1, 64, 0, stream>>>(turn, total, side);
  }
  if (fetch(total, 1)[0] != 6) abort();
}

CASE(processor_count) {
  int count;
  cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0);
  printf("%d processors\n", count);
}
