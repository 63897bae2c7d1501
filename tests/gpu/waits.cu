// Ways of waiting that a GPU back end has to build for itself, right at any warp size.
#include <cooperative_groups.h>

#include <cstdio>

namespace cg = cooperative_groups;

constexpr cudaLaneMask_t kAll = ~cudaLaneMask_t(0);

__managed__ int failures;
int zeros[8];

__device__ void expect(bool holds, int line) {
  if (!holds && atomicAdd(&failures, 1) == 0) printf("line %d, thread %d\n", line, threadIdx.x);
}
#define EXPECT(condition) expect(condition, __LINE__)

// Warp 1 feeds warp 2. Under emulation they are halves of different hardware warps.
__global__ void named_barriers() {
  __shared__ int slot[64];
  const int warp = threadIdx.x / warpSize, lane = threadIdx.x % warpSize, pair = 2 * warpSize;
  for (int round = 0; round < 1500 && (warp == 1 || warp == 2); ++round) {
    if (warp == 1) {
      slot[lane] = round * 64 + lane;
      asm volatile("bar.arrive 1, %0;" ::"r"(pair) : "memory");
    } else {
      asm volatile("bar.sync 1, %0;" ::"r"(pair) : "memory");
      EXPECT(slot[lane ^ 1] == round * 64 + (lane ^ 1));
    }
    int votes;
    asm volatile("{ .reg .pred p; setp.lt.s32 p, %2, %3; barrier.red.popc.u32 %0, 2, %1, p; }"
                 : "=r"(votes)
                 : "r"(pair), "r"(lane), "r"(round % 8)
                 : "memory");
    EXPECT(votes == 2 * (round % 8));
  }
}

template <int size> __device__ void rotate_in_tile(int* cells) {
  auto tile = cg::tiled_partition<size>(cg::this_thread_block());
  const int rank = tile.thread_rank(), first = threadIdx.x - rank;
  int value = rank, rounds = 3 + tile.meta_group_rank();
  for (int round = 0; round < rounds; ++round) {
    cells[threadIdx.x] = value;
    tile.sync();
    value = cells[first + (rank + 1) % size];
    tile.sync();
  }
  EXPECT(value == (rank + rounds) % size);
}

__global__ void wide_tiles() {
  __shared__ int cells[2][512];
  rotate_in_tile<128>(cells[0]);
  rotate_in_tile<256>(cells[1]);
}

__global__ void wait_for_the_next_warp() {
  __shared__ volatile int turn;
  if (threadIdx.x == 0) turn = blockDim.x / warpSize - 1;
  __syncthreads();
  const int warp = threadIdx.x / warpSize;
  while (turn != warp) {}
  __syncwarp(kAll);
  if (threadIdx.x % warpSize == 0) turn = warp - 1;
}

__global__ void uneven_collectives() {
  const int lane = threadIdx.x % warpSize;
  const cudaLaneMask_t thirds = __match_any_sync(kAll, (lane % 3ll) << 40);
  int sum = 0;
  for (int other = lane % 3; other < warpSize; other += 3) sum += other;
  EXPECT(__reduce_add_sync(thirds, lane) == sum);
  EXPECT(__reduce_min_sync(thirds, lane - 1) == lane % 3 - 1);
  EXPECT(__reduce_max_sync(kAll, unsigned(lane - 1)) == ~0u);
}

__device__ int in_step(int* counter, int depth) {
  if (depth == 0) return 0;
  atomicAdd(counter + depth, 1);
  cg::this_grid().sync();
  return in_step(counter, depth - 1) * 2 + (((volatile int*)counter)[depth] == cg::this_grid().size());
}

__global__ void grid_sync_in_a_callee(int* counter, int depth) {
  EXPECT(in_step(counter, depth) == (1 << depth) - 1);
}

int main() {
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  int *counter, depth = 5;
  cudaMalloc(&counter, sizeof zeros);
  named_barriers<<<2, 4 * device.warpSize>>>();
  wide_tiles<<<3, 512>>>();
  wait_for_the_next_warp<<<2, 256>>>();
  uneven_collectives<<<2, 128>>>();
  for (int launch = 0; launch < 2; ++launch) {
    cudaMemcpy(counter, zeros, sizeof zeros, cudaMemcpyHostToDevice);
    void* arguments[] = {&counter, &depth};
    cudaLaunchCooperativeKernel((void*)grid_sync_in_a_callee, device.multiProcessorCount, 64, arguments);
  }
  cudaDeviceSynchronize();
  printf("%d lanes, %d failures, %s\n", device.warpSize, failures, cudaGetErrorName(cudaGetLastError()));
}
