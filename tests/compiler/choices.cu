// Kernels whose names say which executor they need. A comment marks the line that is the reason.
// Each is launched, and must end with what any fair schedule gives.
#include <unistd.h>

#include <cooperative_groups.h>
#include <cstdio>
#include <cstring>

constexpr unsigned kAll = ~0u;

__global__ void simd_float_maximum(int* cell, float value) {
  int seen = *cell, expected;
  do {
    expected = seen;
    seen = atomicCAS(cell, expected, __float_as_int(fmaxf(value, __int_as_float(expected))));
  } while (seen != expected);
}

__global__ void simd_append_in_a_loop(int* queue, int* length, const int* items, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    if (atomicAdd(&queue[items[i]], 1) == 0) queue[atomicAdd(length, 1)] = i;
}

__global__ void simd_first_warp_reduces(int* out) {
  int v = out[threadIdx.x];
  if (threadIdx.x < 32) v += __shfl_down_sync(kAll, v, 1);
  out[threadIdx.x] = __shfl_down_sync(kAll, v, 2);
}

__global__ void simd_ballot_names_the_lanes(int* out, int n) {
  for (int base = 0; base < n; base += 32) {
    bool wanted = out[base + threadIdx.x] > 0;
    unsigned mask = __ballot_sync(kAll, wanted);
    if (wanted) out[base + threadIdx.x] = __shfl_sync(mask, base, __ffs(mask) - 1);
  }
}

__global__ void simd_warp_per_row(int* out, int rows, int passes) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize;
  for (int pass = 0; pass < passes; pass++)
    if (row < rows) out[row] = __reduce_add_sync(kAll, out[threadIdx.x + pass]);
}

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__global__ void simd_recursion(int* out) { out[threadIdx.x] = fibonacci(threadIdx.x % 9); }

__global__ void simd_work_queue(int* head, int* out, int n) {
  for (int item; (item = atomicAdd(head, 1)) < n;) out[item] = item;
}

__global__ void simd_hash_insert(int* keys, int* values, unsigned size) {
  for (unsigned slot = threadIdx.x * 7 % size;; slot = (slot + 1) % size)
    if (atomicCAS(&keys[slot], 0, threadIdx.x + 1) == 0) {
      values[slot] = 1;
      return;
    }
}

struct Entry { int key, value; };

__global__ void simd_hash_insert_of_records(Entry* table, int key) {
  unsigned slot = threadIdx.x;
  while (true) {
    int found = atomicCAS(&table[slot].key, 0, key);
    if (found == 0 || found == key) {
      atomicExch(&table[slot].value, 1);
      return;
    }
    slot = (slot + 1) & 1023;
  }
}

__global__ void simd_hash_insert_with_a_neighbour(Entry* table, int other) {
  unsigned slot = threadIdx.x;
  while (atomicCAS(&table[slot].key, 0, 1) != 0) slot = (slot + 1) & 1023;
  table[other].value = slot;
}

__global__ void simd_semaphore(int* users, int* count) {
  while (atomicAdd(users, 1) >= 4) atomicSub(users, 1);
  atomicAdd(count, 1);
  atomicSub(users, 1);
}

__global__ void simd_pool_of_locks(int* locks, int* count) {
  unsigned slot = 0;
  while (atomicCAS(&locks[slot], 0, 1) != 0) slot = (slot + 1) % 4;
  atomicAdd(count, 1);
  atomicExch(&locks[slot], 0);
}

__global__ void simd_hash_insert_that_waits_at_a_busy_cell(Entry* table) {
  unsigned slot = threadIdx.x;
  while (true) {
    int found = atomicCAS(&table[slot].key, 0, 1);
    if (found == 0) return (void)atomicExch(&table[slot].key, 2);
    if (found != 1) slot = (slot + 1) & 1023;
  }
}

__global__ void simd_locks_in_records(Entry* table) {
  unsigned slot = 0;
  while (atomicCAS(&table[slot].value, 0, 1) != 0) slot = (slot + 1) % 4;
  atomicAdd(&table[4].key, 1);
  atomicExch(reinterpret_cast<unsigned long long*>(table) + slot, 0);
}

