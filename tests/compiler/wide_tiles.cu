// Tiles of several warps.
#include <cooperative_groups.h>

#include <cstdio>

namespace cg = cooperative_groups;

constexpr int kThreads = 256;

// Gives each thread the value of the next in its tile.
template <class Tile> __device__ int pass_on(const Tile& tile, int value) {
  const int size = tile.size();
  __shared__ int cells[kThreads];
  int* const own = cells + tile.meta_group_rank() * size;
  own[tile.thread_rank()] = value;
  tile.sync();
  value = own[(tile.thread_rank() + 1) % size];
  tile.sync();
  return value;
}

__global__ void two_sizes(int* out, int rounds) {
  const auto narrow = cg::tiled_partition<64>(cg::this_thread_block());
  const auto wide = cg::tiled_partition<128>(cg::this_thread_block());
  int value = threadIdx.x;
  for (int round = 0; round < rounds; ++round) value = pass_on(narrow, value);
  out[threadIdx.x] = pass_on(wide, value);
}

__global__ void tiles_leave_in_turn(int* out, int rounds) {
  const auto narrow = cg::tiled_partition<64>(cg::this_thread_block());
  int value = threadIdx.x;
  for (int round = 0; round < rounds + threadIdx.x / 64; ++round) value = pass_on(narrow, value);
  out[threadIdx.x] = value;
}

__global__ void one_tile_works(int* out, int) {
  const auto narrow = cg::tiled_partition<64>(cg::this_thread_block());
  out[threadIdx.x] = threadIdx.x / 64 == 1 ? pass_on(narrow, threadIdx.x) : -1;
}

__global__ void one_tile_works_for_the_block(int* out, int) {
  const auto narrow = cg::tiled_partition<64>(cg::this_thread_block());
  __shared__ int results[64];
  if (threadIdx.x >= 192) results[threadIdx.x - 192] = pass_on(narrow, threadIdx.x);
  __syncthreads();
  out[threadIdx.x] = results[threadIdx.x % 64];
}

__global__ void tiles_end_their_loops_apart(int* out, int rounds) {
  const auto narrow = cg::tiled_partition<64>(cg::this_thread_block());
  const auto wide = cg::tiled_partition<128>(cg::this_thread_block());
  int value = threadIdx.x;
  for (int round = 0; round < rounds + threadIdx.x / 64; ++round) value = pass_on(narrow, value);
  out[threadIdx.x] = pass_on(wide, value);
}

int later(int thread, int by, int size) { return thread / size * size + (thread + by) % size; }

template <class Expected> void check(void (*kernel)(int*, int), Expected expected) {
  int *out, wrong = 0;
  cudaMallocManaged(&out, kThreads * sizeof *out);
  kernel<<<1, kThreads>>>(out, 3);
  cudaDeviceSynchronize();
  for (int thread = 0; thread < kThreads; ++thread) wrong += out[thread] != expected(thread);
  printf("%d wrong\n", wrong);
}

int main() {
  const auto uneven = [](int t) { return later(t, 3 + t / 64, 64); };
  check(two_sizes, [](int t) { return later(later(t, 1, 128), 3, 64); });
  check(tiles_leave_in_turn, uneven);
  check(one_tile_works, [](int t) { return t / 64 == 1 ? later(t, 1, 64) : -1; });
  check(one_tile_works_for_the_block, [](int t) { return later(192 + t % 64, 1, 64); });
  check(tiles_end_their_loops_apart, [=](int t) { return uneven(later(t, 1, 128)); });
}
