// Bugs of the kinds that ports to 64 lanes report, each with its repair (build with -DREPAIRED).
// The comment `case: assumption` marks the lines that hold the assumption.
#include <cooperative_groups.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "cases.h"

#ifdef REPAIRED
#define PICK(wrong, right) right
#else
#define PICK(wrong, right) wrong
#endif

static int warp_size() {
  int width;
  cudaDeviceGetAttribute(&width, cudaDevAttrWarpSize, 0);
  return width;
}

static void expect_sum(const int* parts, size_t count, const int* in, size_t n) {
  auto got = fetch(parts, count), all = fetch(in, n);
  if (std::accumulate(got.begin(), got.end(), 0) != std::accumulate(all.begin(), all.end(), 0)) exit(1);
}

__device__ int warp_sum(int value) {
  for (int step = warpSize / 2; step > 0; step /= 2) value += __shfl_xor_sync(kEveryLane, value, step);
  return value;
}

__global__ void count_large(const int* in, int* total) {
  auto votes = __ballot_sync(kEveryLane, in[threadIdx.x] > 50);
  int count = PICK(__popc, __popcll)(votes);  // narrow_popc: assumption
  if (threadIdx.x % warpSize == 0) atomicAdd(total, count);
}
CASE(narrow_popc) {
  int* total = zeros(1);
  count_large<<<1, 128>>>(numbers(128), total);
  fetch(total, 1);
}

__global__ void last_small(const int* in, int* last) {
  unsigned long long votes = __ballot_sync(kEveryLane, in[threadIdx.x] < 30);
  int top = PICK(31 - __clz(votes), 63 - __clzll(votes));  // narrow_clz: assumption
  if (threadIdx.x % warpSize == 0 && votes) atomicMax(last, threadIdx.x + top);
}
CASE(narrow_clz) {
  int* last = zeros(1);
  last_small<<<1, 128>>>(numbers(128), last);
  fetch(last, 1);
}

__global__ void running_total(const int* in, int* out, int n) {
  int carry = 0, lane = threadIdx.x;
  if (lane >= warpSize) return;
  for (int base = 0; base < n; base += warpSize) {
    int value = in[base + lane];
    for (int step = 1; step < warpSize; step *= 2) {
      int below = __shfl_up_sync(kEveryLane, value, step);
      if (lane >= step) value += below;
    }
    out[base + lane] = value + carry;
    carry += __shfl_sync(kEveryLane, value, PICK(31, warpSize - 1));  // carry_from_lane_31: assumption
  }
}
CASE(carry_from_lane_31) {
  int* out = zeros(256);
  running_total<<<1, 64>>>(numbers(256), out, 256);
  fetch(out, 256);
}

__global__ void five_rounds(const int* in, int* best) {
  int value = in[threadIdx.x] * 128 + threadIdx.x;
#pragma unroll
  for (int round = 0; PICK(round < 5, (1 << round) < warpSize); ++round)  // log2_is_five: assumption
    value = max(value, __shfl_xor_sync(kEveryLane, value, 1 << round));
  if (threadIdx.x % warpSize == 0) atomicMax(best + blockIdx.x, value);
}
CASE(log2_is_five) {
  int *best = zeros(8), *in = numbers(1024);
  for (int i = 0; i < 8; ++i) five_rounds<<<1, 128>>>(in + 128 * i, best + i);
  fetch(best, 8);
}

__global__ void all_positive(const int* in, int* failures) {
  auto votes = __ballot_sync(kEveryLane, in[threadIdx.x] >= 0);
  bool whole = votes == PICK(0xffffffffu, __activemask());  // ballot_equals_full: assumption
  if (!whole) atomicAdd(failures, 1);
}
CASE(ballot_equals_full) {
  int* failures = zeros(1);
  all_positive<<<1, 128>>>(numbers(128), failures);
  fetch(failures, 1);
}

__global__ void count_by_key(const int* in, int* counts) {
  int key = in[threadIdx.x] % 8;
  PICK(unsigned, auto) peers = __match_any_sync(kEveryLane, key);  // match_in_u32: assumption
  int leader = __ffsll(peers) - 1;
  if (threadIdx.x % warpSize == leader) atomicAdd(counts + key, __popcll(peers));
}
CASE(match_in_u32) {
  int* counts = zeros(8);
  count_by_key<<<1, 128>>>(numbers(128), counts);
  fetch(counts, 8);
}