__global__ void simd_spin_lock(int* lock, int* count) {
  while (atomicCAS(lock, 0, 1) != 0) {}
  ++*(volatile int*)count;
  __threadfence();
  atomicExch(lock, 0);
}

__global__ void simd_lock_inside_a_branch(int* lock, int* count) {
  for (bool done = false; !done;) {
    if (atomicExch(lock, 1) == 0) {
      atomicAdd(count, 1);
      done = true;
      atomicExch(lock, 0);
    }
  }
}

__global__ void simd_flag(volatile int* flag) {
  if (threadIdx.x == 0) *flag = 1;
  while (*flag == 0) {}
}

__global__ void simd_rounds_meet(int* out) {
  for (int i = 0; i < out[threadIdx.x] + 3; i++)
    if ((i + threadIdx.x) % 3) out[32 + i] = __ballot_sync(kAll, 1);
}

__device__ int halve(int n) { return n ? halve(n / 2) ^ halve(n / 3) + __any_sync(kAll, n) : 0; }
__global__ void threads_recursive_vote(int* out) {
  out[1] = halve(*out + 3);  // threads_recursive_vote
}

__device__ int* pool;

__global__ void simd_pool_with_a_fence(int* count) {
  int slot = threadIdx.x % 4;
  while (atomicCAS(&pool[slot], 0, 1) != 0) slot = (slot + 1) % 4;
  atomicAdd(count, 1);
  __threadfence();
  atomicExch(&pool[slot], 0);
}

__global__ void simd_semaphore_that_tests_last(int* users, int* count) {
  int before = atomicAdd(users, 1);
  while (before >= 2) {
    atomicSub(users, 1);
    before = atomicAdd(users, 1);
  }
  atomicAdd(count, 1);
  __threadfence();
  atomicSub(users, 1);
}

__global__ void simd_waits_for_the_heap(int* count) {
  void* memory;
  do memory = malloc(1 << 20);
  while (!memory);
  atomicAdd(count, 1);
  free(memory);
}

__device__ int take_any(int* locks, int first, int tries) {
  if (atomicCAS(locks + first, 0, 1) == 0) return first;
  const int taken = take_any(locks, (first + 1) % 4, tries + 1);
  locks[8 + threadIdx.x] = tries;  // so that this is no tail call
  return taken;
}

__global__ void threads_retries_by_recursion(int* locks, int* count) {
  const int taken = take_any(locks, threadIdx.x % 4, 0);  // threads_retries_by_recursion
  atomicAdd(count, 1);
  atomicExch(locks + taken, 0);
}

__global__ void simd_two_forks(int* forks, int* count) {
  int *left = forks + threadIdx.x % 5, *right = forks + (threadIdx.x + 1) % 5;
  while (true) {
    if (atomicExch(left, 1) == 0 && [&] {
          if (atomicExch(right, 1) == 0) return true;
          return atomicExch(left, 0) < 0;
        }())
      break;
  }
  atomicAdd(count, 1);
  __threadfence();
  atomicExch(left, 0);
  atomicExch(right, 0);
}

__global__ void simd_lock_that_counts_attempts(int* lock, int* count) {
  while (atomicAdd(lock, 1) != 0) {}
  atomicAdd(count, 1);
  atomicExch(lock, 0);
}

__global__ void simd_poll_through_shared_memory(int* arrived, int* count) {
  __shared__ int seen;
  if (threadIdx.x == 0) atomicAdd(arrived, 1);
  for (int all = 0; all < gridDim.x;) {
    if (threadIdx.x == 0) seen = atomicAdd(arrived, 0);
    __syncthreads();
    all = seen;
    __syncthreads();
  }
  atomicAdd(count, 1);
}

__global__ void simd_poll_through_local_memory(int* arrived, int* count, int one) {
  int seen[4] = {};
  atomicAdd(arrived, 1);
  while (seen[1] < gridDim.x * blockDim.x) seen[one] = atomicAdd(arrived, 0);
  atomicAdd(count, 1);
}

