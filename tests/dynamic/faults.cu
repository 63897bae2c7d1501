// One fault in each case. The comment `case: rule` marks the line that must be reported first.
#include <cassert>

#include "cases.h"

// Global memory

__global__ void fill(int* out) { out[threadIdx.x] = 1; }  // write_past_end: out-of-bounds
CASE(write_past_end) { fill<<<1, 65>>>(zeros(64)); }

__global__ void previous(const int* in, int* out) {
  out[threadIdx.x] = in[int(threadIdx.x) - 1];  // read_before_start: out-of-bounds
}
CASE(read_before_start) { previous<<<1, 32>>>(zeros(32), zeros(32)); }

__global__ void reach(int* own, long distance) { own[distance] = 1; }  // into_neighbour: out-of-bounds
CASE(into_neighbour) {
  int *own = zeros(64), *other = zeros(64);
  reach<<<1, 1>>>(own, other - own);
}

__global__ void count_bins(int* bins) {
  atomicAdd(&bins[threadIdx.x], 1);  // atomic_past_end: out-of-bounds
}
CASE(atomic_past_end) { count_bins<<<1, 32>>>(zeros(31)); }

struct Record {
  int fields[12];
};
__global__ void copy_records(Record* out, const Record* in) {
  out[threadIdx.x] = in[threadIdx.x];  // struct_past_end: out-of-bounds
}
CASE(struct_past_end) { copy_records<<<1, 5>>>(zeros<Record>(5), zeros<Record>(4)); }

__device__ int table[16];
__global__ void fill_table() { table[threadIdx.x] = 1; }  // variable_past_end: out-of-bounds
CASE(variable_past_end) { fill_table<<<1, 32>>>(); }

__global__ void odd_word(char* bytes) {
  *reinterpret_cast<int*>(bytes + 1) = 1;  // misaligned_word: misaligned-access
}
CASE(misaligned_word) { odd_word<<<1, 1>>>(zeros<char>(64)); }

__global__ void sum_vector(const float4* in, float* out) {
  float4 v = in[threadIdx.x];  // misaligned_vector: misaligned-access
  out[threadIdx.x] = v.x + v.y + v.z + v.w;
}
CASE(misaligned_vector) {
  sum_vector<<<1, 4>>>(reinterpret_cast<float4*>(zeros<float>(64) + 1), zeros<float>(4));
}

__global__ void copy_vector(const float* in, float* out) {
  *reinterpret_cast<float4*>(out) = *reinterpret_cast<const float4*>(in);  // misaligned_copy: misaligned-access
}
CASE(misaligned_copy) { copy_vector<<<1, 1>>>(zeros<float>(64) + 2, zeros<float>(4)); }

__global__ void stale(int* out) { *out = 1; }  // after_free: use-after-free
CASE(after_free) {
  int* memory = zeros(8);
  cudaFree(memory);
  stale<<<1, 1>>>(memory);
}

__global__ void from_host(int* out) { *out = 1; }  // host_pointer: invalid-pointer
CASE(host_pointer) {
  std::vector<int> host(8);
  from_host<<<1, 1>>>(host.data());
  cudaDeviceSynchronize();
}

__global__ void from_null(int* out) { out[threadIdx.x] = 1; }  // null_pointer: invalid-pointer
CASE(null_pointer) { from_null<<<1, 4>>>(nullptr); }

// The device heap

__global__ void heap_overrun(int count) {
  volatile int* block = static_cast<int*>(malloc(count * sizeof(int)));
  block[count] = 1;  // heap_past_end: out-of-bounds
  free(const_cast<int*>(block));
}
CASE(heap_past_end) { heap_overrun<<<1, 1>>>(5); }

__global__ void heap_stale(int* out) {
  volatile int* block = static_cast<int*>(malloc(16));
  *block = 1;
  free(const_cast<int*>(block));
  *out = *block;  // heap_after_free: use-after-free
}
CASE(heap_after_free) { heap_stale<<<1, 1>>>(zeros(1)); }

__global__ void heap_twice(void* volatile* keep) {
  *keep = malloc(16);
  free(*keep);
  free(*keep);  // heap_double_free: invalid-free
}
CASE(heap_double_free) { heap_twice<<<1, 1>>>(zeros<void*>(1)); }

