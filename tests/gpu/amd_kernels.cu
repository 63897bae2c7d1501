// Small kernels that print the same on any device of one warp size: a hash of each one's results.
// Between them they use every primitive and service of a back end. Arguments choose among them.
#include <cooperative_groups.h>

#include <cstdio>
#include <cstring>
#include <vector>

namespace cg = cooperative_groups;
using Result = unsigned long long;

constexpr int kThreads = 128, kBlocks = 2;
constexpr cudaLaneMask_t kAll = ~cudaLaneMask_t(0);

struct Case {
  const char* name;
  void (*kernel)(Result*, unsigned*);
  dim3 block;
};
std::vector<Case> cases;

__device__ unsigned mix(unsigned x) {
  x = (x + 1) * 2654435761u;
  return x ^ x >> 15;
}

// The body returns the thread's result. `words` are the grid's, and start as zeros.
#define SHAPED_KERNEL(name, ...)                                                        \
  __device__ Result name##_body(int t, int lane, unsigned x, unsigned* words);          \
  __global__ void name(Result* out, unsigned* words) {                                  \
    const int t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;  \
    const int place = blockIdx.x * kThreads + t;                                        \
    out[place] = name##_body(t, t % warpSize, mix(place), words + 64 * blockIdx.x);     \
  }                                                                                     \
  const bool name##_is_listed = (cases.push_back({#name, name, dim3(__VA_ARGS__)}), 1); \
  __device__ Result name##_body(int t, int lane, unsigned x, unsigned* words)
#define KERNEL(name) SHAPED_KERNEL(name, kThreads)

// Primitives

SHAPED_KERNEL(position, 5, 7, 3) {
  return threadIdx.x | threadIdx.y << 4 | threadIdx.z << 8 | blockDim.x << 12 | blockDim.y << 16 |
         blockDim.z << 20 | blockIdx.x << 24 | gridDim.x << 26 | gridDim.z << 28 | Result(warpSize) << 32;
}
SHAPED_KERNEL(active_in_a_partial_warp, 10, 9) { return x & 1 ? __activemask() : 7; }
KERNEL(ballot) { return __ballot_sync(kAll, x & 4); }
KERNEL(votes) {
  return __any_sync(kAll, t == 70) | __all_sync(kAll, t != 3) << 1 | __uni_sync(kAll, t < 40) << 2;
}
KERNEL(shuffles) {
  return __shfl_sync(kAll, x, x >> 8) ^ __shfl_up_sync(kAll, x, 3) * 3 ^
         __shfl_down_sync(kAll, x, 2, 8) * 5 ^ __shfl_xor_sync(kAll, Result(x) << 20, 5);
}
KERNEL(scan) {
  for (int step = 1; step < warpSize; step *= 2) {
    const unsigned below = __shfl_up_sync(kAll, x, step);
    if (lane >= step) x += below;
  }
  return x;
}
KERNEL(match) {
  int same;
  return __match_any_sync(kAll, Result(x % 3) << 40) + __match_all_sync(kAll, t / 80, &same) + same;
}
KERNEL(reduce) {
  const cudaLaneMask_t peers = __match_any_sync(kAll, x % 5);
  return __reduce_add_sync(peers, x) ^ __reduce_min_sync(peers, int(x)) * 3 ^ __reduce_or_sync(peers, x) * 5;
}
KERNEL(sync_warp) {
  __shared__ unsigned cells[kThreads];
  cells[t] = x;
  __syncwarp();
  return cells[t ^ 5];
}
KERNEL(alternating_warps) {
  if (t / warpSize % 2)
    for (int round = 0; round < 16; ++round) x = mix(x) + __shfl_xor_sync(kAll, x, 1);
  else
    for (int round = 0; round < 16; ++round) x = mix(~x) ^ __shfl_up_sync(kAll, x, 1);
  return x;
}

// Memory

KERNEL(shared_tree) {
  __shared__ unsigned cells[kThreads];
  cells[t] = x;
  for (int half = kThreads / 2; half; half /= 2) {
    __syncthreads();
    if (t < half) cells[t] += cells[t + half];
  }
  __syncthreads();
  return cells[0];
}
KERNEL(dynamic_shared) {
  __shared__ unsigned fixed[kThreads + 1];
  extern __shared__ unsigned dynamic[];
  unsigned bytes;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  fixed[t] = x, dynamic[t] = ~x * 3;
  __syncthreads();
  return Result(bytes) << 32 | fixed[t ^ 77] + dynamic[t ^ 99];
}
KERNEL(private_array) {
  unsigned table[70];
  for (int i = 0; i < 70; ++i) table[i] = x + i * i;
  table[x % 70] = 1;
  return table[x / 7 % 70] + table[t % 70];
}

__constant__ unsigned primes[] = {2, 3, 5, 7, 11};
__device__ struct Wide {
  char tag;
  __int128 number;
  int rest;
} wide[2] = {{1, __int128(5) << 64 | 6, 7}, {2, 8, 9}};