__global__ void simd_poll_behind_another_test(volatile int* flag, int* count, int never) {
  if (threadIdx.x == blockDim.x - 1) *flag = 1;
  for (int tries = 0;; ++tries)
    if ((tries == never || *flag) && tries % 2) break;
  atomicAdd(count, 1);
}

__global__ void simd_poll_with_a_shared_limit(volatile int* flag, int* count) {
  if (threadIdx.x == blockDim.x - 1) *flag = 1;
  while (!*flag)
    if (atomicAdd(count + 1, 1) > 100000000) return;
  atomicAdd(count, 1);
}

__global__ void simd_tile_waits_for_a_tile(int* flags, int* count, int one) {
  auto tile = cooperative_groups::tiled_partition<64>(cooperative_groups::this_thread_block());
  int seen[2] = {0, int(threadIdx.x / 64)};
  while (!seen[1]) seen[one] = atomicAdd(flags, 0);
  tile.sync();
  atomicAdd(flags, 1);
  atomicAdd(count, 1);
}

__global__ void simd_poll_that_lacks_volatile(int* flag, int* count, int* tries) {
  if (threadIdx.x == blockDim.x - 1) *flag = 1;
  while (*flag == 0) atomicAdd(tries, 1);
  atomicAdd(count, 1);
}

__global__ void simd_rows_with_wide_bounds(const long* start, int* out) {
  int length = 0;
  for (long k = start[threadIdx.x]; k < start[threadIdx.x + 1]; ++k) length += out[1 + k] = 1;
  *out = __reduce_add_sync(kAll, length);
}

__global__ void simd_rows_that_atomics_may_alias(const int* start, int* out) {
  int sum = 0;
  for (int k = start[threadIdx.x]; k < start[threadIdx.x + 1]; ++k) sum += atomicAdd(out + 1, 1);
  *out = __reduce_add_sync(kAll, sum);
}

__global__ void simd_warp_shares_long_rows(int* levels, int* size) {
  int left = threadIdx.x % 8 ? 0 : 40;
  while (unsigned owners = __ballot_sync(kAll, left > 0)) {
    int owner = __ffs(owners) - 1, length = __shfl_sync(kAll, left, owner);
    for (int edge = threadIdx.x; edge < length; edge += 32)
      if (atomicCAS(levels + owner + edge, 0, 1) == 0) size[1 + atomicAdd(size, 1)] = edge;
    if (threadIdx.x == owner) left = 0;
  }
}

__global__ void simd_warp_draws_work(int* head, int* count) {
  while (__shfl_sync(kAll, threadIdx.x % 32 ? 0 : atomicAdd(head, 1), 0) < 1000) atomicAdd(count, 1);
}

// Each thread needs the next one's result, and hands on its own from inside the loop.
__global__ void simd_triangular_solve(volatile int* done, volatile int* results, int n, int one) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, needed = i + 1 < n ? one : 0;
  for (int k = 0, sum = 1; k <= needed;) {
    for (; k < needed && done[i + 1 + k]; ++k) sum += results[i + 1 + k];
    if (k == needed) {
      results[i] = sum;
      __threadfence();
      done[i] = ++k;
    }
  }
}

constexpr int kCells = 4096, kBlocks = 8, kThreads = 96, kTotal = kBlocks * kThreads;
int *a, *b;

int sum(const int* cells, int step = 1) {
  int total = 0;
  for (int i = 0; i < kCells; i += step) total += cells[i];
  return total;
}