__global__ void difference(const int* in, int* out) {
  int i = threadIdx.x + 1, value = in[i];
  int right = __shfl_down_sync(kEveryLane, value, 1);
  bool edge = threadIdx.x % PICK(64, warpSize) == PICK(63, warpSize - 1);  // halo_at_lane_63: assumption
  if (edge) right = in[i + 1];
  out[threadIdx.x] = right - value;
}
CASE(halo_at_lane_63) {
  int* out = zeros(128);
  difference<<<1, 128>>>(numbers(130), out);
  fetch(out, 128);
}

__global__ void sparse_rows(const int* starts, const float* values, float* out) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize, lane = threadIdx.x % warpSize;
  if (row >= 4) return;
  float sum = 0;
  for (int i = starts[row] + lane; i < starts[row + 1]; i += PICK(32, warpSize))  // stride_of_32: assumption
    sum += values[i];
  for (int step = warpSize / 2; step > 0; step /= 2) sum += __shfl_down_sync(kEveryLane, sum, step);
  if (lane == 0) out[row] = sum;
}
CASE(stride_of_32) {
  int host[] = {0, 20, 120, 150, 300}, *starts = unwritten(5);
  cudaMemcpy(starts, host, sizeof host, cudaMemcpyHostToDevice);
  float* out = zeros<float>(4);
  sparse_rows<<<2, 128>>>(starts, numbers<float>(300, 0.01f), out);
  fetch(out, 4);
}

__global__ void hardware_reduce(const int* in, int* out) {
  int sum = __reduce_add_sync(PICK(kEveryLane, 0xffffffffull << (threadIdx.x % warpSize & 32)), in[threadIdx.x]);  // reduce_for_32: assumption
  if (threadIdx.x % 32 == 0) out[threadIdx.x / 32] = sum;  // reduce_for_32: assumption
}
CASE(reduce_for_32) {
  int* out = zeros(4);
  hardware_reduce<<<1, 128>>>(numbers(128), out);
  fetch(out, 4);
}

__device__ unsigned lane_id() {
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane;
}
__global__ void rotate_rows(const int* in, int* out) {
  int row = threadIdx.x >> 5;  // laneid_as_column: assumption
  int column = PICK(lane_id(), threadIdx.x & 31);  // laneid_as_column: assumption
  out[threadIdx.x] = in[row * 32 + (column + 1) % 32] + column;
}
CASE(laneid_as_column) {
  int* out = zeros(128);
  rotate_rows<<<1, 128>>>(numbers(128), out);
  fetch(out, 128);
}

__global__ void two_stages(const int* in, int* out) {
  extern __shared__ int partial[];
  int sum = warp_sum(in[threadIdx.x]);
  if (threadIdx.x % warpSize == 0) partial[threadIdx.x / warpSize] = sum;
  __syncthreads();
  if (threadIdx.x == 0)
    for (int warp = 0; warp < blockDim.x / warpSize; ++warp) *out += partial[warp];
}
CASE(shared_bytes_for_64) {
  int* out = zeros(1);
  size_t bytes = 256 / PICK(64, 8) * sizeof(int);  // shared_bytes_for_64: assumption
  two_stages<<<1, 256, bytes>>>(numbers(256), out);  // shared_bytes_for_64: assumption
  fetch(out, 1);
}

__global__ void eight_partials(const int* in, int* out) {
  __shared__ int partial[32];
  int sum = warp_sum(in[threadIdx.x]);
  if (threadIdx.x % warpSize == 0) partial[threadIdx.x / warpSize] = sum;
  __syncthreads();
  if (threadIdx.x >= warpSize) return;
  sum = threadIdx.x < PICK(8, blockDim.x / warpSize) ? partial[threadIdx.x] : 0;  // eight_warps: assumption
  sum = warp_sum(sum);
  if (threadIdx.x == 0) *out = sum;
}
CASE(eight_warps) {
  int* out = zeros(1);
  eight_partials<<<1, 256>>>(numbers(256), out);
  fetch(out, 1);
}

__global__ void sort_rows(int* data) {
  int lane = threadIdx.x % PICK(warpSize, 32), value = data[threadIdx.x];  // sorts_32_values: assumption
  for (int size = 2; size <= 32; size *= 2)  // sorts_32_values: assumption
    for (int step = size / 2; step > 0; step /= 2) {
      int other = __shfl_xor_sync(kEveryLane, value, step);
      bool keeps_less = ((lane & size) == 0) == ((lane & step) == 0);
      value = keeps_less ? min(value, other) : max(value, other);
    }
  data[threadIdx.x] = value;
}
CASE(sorts_32_values) {
  int* data = numbers(128);
  sort_rows<<<1, 128>>>(data);
  fetch(data, 128);
}