KERNEL(variables) {
  const Wide& chosen = wide[x & 1];
  return primes[x % 5] + chosen.tag + Result(chosen.number >> 60) + chosen.rest +
         ((const char*)wide)[16 + x % 16];
}
KERNEL(generic_pointers) {
  __shared__ unsigned cells[kThreads];
  unsigned own[2] = {x, 3};
  cells[t] = 5;
  const unsigned* choices[] = {cells + t, own + t % 2, primes + 3, words};
  const unsigned* pointer = choices[x % 4];
  return Result(*pointer) << 4 | __isShared(pointer) | __isLocal(pointer) << 1 |
         __isConstant(pointer) << 2 | __isGlobal(pointer) << 3;
}

// Calls and the stack

__device__ unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) ^ 3 * fibonacci(n - 2); }
__device__ unsigned twice(unsigned x) { return 2 * x; }
__device__ unsigned squared(unsigned x) { return x * x; }
__device__ unsigned (*functions[])(unsigned) = {twice, squared, mix};

KERNEL(recursion) { return fibonacci(x % 6); }
KERNEL(stack_of_a_varying_size) {
  auto* cells = (unsigned*)alloca(4 + 4 * (x % 9));
  for (unsigned i = 0; i <= x % 9; ++i) cells[i] = x * i;
  return cells[x % 9 / 2];
}
KERNEL(function_pointers) { return functions[x % 3](x); }

// Barriers

KERNEL(barrier_votes) {
  return __syncthreads_count(x & 1) | __syncthreads_or(t == 99) << 8 | __syncthreads_and(t != 5) << 9;
}
KERNEL(barrier_after_exits) {
  __shared__ unsigned cells[kThreads];
  cells[t] = x;
  if (t % 3 == 0 || t >= 60) return 0;
  __syncthreads();
  return cells[t / 2 * 3 + 1] * (t % 2 == 0 && t < 40) + __syncthreads_count(1);
}
KERNEL(barrier_in_each_warps_branch) {
  __shared__ unsigned cells[kThreads];
  if (t / warpSize % 2) {
    cells[t] = x;
    __syncthreads();
    return cells[kThreads - 1 - t] + 1;
  }
  cells[t] = ~x;
  __syncthreads();
  return cells[t ^ warpSize] * 3;
}
KERNEL(named_barriers) {
  __shared__ unsigned slots[64];
  const int warp = t / warpSize, pair = 2 * warpSize;
  unsigned sum = 0, votes = 0;
#pragma unroll 1
  for (int round = 0; round < 3 && warp < 2; ++round) {
    if (warp == 1) {
      slots[lane] = x + round;
      asm volatile("bar.arrive 1, %0;" ::"r"(pair) : "memory");
    } else {
      asm volatile("bar.sync 1, %0;" ::"r"(pair) : "memory");
      sum = sum * 3 + slots[lane ^ 1];
    }
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; barrier.red.popc.u32 %0, 2, %1, p; }"
                 : "=r"(votes)
                 : "r"(pair), "r"(x >> round & 1)
                 : "memory");
    sum += votes;
  }
  return sum;
}
KERNEL(named_barrier_after_exits) {
  __shared__ unsigned cells[kThreads];
  if (t >= 2 * warpSize || lane % 3 == 0) return 0;
  cells[t] = x;
  asm volatile("barrier.sync 3, %0;" ::"r"(2 * warpSize) : "memory");
  return cells[t ^ warpSize];
}
KERNEL(tile_wider_than_a_warp) {
  __shared__ unsigned cells[kThreads];
  cells[t] = x;
  cg::tiled_partition<128>(cg::this_thread_block()).sync();
  return cells[t ^ 127];
}

// Atomics

KERNEL(global_atomics) {
  atomicAdd(words, x), atomicMax((int*)words + 1, x), atomicXor(words + 2, x), atomicInc(words + 3, 50);
  atomicAdd((Result*)words + 2, Result(x) << 8), atomicAdd((float*)words + 6, t);
  atomicAdd((double*)words + 4, x), atomicCAS(words + 10, 0, 9), atomicExch(words + 11, 4);
  __threadfence();
  __syncthreads();
  return atomicOr(words + t % 12, 0);
}
KERNEL(shared_atomics) {
  __shared__ unsigned bins[8];
  if (t < 8) bins[t] = t == 5 ? ~0u : 0;
  __syncthreads();
  atomicAdd(bins + x % 4, t), atomicAdd((float*)bins + 4, 0.5f), atomicMin(bins + 5, x);
  atomicAdd((Result*)bins + 3, x);
  __syncthreads();
  return bins[t % 8];
}

// What needs independent threads