#define CHECK(kernel, blocks, threads, arguments, outcome)              \
  kernel<<<blocks, threads>>> arguments;                                \
  printf("%s: ", #kernel), fflush(stdout);                              \
  puts(cudaDeviceSynchronize() == cudaSuccess && (outcome) ? "right" : "wrong"); \
  memset(a, 0, 2 * kCells * sizeof *a)
#define CHECK_COUNT(kernel, ...) CHECK(kernel, kBlocks, kThreads, (__VA_ARGS__), *b == kTotal)

int main() {
  alarm(200);
  cudaMallocManaged(&a, 2 * kCells * sizeof *a);
  memset(a, 0, 2 * kCells * sizeof *a);
  b = a + kCells;
  cudaMemcpyToSymbol(pool, &a, sizeof a);
  auto* table = reinterpret_cast<Entry*>(a);

  CHECK(simd_float_maximum, kBlocks, kThreads, (a, 2), *a == 0x40000000);
  for (int i = 0; i < 500; ++i) a[i] = 600 + i % 9;
  CHECK(simd_append_in_a_loop, 1, kThreads, (b + 1, b, a, 500), *b == 9);
  a[3] = 5;
  CHECK(simd_first_warp_reduces, 1, 64, (a), a[0] == 5 && a[1] == 5);
  a[33] = a[40] = 1;
  CHECK(simd_ballot_names_the_lanes, 1, 32, (a, 64), sum(a) == 64);
  a[40] = 3;
  CHECK(simd_warp_per_row, 1, 64, (a, 2, 1), a[1] == 3);
  CHECK(simd_recursion, 1, 9, (a), sum(a) == 54);
  CHECK(simd_work_queue, kBlocks, kThreads, (a, b, 1000), sum(b) == 499500);
  CHECK(simd_hash_insert, kBlocks, kThreads, (a, b, kTotal), sum(b) == kTotal);
  CHECK(simd_hash_insert_of_records, 1, kThreads, (table, 3), sum(a) == 4 * kThreads);
  CHECK(simd_hash_insert_with_a_neighbour, kBlocks, kThreads, (table, 0), sum(a, 2) == kTotal);
  CHECK(simd_hash_insert_that_waits_at_a_busy_cell, kBlocks, kThreads, (table),
        sum(a) == 2 * kTotal);
  CHECK(simd_locks_in_records, kBlocks, kThreads, (table), table[4].key == kTotal);
  CHECK(simd_flag, kBlocks, kThreads, (a), *a == 1);
  CHECK(simd_rounds_meet, 1, 32, (a), a[34] != 0);
  CHECK(threads_recursive_vote, 1, 32, (a), a[1] == 3);
  for (int row = 0; row <= 32; ++row) a[row] = row * row;
  CHECK(simd_rows_that_atomics_may_alias, 1, 32, (a, b), *b == 1024 * 1023 / 2);
  CHECK(simd_warp_shares_long_rows, 1, 32, (a, b), *b == 64);
  CHECK(simd_tile_waits_for_a_tile, 1, 128, (a, b, 1), *b == 128);
  for (int row = 0; row <= 32; ++row) a[2 * row] = row * row;
  CHECK(simd_rows_with_wide_bounds, 1, 32, (reinterpret_cast<long*>(a), b), *b == 1024);
  CHECK(simd_triangular_solve, 2, 128, (a, b, 256, 1), *b == 256);
  CHECK_COUNT(simd_poll_that_lacks_volatile, a, b, b + 1);
  CHECK(simd_warp_draws_work, kBlocks, kThreads, (a, b), *b == 32000);
  CHECK_COUNT(simd_semaphore, a, b);
  CHECK_COUNT(simd_pool_of_locks, a, b);
  CHECK_COUNT(simd_spin_lock, a, b);
  CHECK_COUNT(simd_lock_inside_a_branch, a, b);
  CHECK_COUNT(simd_pool_with_a_fence, b);
  CHECK_COUNT(simd_semaphore_that_tests_last, a, b);
  CHECK_COUNT(simd_two_forks, a, b);
  CHECK(simd_waits_for_the_heap, 1, 32, (b), *b == 32);
  CHECK(threads_retries_by_recursion, 1, 32, (a, b), *b == 32);
  CHECK_COUNT(simd_lock_that_counts_attempts, a, b);
  CHECK_COUNT(simd_poll_through_shared_memory, a, b);
  CHECK_COUNT(simd_poll_through_local_memory, a, b, 1);
  CHECK_COUNT(simd_poll_behind_another_test, a, b, -1);
  CHECK_COUNT(simd_poll_with_a_shared_limit, a, b);
}