// Shared, private and constant memory

__global__ void shared_overrun(int* out) {
  __shared__ int slots[32];
  slots[threadIdx.x] = threadIdx.x;  // shared_past_end: out-of-bounds
  __syncthreads();
  out[threadIdx.x] = slots[threadIdx.x % 32];
}
CASE(shared_past_end) { shared_overrun<<<1, 1024>>>(zeros(1024)); }

__global__ void shared_pair(int* out) {
  __shared__ int first[32], second[32];
  first[threadIdx.x] = second[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = first[threadIdx.x + 1] + second[0];  // shared_into_neighbour: out-of-bounds
}
CASE(shared_into_neighbour) { shared_pair<<<1, 32>>>(zeros(32)); }

__global__ void dynamic_overrun(int* out) {
  extern __shared__ int slots[];
  slots[threadIdx.x] = threadIdx.x;  // dynamic_too_small: out-of-bounds
  __syncthreads();
  out[threadIdx.x] = slots[0];
}
CASE(dynamic_too_small) { dynamic_overrun<<<1, 256, 256>>>(zeros(256)); }

__global__ void shared_odd(double* out, int offset) {
  __shared__ double slots[8];
  *reinterpret_cast<double*>(reinterpret_cast<char*>(slots) + offset) = 1;  // shared_misaligned: misaligned-access
  __syncthreads();
  *out = slots[0];
}
CASE(shared_misaligned) { shared_odd<<<1, 1>>>(zeros<double>(1), 4); }

__global__ void local_overrun(int* out, int index) {
  int values[8];
  for (int i = 0; i < 8; ++i) values[i] = out[i];
  *out = values[index];  // private_past_end: out-of-bounds
}
CASE(private_past_end) { local_overrun<<<1, 1>>>(zeros(8), 4096); }

__constant__ int weights[4];
__global__ void weigh(int* out) { out[threadIdx.x] = weights[threadIdx.x]; }  // constant_past_end: out-of-bounds
CASE(constant_past_end) { weigh<<<1, 5>>>(zeros(5)); }

// Uninitialised memory

__global__ void accumulate(int* out) { out[threadIdx.x] += 1; }  // unwritten_sum: uninitialized-use
CASE(unwritten_sum) { accumulate<<<1, 32>>>(unwritten(32)); }

__global__ void test_flag(const int* flags, int* out) {
  if (flags[threadIdx.x]) out[threadIdx.x] = 1;  // unwritten_branch: uninitialized-use
}
CASE(unwritten_branch) {
  int* flags = unwritten(32);
  cudaMemset(flags, 0, 32);
  test_flag<<<1, 32>>>(flags, zeros(32));
}

__global__ void tally(int* total) { atomicAdd(total, 1); }  // unwritten_counter: uninitialized-use
CASE(unwritten_counter) { tally<<<1, 32>>>(unwritten(1)); }

__global__ void halve(const float* in, float* out) { *out = *in / 2; }  // unwritten_copy: uninitialized-use
CASE(unwritten_copy) {
  float* copy = zeros<float>(1);
  cudaMemcpy(copy, unwritten<float>(1), sizeof(float), cudaMemcpyDeviceToDevice);
  halve<<<1, 1>>>(copy, zeros<float>(1));
}

__global__ void half_filled(int* out) {
  __shared__ int slots[64];
  if (threadIdx.x < 16) slots[threadIdx.x] = 1;
  __syncthreads();
  for (int stride = 16; stride > 0; stride /= 2) {
    if (threadIdx.x < stride) slots[threadIdx.x] += slots[threadIdx.x + stride];  // unwritten_shared: uninitialized-use
    __syncthreads();
  }
  if (threadIdx.x == 0) *out = slots[0];
}
CASE(unwritten_shared) { half_filled<<<1, 32>>>(zeros(1)); }

// Races

__global__ void reverse(int* out) {
  __shared__ int slots[128];
  slots[threadIdx.x] = 0;
  __syncthreads();
  slots[threadIdx.x] = threadIdx.x + 1;
  out[threadIdx.x] = slots[127 - threadIdx.x];  // read_after_write: data-race
}
CASE(read_after_write) { reverse<<<1, 128>>>(zeros(128)); }

__global__ void refill(int* out) {
  __shared__ int slots[128];
  for (int round = 0; round < 2; ++round) {
    slots[threadIdx.x] = threadIdx.x + round;  // write_after_read: data-race
    __syncthreads();
    out[threadIdx.x] += slots[127 - threadIdx.x];
  }
}
CASE(write_after_read) { refill<<<1, 128>>>(zeros(128)); }

__global__ void last_wins(int* out) {
  __shared__ int winner;
  if (threadIdx.x % 64 == 0) winner = threadIdx.x;  // write_after_write: data-race
  __syncthreads();
  out[threadIdx.x] = winner;
}
CASE(write_after_write) { last_wins<<<1, 128>>>(zeros(128)); }

__global__ void warp_tail(int* out) {
  __shared__ volatile int slots[64];
  slots[threadIdx.x] = slots[threadIdx.x + 32] = threadIdx.x + 1;
  __syncwarp();
  for (int stride = 16; stride > 0; stride /= 2)
    slots[threadIdx.x] += slots[threadIdx.x + stride];  // implicit_lockstep: lockstep-race
  if (threadIdx.x == 0) *out = slots[0];
}
CASE(implicit_lockstep) { warp_tail<<<1, 32>>>(zeros(1)); }

__global__ void early_total(int* out) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  if (threadIdx.x >= 64) atomicAdd(&total, 1);  // atomic_and_read: data-race
  if (threadIdx.x == 0) *out = total;
}
CASE(atomic_and_read) { early_total<<<1, 128>>>(zeros(1)); }