__global__ void take_chunks(const int* in, int* next, int* total, int n) {
  int lane = threadIdx.x % warpSize, sum = 0;
  while (true) {
    int start = 0;
    if (lane == 0) start = atomicAdd(next, PICK(32, warpSize));  // queue_chunk_of_32: assumption
    start = __shfl_sync(kEveryLane, start, 0);
    if (start >= n) break;
    if (start + lane < n) sum += in[start + lane];
  }
  atomicAdd(total, sum);
}
CASE(queue_chunk_of_32) {
  int* total = zeros(1);
  take_chunks<<<2, 128>>>(numbers(1000), zeros(1), total, 1000);
  fetch(total, 1);
}

__device__ int next_slot(int* counter) {
  PICK(int, auto) active = __activemask();  // activemask_in_int: assumption
  int lane = threadIdx.x % warpSize, leader = __ffsll(active) - 1, base;
  if (lane == leader) base = atomicAdd(counter, __popcll(active));
  base = __shfl_sync(active, base, leader);
  return base + __popcll(active & ((1ull << lane) - 1));
}
__global__ void filter(const int* in, int* out, int* count) {
  if (in[threadIdx.x] % 3 == 0) out[next_slot(count)] = in[threadIdx.x];
}
CASE(activemask_in_int) {
  int *out = zeros(512), *count = zeros(1);
  filter<<<1, 256>>>(numbers(256), out, count);
  fetch(count, 1);
}

__global__ void quad_sums(const int* in, int* out) {
  int first = threadIdx.x % warpSize & ~3;
  auto quad = PICK(0xfu << (first & 31), 0xfull << first);  // group_mask_wraps: assumption
  int value = in[threadIdx.x];
  value += __shfl_xor_sync(quad, value, 1);
  value += __shfl_xor_sync(quad, value, 2);
  out[threadIdx.x] = value;
}
CASE(group_mask_wraps) {
  int* out = zeros(128);
  quad_sums<<<1, 128>>>(numbers(128), out);
  fetch(out, 128);
}

__global__ void broadcast_scale(const int* in, int* out) {
  auto tile = cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block());  // tile_and_raw_vote: assumption
  bool large = in[threadIdx.x] > 96;
  bool any = PICK(__any_sync(kEveryLane, large), tile.any(large));  // tile_and_raw_vote: assumption
  if (tile.thread_rank() == 0) out[tile.meta_group_rank()] = any;
}
CASE(tile_and_raw_vote) {
  int* out = zeros(32);
  broadcast_scale<<<1, 1024>>>(numbers(1024), out);
  fetch(out, 32);
}

template <int kRows> __global__ void row_sums(const int* in, int* out, int columns) {
  int row = blockIdx.x * kRows + threadIdx.y, sum = 0;
  for (int i = threadIdx.x; i < columns; i += blockDim.x) sum += in[row * columns + i];
  sum = warp_sum(sum);
  if (threadIdx.x == 0) out[row] = sum;
}
CASE(block_row_of_64) {
  int *in = numbers(8 * 256), *out = zeros(8);
  dim3 block(PICK(64, warp_size()), 4);  // block_row_of_64: assumption
  row_sums<4><<<2, block>>>(in, out, 256);
  expect_sum(out, 8, in, 8 * 256);
}

__global__ void warp_totals(const int* in, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, sum = warp_sum(in[i]);
  if (i % warpSize == 0) out[i / warpSize] = sum;
}
CASE(host_pads_to_32) {
  int n = 150, width = warp_size();
  int padded = PICK((n + 31) & ~31, (n + width - 1) / width * width);  // host_pads_to_32: assumption
  int *in = zeros(padded), *out = zeros(8);
  cudaMemcpy(in, numbers(n), n * sizeof(int), cudaMemcpyDeviceToDevice);
  warp_totals<<<(n + width - 1) / width, width>>>(in, out);
  expect_sum(out, 8, in, n);
}

