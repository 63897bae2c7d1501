// CUB's block collectives, by each algorithm, in blocks that are and are not whole warps.
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_shuffle.cuh>
#include <cub/block/block_store.cuh>

#include "expect.h"

using namespace cub;

template <class Collective> __device__ Collective make() {
  __shared__ typename Collective::TempStorage storage;
  __syncthreads();
  return Collective(storage);
}

template <int n, BlockReduceAlgorithm algorithm> __device__ void reduce(int t) {
  const int all = make<BlockReduce<int, n, algorithm>>().Sum(number_at(t));
  if (t == 0) EXPECT(all == sum(0, n));
  if (algorithm == BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY) return;
  const Map some = make<BlockReduce<Map, n, algorithm>>().Reduce(map_at(t), Compose(), n - 5);
  if (t == 0) EXPECT(some == maps(0, n - 5));
}

template <int n, BlockScanAlgorithm algorithm> __device__ void scan(int t) {
  int items[2] = {number_at(2 * t), number_at(2 * t + 1)}, total;
  make<BlockScan<int, n, algorithm>>().ExclusiveSum(items, items, total);
  EXPECT(items[1] == sum(0, 2 * t + 1) && total == sum(0, 2 * n));
  Map through;
  auto earlier = [](Map) { return Map{3, 4}; };
  make<BlockScan<Map, n, algorithm>>().InclusiveScan(map_at(t), through, Compose(), earlier);
  EXPECT(through == maps(0, t + 1, {3, 4}));
}

template <int n, BlockLoadAlgorithm load, BlockStoreAlgorithm store>
__device__ void move(int t, int* data) {
  int items[3] = {3 * t + load, 3 * t + 1 + load, 3 * t + 2 + load};
  make<BlockStore<int, n, 3, store>>().Store(data, items);
  make<BlockLoad<int, n, 3, load>>().Load(data, items, 3 * n - 1, -1);
  EXPECT(data[t] == t + load && items[0] == 3 * t + load && items[2] == (t == n - 1 ? -1 : items[0] + 2));
}

template <int n> __global__ void collectives(int* data) {
  const int t = threadIdx.x;
  reduce<n, BLOCK_REDUCE_WARP_REDUCTIONS>(t);
  reduce<n, BLOCK_REDUCE_RAKING>(t);
  reduce<n, BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY>(t);
  scan<n, BLOCK_SCAN_RAKING>(t);
  scan<n, BLOCK_SCAN_WARP_SCANS>(t);
  move<n, BLOCK_LOAD_TRANSPOSE, BLOCK_STORE_VECTORIZE>(t, data);
  if constexpr (W != 32 || n % W == 0) {  // at 32 these are CUB's own, which need whole warps
    move<n, BLOCK_LOAD_WARP_TRANSPOSE, BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED>(t, data);
    move<n, BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED, BLOCK_STORE_WARP_TRANSPOSE>(t, data);
  }

  int next = -1, keys[2] = {(2 * t * 7) % (2 * n), (2 * t * 7 + 7) % (2 * n)};
  make<BlockShuffle<int, n>>().Rotate(t, next);
  EXPECT(next == (t + 1) % n);
  make<BlockRadixSort<int, n, 2>>().Sort(keys, 0, 9);
  EXPECT(keys[0] == 2 * t && keys[1] == 2 * t + 1);
  if constexpr (n % W == 0) {
    make<BlockExchange<int, n, 2>>().BlockedToWarpStriped(keys, keys);
    EXPECT(keys[0] == 2 * t - t % W && keys[1] == keys[0] + W);
  }
}

int main() {
  int* data;
  cudaMalloc(&data, 4096);
  collectives<32><<<1, 32>>>(data);
  collectives<100><<<1, 100>>>(data);
  collectives<192><<<1, 192>>>(data);
  return report();
}
