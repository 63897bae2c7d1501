// A warp rewrites a node under a lock that is one of the node's words, and its first lane unlocks
// it with no __syncwarp(), as concurrent trees and hash tables do.
#include <cstdio>
#include <initializer_list>

enum Release { kFence, kBlockFence, kReleasingStore };

template <Release how> __global__ void count(int* node) {
  const int lane = threadIdx.x % 32;
  for (int tries = 0, busy = 1; __shfl_sync(~0u, busy, 0); ++tries) {
    if (tries == 10000) return;
    if (lane == 0) busy = atomicExch(node + 31, 1);
  }
  __threadfence();
  node[lane] = lane == 31 ? 1 : node[lane] + lane;
  if (how == kReleasingStore) {
    if (lane == 0) __nv_atomic_store_n(node + 31, 0, __NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_DEVICE);
  } else {
    how == kFence ? __threadfence() : __threadfence_block();
    if (lane == 0) atomicExch(node + 31, 0);
  }
}

int main() {
  for (auto kernel : {count<kFence>, count<kBlockFence>, count<kReleasingStore>}) {
    int *node, wrong = 0;
    cudaMallocManaged(&node, 32 * sizeof *node);
    cudaMemset(node, 0, 32 * sizeof *node);
    kernel<<<1, 4 * 32>>>(node);
    cudaDeviceSynchronize();
    for (int lane = 0; lane < 31; ++lane) wrong += node[lane] != 4 * lane;
    printf("unlocked %d, %d wrong\n", !node[31], wrong);
  }
}