struct Votes {
  PICK(unsigned, unsigned long long) lanes;  // ballot_in_shared_u32: assumption
};
__global__ void rank_in_block(const int* in, int* rank) {
  __shared__ Votes votes[32];
  int warp = threadIdx.x / warpSize, lane = threadIdx.x % warpSize, before = 0;
  auto mine = __ballot_sync(kEveryLane, in[threadIdx.x] & 1);
  if (lane == 0) votes[warp].lanes = mine;  // ballot_in_shared_u32: assumption
  __syncthreads();
  for (int other = 0; other < warp; ++other) before += __popcll(votes[other].lanes);
  rank[threadIdx.x] = before + __popcll(mine & ((1ull << lane) - 1));
}
CASE(ballot_in_shared_u32) {
  int* rank = zeros(256);
  rank_in_block<<<1, 256>>>(numbers(256), rank);
  fetch(rank, 256);
}

// These hosts ask for the width and size their results by it, so only their own checks can tell.

__device__ int tree_sum(int value) {
  int step = PICK(16, warpSize / 2);  // sized_results: assumption
  do value += __shfl_down_sync(kEveryLane, value, step);
  while (step >>= 1);
  return value;
}
__global__ void tree_totals(const int* in, int* out) {
  int sum = tree_sum(in[threadIdx.x]);
  if (threadIdx.x % warpSize == 0) out[threadIdx.x / warpSize] = sum;
}
CASE(sized_results) {
  int warps = 256 / warp_size(), *in = numbers(256), *out = zeros(warps);
  tree_totals<<<1, 256>>>(in, out);
  expect_sum(out, warps, in, 256);
}

__global__ void unrolled_totals(const int* in, int* out) {
  int sum = in[threadIdx.x];
  if (PICK(false, warpSize > 32)) sum += __shfl_down_sync(kEveryLane, sum, 32);
  sum += __shfl_down_sync(kEveryLane, sum, 16);  // unrolled_by_hand: assumption
  for (int step = 8; step > 0; step /= 2) sum += __shfl_down_sync(kEveryLane, sum, step);
  if (threadIdx.x % warpSize == 0) out[threadIdx.x / warpSize] = sum;
}
CASE(unrolled_by_hand) {
  int warps = 256 / warp_size(), *in = numbers(256), *out = zeros(warps);
  unrolled_totals<<<1, 256>>>(in, out);
  expect_sum(out, warps, in, 256);
}

CASE(host_shifts_by_6) {
  int width = warp_size(), *in = numbers(256), *out = zeros(8);
  int warps = PICK(256 >> 6, 256 / width);  // host_shifts_by_6: assumption
  warp_totals<<<warps, width>>>(in, out);
  expect_sum(out, 256 / width, in, 256);
}

template <int kLanes> __global__ void templated_totals(const int* in, int* out) {
  int sum = in[threadIdx.x];
  for (int step = kLanes / 2; step > 0; step /= 2) sum += __shfl_xor_sync(kEveryLane, sum, step);
  if (threadIdx.x % warpSize == 0) out[threadIdx.x / warpSize] = sum;
}
CASE(template_argument) {
  int width = warp_size(), *in = numbers(256), *out = zeros(256 / width);
  auto kernel = PICK(true, width == 32) ? templated_totals<32> : templated_totals<64>;  // template_argument: assumption
  kernel<<<1, 256>>>(in, out);
  expect_sum(out, 256 / width, in, 256);
}

__global__ void visit_set_lanes(const int* in, int* out) {
  int value = in[threadIdx.x], sum = 0;
  unsigned long long left = __ballot_sync(kEveryLane, value != 0);
  left &= PICK(0xffffffff, ~0ull);  // mask_anded_with_half: assumption
  for (; left; left &= left - 1) sum += __shfl_sync(kEveryLane, value, __ffsll(left) - 1);
  if (threadIdx.x % warpSize == 0) out[threadIdx.x / warpSize] = sum;
}
CASE(mask_anded_with_half) {
  int warps = 256 / warp_size(), *in = numbers(256), *out = zeros(warps);
  visit_set_lanes<<<1, 256>>>(in, out);
  expect_sum(out, warps, in, 256);
}

__global__ void stage_by_warp(const int* in, int* out) {
  __shared__ int rows[4][PICK(32, 64)];  // shared_rows_of_32: assumption
  int warp = threadIdx.x / warpSize, lane = threadIdx.x % warpSize, sum = 0;
  rows[warp][lane] = in[threadIdx.x];
  __syncwarp();
  for (int other = 0; other < warpSize; ++other) sum += rows[warp][other];
  if (lane == 0) out[warp] = sum;
}
CASE(shared_rows_of_32) {
  int warps = 128 / warp_size(), *in = numbers(128), *out = zeros(warps);
  stage_by_warp<<<1, 128>>>(in, out);
  expect_sum(out, warps, in, 128);
}