KERNEL(branches_meet) {
  if (x & 1) return __shfl_xor_sync(kAll, x, 1) + __ballot_sync(kAll, x & 2);
  return __shfl_xor_sync(kAll, ~x, 1) * 3 ^ __ballot_sync(kAll, x & 8);
}
KERNEL(rounds_meet) {
  for (int step = 0, done = 0; done < 3; ++step)
    if (step % (lane % 3 + 1) == 0) x = x * 5 + step + __shfl_xor_sync(kAll, x, 1 << done++);
  return x;
}
SHAPED_KERNEL(spin_lock, 70) {
  while (atomicCAS(words, 0, 1)) {}
  __threadfence();
  ((volatile unsigned*)words)[1] += x;
  __threadfence();
  atomicExch(words, 0);
  __syncthreads();
  return ((volatile unsigned*)words)[1];
}
KERNEL(wait_for_the_next_warp) {
  __shared__ volatile unsigned turn, value;
  if (t == 0) turn = kThreads / warpSize - 1, value = 1;
  __syncthreads();
  while (turn != t / warpSize) {}
  const unsigned seen = value;
  __syncwarp();
  if (lane == 0) value = seen * 3 + x, turn = turn - 1;
  return seen;
}

// Inline PTX

KERNEL(ptx_warp) {
  unsigned id, down;
  cudaLaneMask_t below, ballot;
  asm("mov.u32 %0, %%laneid;" : "=r"(id));
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(below));
  asm volatile("shfl.sync.down.b32 %0, %1, 2, %2, %3;" : "=r"(down) : "r"(x), "r"(warpSize - 1), "r"(kAll));
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }"
               : "=r"(ballot)
               : "r"(x & 1), "r"(kAll));
  return (ballot & below) + id + down;
}
KERNEL(ptx_arithmetic) {
  unsigned low, high, bytes, field;
  asm("add.cc.u32 %0, %2, %3; addc.u32 %1, 7, 0;" : "=r"(low), "=r"(high) : "r"(x), "r"(x * 77));
  asm("prmt.b32 %0, %1, %2, 0x5140;" : "=r"(bytes) : "r"(x), "r"(t));
  asm("bfe.u32 %0, %1, %2, 9;" : "=r"(field) : "r"(x), "r"(t % 20));
  return Result(high + field) << 32 | low ^ bytes;
}
KERNEL(ptx_shared_address) {
  __shared__ unsigned cells[kThreads];
  const unsigned base = __cvta_generic_to_shared(cells);
  asm volatile("st.shared.u32 [%0], %1;" ::"r"(base + 4 * t), "r"(x) : "memory");
  __syncthreads();
  asm volatile("ld.shared.u32 %0, [%1];" : "=r"(x) : "r"(base + 4 * (t ^ 70)) : "memory");
  return x + cells[t];
}

// Arithmetic. Libraries differ in the last bits, so their results are rounded.

KERNEL(exact_arithmetic) {
  const float a = x % 1000 + 1, b = t + 3;
  return __float_as_uint(a * b + 0.1f) + (x << t) + x / (t + 1) + int(a * 1e7f) + __popc(x) + __clz(x >> 9);
}
KERNEL(library_math) {
  const float a = (t % 16 + 1) * 0.37f;
  return Result(256 * (expf(a) + sinf(a) + logf(a) + atanf(a) + erff(a) + powf(a, 1.5f) + __expf(-a)));
}
KERNEL(library_math_in_double) {
  const double a = (t % 16 + 1) * 0.37;
  return Result(1e6 * (exp(a) + cos(a) + jn(3, a) + 9));
}

// Services

KERNEL(heap) {
  auto* cells = (unsigned*)malloc(4 * (t + 1));
  cells[0] = 1, cells[t] = x;
  __syncthreads();
  x = cells[0] + cells[t] + (malloc(1 << 30) == nullptr);
  free(cells);
  return x;
}
SHAPED_KERNEL(print, 3) {
  char own[] = {'a', char('b' + t), 'c'};
  if (blockIdx.x == 0) printf("%d %.2s %5.1f %llx%% %*c\n", t, own, t * 0.5, Result(x) << 8, 2, 'z');
  return 0;
}
KERNEL(clocks_and_processors) {
  unsigned processor, count;
  asm("mov.u32 %0, %%smid; mov.u32 %1, %%nsmid;" : "=r"(processor), "=r"(count));
  const long long start = clock64();
  __nanosleep(10);
  return (processor < count) + 2 * (clock64() >= start);
}

int main(int count, char** arguments) {
  Result *out, results[kBlocks * kThreads];
  unsigned* words;
  cudaMalloc(&out, sizeof results);
  cudaMalloc(&words, kBlocks * 256);
  for (auto [name, kernel, block] : cases) {
    bool is_wanted = count == 1;
    for (int n = 1; n < count; ++n) is_wanted |= !strcmp(arguments[n], name);
    if (!is_wanted) continue;
    cudaMemset(out, 0, sizeof results);
    cudaMemset(words, 0, kBlocks * 256);
    kernel<<<kBlocks, block, 4 * kThreads>>>(out, words);
    const cudaError_t error = cudaMemcpy(results, out, sizeof results, cudaMemcpyDeviceToHost);
    Result hash = 0;
    for (Result result : results) hash = (hash ^ hash >> 29 ^ result) * 0x100000001b3;
    printf("%s %016llx %s\n", name, hash, cudaGetErrorName(error));
  }
}