__global__ void increment(int* total) { *total += 1; }  // between_blocks: data-race
CASE(between_blocks) { increment<<<4, 1>>>(zeros(1)); }

__global__ void hand_over(int* data, int* flag) {
  if (blockIdx.x == 0) {
    data[0] = 7;
    atomicExch(flag, 1);
  } else {
    while (atomicAdd(flag, 0) == 0) {}
    data[1] = data[0];  // flag_without_fence: data-race
  }
}
CASE(flag_without_fence) { hand_over<<<2, 1>>>(zeros(2), zeros(1)); }

// Barriers and warps

__global__ void two_barriers(int* out) {
  if (threadIdx.x % 2 == 0) {
    out[threadIdx.x] = 1;
    __syncthreads();  // different_barriers: divergent-barrier
  } else {
    __syncthreads();
    out[threadIdx.x] = 2;
  }
}
CASE(different_barriers) { two_barriers<<<1, 64>>>(zeros(64)); }

__global__ void skip_barrier(int* out) {
  if (threadIdx.x < 16) __syncthreads();  // skipped_barrier: divergent-barrier
  out[threadIdx.x] = 1;
}
CASE(skipped_barrier) { skip_barrier<<<1, 64>>>(zeros(64)); }

__global__ void half_mask(int* out) {
  __syncwarp(0xffff);  // outside_mask: lane-outside-mask
  out[threadIdx.x] = 1;
}
CASE(outside_mask) { half_mask<<<1, 32>>>(zeros(32)); }

__global__ void never_arrives(int* out) {
  if (threadIdx.x < 16) out[threadIdx.x] = __any_sync(0xffffffff, 1);  // named_but_absent: missing-lane
  __syncthreads();
}
CASE(named_but_absent) { never_arrives<<<1, 32>>>(zeros(32)); }

__global__ void two_masks(int* out) {
  unsigned mask = threadIdx.x == 0 ? 0x3 : 0xffffffff;
  out[threadIdx.x] = __ballot_sync(mask, 1);  // differing_masks: mask-mismatch
}
CASE(differing_masks) { two_masks<<<1, 32>>>(zeros(32)); }

__global__ void ragged_sum(int* out, int count) {
  if (threadIdx.x >= count) return;
  int sum = threadIdx.x;
  for (int step = 16; step > 0; step /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, step);  // exited_lane: absent-lane
  if (threadIdx.x == 0) *out = sum;
}
CASE(exited_lane) { ragged_sum<<<1, 32>>>(zeros(1), 20); }

__global__ void wide_value(double* out) {
  out[threadIdx.x] = __shfl_sync(0xffffffff, 1.5, 20);  // unlaunched_lane: absent-lane
}
CASE(unlaunched_lane) { wide_value<<<1, 16>>>(zeros<double>(16)); }

