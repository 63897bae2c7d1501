// Flags:
// A barrier does not wait for threads that have exited.
#include <cooperative_groups.h>

#include <cstdio>
namespace cg = cooperative_groups;

__managed__ int met, failures;

// Each round, the survivors of a tile check what all of them wrote. Some leave at once, and
// others only after `late` rounds.
template <int size> __global__ void tiles(int staying, int late) {
  __shared__ int cells[512];
  auto tile = cg::tiled_partition<size>(cg::this_thread_block());
  const int rank = tile.thread_rank(), first = threadIdx.x - rank;
  for (int round = 0; round < 20; round++) {
    if (round == late && rank >= staying) return;
    cells[threadIdx.x] = round;
    tile.sync();
    if (cells[first + (rank + 17) % staying] != round) atomicAdd(&failures, 1);
    tile.sync();
  }
  atomicAdd(&met, 1);
}

__global__ void bounds_check(int n) {
  auto tile = cg::tiled_partition<32>(cg::this_thread_block());
  if (threadIdx.x >= n) return;
  tile.sync();
  atomicAdd(&met, 1);
}

// The barrier counts 128 threads. As in the hardware, a warp of 32 counts whole if one lane comes.
__global__ void named(int staying, int late) {
  for (int round = 0; round < 20; round++) {
    if (round == late && threadIdx.x >= staying) asm volatile("exit;");
    int votes;
    asm volatile("{ .reg .pred p; setp.lt.s32 p, %1, 7; barrier.red.popc.u32 %0, 3, 128, p; }"
                 : "=r"(votes) : "r"(threadIdx.x) : "memory");
    if (votes != 7) atomicAdd(&failures, 1);
  }
  atomicAdd(&met, 1);
}

// A producer that has arrived and gone does not stand in for a consumer that is late.
__global__ void producer_leaves() {
  __shared__ volatile int ready;
  if (threadIdx.x == 0) ready = 0;
  __syncthreads();
  if (threadIdx.x < 32) {
    asm volatile("barrier.arrive 1, 96;" ::: "memory");
    return;
  }
  if (threadIdx.x >= 64)
    for (int i = 1; i <= 500; i++) ready = i;
  asm volatile("barrier.sync 1, 96;" ::: "memory");
  atomicAdd(ready == 500 ? &met : &failures, 1);
}

#define RUN(...)                                                                 \
  met = failures = 0;                                                            \
  __VA_ARGS__;                                                                   \
  cudaDeviceSynchronize();                                                       \
  printf("%s: %d met, %d failures\n", #__VA_ARGS__, met, failures), fflush(stdout)

int main() {
  RUN(bounds_check<<<1, 128>>>(100));
  RUN(tiles<64><<<2, 128>>>(40, 0));
  RUN(tiles<128><<<2, 256>>>(97, 5));
  RUN(tiles<32><<<2, 96>>>(3, 7));
  RUN(named<<<2, 128>>>(100, 0));
  RUN(named<<<2, 128>>>(97, 9));
  RUN(producer_leaves<<<2, 96>>>());
#ifdef __ANYWARP_WARP_SIZE__  // NVIDIA's own tiles wait for a warp that has exited whole
  RUN(tiles<64><<<2, 128>>>(20, 0));
  RUN(tiles<256><<<2, 512>>>(70, 11));
#endif
}
