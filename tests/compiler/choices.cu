// Kernels whose names say which executor they need. A comment marks the line that is the reason.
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

__global__ void threads_semaphore(int* users, int* count) {
  while (atomicAdd(users, 1) >= 4) atomicSub(users, 1);  // threads_semaphore
  atomicAdd(count, 1);
  atomicSub(users, 1);
}

__global__ void threads_pool_of_locks(int* locks, int* count) {
  unsigned slot = 0;
  while (atomicCAS(&locks[slot], 0, 1) != 0) slot = (slot + 1) % 4;  // threads_pool_of_locks
  count[slot]++;
  atomicExch(&locks[slot], 0);
}

__global__ void threads_hash_insert_that_waits_at_a_busy_cell(Entry* table) {
  unsigned slot = threadIdx.x;
  while (true) {
    int found = atomicCAS(&table[slot].key, 0, 1);  // threads_hash_insert_that_waits_at_a_busy_cell
    if (found == 0) return;
    if (found != 1) slot = (slot + 1) & 1023;
  }
}

__global__ void threads_locks_in_records(Entry* table, int other) {
  unsigned slot = 0;
  while (atomicCAS(&table[slot].value, 0, 1) != 0) slot = (slot + 1) % 4;  // threads_locks_in_records
  reinterpret_cast<long long*>(table)[other] = 0;
}

__global__ void threads_spin_lock(int* lock, int* count) {
  while (atomicCAS(lock, 0, 1) != 0) {}  // threads_spin_lock
  ++*count;
  atomicExch(lock, 0);
}

__global__ void threads_lock_inside_a_branch(int* lock, int* count) {
  for (bool done = false; !done;) {
    if (atomicExch(lock, 1) == 0) {  // threads_lock_inside_a_branch
      ++*count;
      done = true;
      atomicExch(lock, 0);
    }
  }
}

__global__ void threads_flag(volatile int* flag) {
  if (threadIdx.x == 0) *flag = 1;
  while (*flag == 0) {}  // threads_flag
}

__global__ void threads_rounds_meet(int* out) {
  for (int i = 0; i < out[threadIdx.x]; i++)
    if ((i + threadIdx.x) % 3) out[i] = __ballot_sync(kAll, i);  // threads_rounds_meet
}

__device__ int halve(int n) { return n ? halve(n / 2) ^ halve(n / 3) + __any_sync(kAll, n) : 0; }
__global__ void threads_recursive_vote(int* out) { *out = halve(*out); }  // threads_recursive_vote

int main() {}