__global__ void low_bits(unsigned* out, int count) { *out = (1u << count) - 1; }  // wide_shift: shift-too-wide
CASE(wide_shift) { low_bits<<<1, 1>>>(zeros<unsigned>(1), 32); }

// The host, and bad ends

__global__ void nothing() {}
CASE(too_many_threads) { nothing<<<1, 2048>>>(); }  // too_many_threads: launch-refused

CASE(double_free) {
  int* memory = zeros(8);
  cudaFree(memory);
  cudaFree(memory);  // double_free: invalid-call
}

CASE(copy_past_end) {
  int host[16] = {};
  cudaMemcpy(zeros(8), host, sizeof host, cudaMemcpyHostToDevice);  // copy_past_end: invalid-call
}

__global__ void insist(int value) { assert(value > 0); }  // failed_assertion: kernel-trap
CASE(failed_assertion) { insist<<<1, 1>>>(0); }

CASE(host_crash) {
  nothing<<<1, 1>>>();  // host_crash: crash
  cudaDeviceSynchronize();
  abort();
}

// These two need an option.

CASE(leak) {
  int* memory;
  cudaMalloc(&memory, 40);
  nothing<<<1, 1>>>();
}

__global__ void spin(volatile int* flag) {
  while (!*flag) {}
}
CASE(hang) {
  spin<<<1, 1>>>(zeros(1));
  cudaDeviceSynchronize();
}

// Reads that no write can run beside are only tested against a window. These are just beyond that.
__global__ void gather(const int* in, int* out, int shift) {
  out[threadIdx.x] = in[threadIdx.x + shift] + 1;  // aliased_parameters: lockstep-race
}
CASE(aliased_parameters) {
  int* data = numbers(33);
  gather<<<1, 32>>>(data, zeros(32), 1);
  gather<<<1, 32>>>(data, data, 1);
}

__global__ void sum_bytes(const char* in, int* out, int step) {
  int sum = 0;
  for (int i = 0; i < 4; ++i) sum += *(const int*)(in + i * step);  // unwritten_tail: uninitialized-use
  *out = sum;
}
CASE(unwritten_tail) {
  char* in = zeros<char>(16);
  sum_bytes<<<1, 1>>>(in, zeros(1), 4);
  cudaMemcpy(in + 12, unwritten(1), 4, cudaMemcpyDeviceToDevice);
  sum_bytes<<<1, 1>>>(in, zeros(1), 4);
}

__global__ void sum_words(const char* in, int* out, int step) {
  for (int i = 0; i < 2; ++i) *out += *(const int*)(in + i * step);  // second_misaligned: misaligned-access
}
CASE(second_misaligned) { sum_words<<<1, 1>>>(zeros<char>(16), zeros(1), 2); }

__global__ void tiles(int* out, int rounds) {
  __shared__ int tile[64];
  int sum = 0;
  for (int round = 0; round < rounds; ++round) {
    tile[threadIdx.x] = round;  // race_around_a_loop: data-race
    __syncthreads();
    sum += tile[63 - threadIdx.x];
  }
  out[threadIdx.x] = sum;
}
CASE(race_around_a_loop) { tiles<<<1, 64>>>(zeros(64), 2); }

__global__ void either_space(int* out, bool is_shared) {
  __shared__ int tile[64];
  tile[threadIdx.x] = 0;
  __syncthreads();
  int seen = threadIdx.x == 0 ? tile[63] : 0;
  (is_shared ? tile : out)[threadIdx.x] = seen + 1;  // race_through_any_pointer: data-race
}
CASE(race_through_any_pointer) { either_space<<<1, 64>>>(zeros(64), true); }

__global__ void fewer_in_later_blocks(int* out) {
  __shared__ int tile[64];
  if (threadIdx.x < 64 - blockIdx.x) tile[threadIdx.x] = 1;
  __syncthreads();
  out[blockIdx.x * 64 + threadIdx.x] = tile[threadIdx.x] + 1;  // unwritten_in_second_block: uninitialized-use
}
CASE(unwritten_in_second_block) { fewer_in_later_blocks<<<2, 64>>>(zeros(128)); }