// From here on the programs are portable as they stand.

__global__ void append(const int* in, int* out, int* count) {
  int value = in[blockIdx.x * blockDim.x + threadIdx.x], lane = threadIdx.x % warpSize, base = 0;
  auto votes = __ballot_sync(kEveryLane, value > 40);
  if (lane == 0) base = atomicAdd(count, __popcll(votes));
  base = __shfl_sync(kEveryLane, base, 0);
  if (value > 40) out[base + __popcll(votes & ((1ull << lane) - 1))] = value;
}
CASE(portable_append) {
  int *out = unwritten(512), *count = zeros(1);
  append<<<8, 64>>>(numbers(512), out, count);
  fetch(out, fetch(count, 1)[0]);
}

CASE(portable_partials_summed_by_the_host) {
  int *in = numbers(512), *out = zeros(64);
  warp_totals<<<4, 128>>>(in, out);
  expect_sum(out, 512 / warp_size(), in, 512);
}

__global__ void variance(const float* in, float2* out, int n) {
  if (threadIdx.x >= warpSize) return;
  float sum = 0, squares = 0;
  for (int i = threadIdx.x; i < n; i += warpSize) sum += in[i], squares += in[i] * in[i];
  for (int step = warpSize / 2; step > 0; step /= 2) {
    sum += __shfl_xor_sync(kEveryLane, sum, step);
    squares += __shfl_xor_sync(kEveryLane, squares, step);
  }
  if (threadIdx.x == 0) *out = {sum / n, squares / n - sum / n * (sum / n)};
}
CASE(portable_variance) {
  float2* out = zeros<float2>(1);
  variance<<<1, 64>>>(numbers<float>(4000, 0.013f, 30.f), out, 4000);
  fetch(out, 1);
}

struct Best {
  float sum;
  int count;
};
__global__ void sum_and_count(const float* in, Best* out, int n) {
  if (threadIdx.x >= warpSize) return;
  Best best = {};
  for (int i = threadIdx.x; i < n; i += warpSize) best.sum += in[i], ++best.count;
  for (int step = warpSize / 2; step > 0; step /= 2) best.sum += __shfl_xor_sync(kEveryLane, best.sum, step);
  best.count = warp_sum(best.count);
  __shared__ Best staged;
  if (threadIdx.x == 0) staged = best;
  __syncwarp();
  if (threadIdx.x == 1) *out = staged;
}
CASE(portable_struct_of_float_and_int) {
  Best* out = zeros<Best>(1);
  sum_and_count<<<1, 64>>>(numbers<float>(3000, 0.0137f), out, 3000);
  fetch(out, 1);
}

__global__ void insert(const int* in, int* table) {
  int lane = threadIdx.x % warpSize, key = in[threadIdx.x] + 1;
  if (__ffsll(__match_any_sync(kEveryLane, key)) - 1 != lane) return;
  for (int slot = key * 7 % 16;; slot = (slot + 1) % 128) {
    int old = atomicCAS(table + slot, 0, key);
    if (old == 0 || old == key) break;
  }
}
CASE(portable_hash_table) {
  int* table = zeros(128);
  insert<<<1, 256>>>(numbers(256), table);
  fetch(table, 128);
}

__global__ void half_warp_rows(const int* in, int* out) {
  int value = in[threadIdx.x];
  for (int step = 8; step > 0; step /= 2) value += __shfl_down_sync(kEveryLane, value, step, 16);
  if (threadIdx.x % 16 == 0) out[threadIdx.x / 16] = value;
}
CASE(portable_partial_last_warp) {
  int* out = zeros(5);
  half_warp_rows<<<1, 80>>>(numbers(80), out);
  fetch(out, 5);
}

__global__ void total_with_workspace(const int* in, int* workspace) {
  int sum = warp_sum(in[threadIdx.x]);
  if (threadIdx.x % warpSize == 0) workspace[1 + threadIdx.x / warpSize] = sum;
  __syncthreads();
  if (threadIdx.x == 0)
    for (int warp = 0; warp < blockDim.x / warpSize; ++warp) workspace[0] += workspace[1 + warp];
}
CASE(portable_result_beside_scratch) {
  int* workspace = zeros(33);
  total_with_workspace<<<1, 256>>>(numbers(256), workspace);
  printf("%d\n", fetch(workspace, 1)[0]);
}
