// CUB's warp collectives on whole and logical warps, with partial, segmented and ordered forms.
#include <cub/warp/warp_load.cuh>
#include <cub/warp/warp_merge_sort.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
#include <cub/warp/warp_store.cuh>

#include "expect.h"

constexpr int N = 128;

template <class Collective> __device__ Collective make(int lanes) {
  __shared__ typename Collective::TempStorage storage[N / 4];
  __syncthreads();
  return Collective(storage[threadIdx.x / lanes]);
}

__device__ bool is_head(int t) { return t % W == 0 || mix(t + 100) % 11 == 0; }

__global__ void reduce() {
  const int t = threadIdx.x, v = number_at(t);
  auto whole = make<cub::WarpReduce<int>>(W);
  const int all = whole.Sum(v), some = whole.Sum(v, W - 3);
  const double quarter = make<cub::WarpReduce<double, 4>>(4).Sum(v * 0.25);
  const Map half = make<cub::WarpReduce<Map, W / 2>>(W / 2).Reduce(map_at(t), Compose());
  if (t % W == 0) EXPECT(all == sum(t, t + W) && some == sum(t, t + W - 3));
  if (t % 4 == 0) EXPECT(quarter == sum(t, t + 4) * 0.25);
  if (t % (W / 2) == 0) EXPECT(half == maps(t, t + W / 2));

  int end = t + 1;
  while (!is_head(end)) end++;
  const int by_heads = whole.HeadSegmentedSum(v, is_head(t));
  const Map by_tails = make<cub::WarpReduce<Map>>(W).TailSegmentedReduce(map_at(t), is_head(t + 1), Compose());
  if (is_head(t)) EXPECT(by_heads == sum(t, end) && by_tails == maps(t, end));
}

__global__ void scan() {
  const int t = threadIdx.x, v = number_at(t), first = t / W * W;
  int inclusive, exclusive, total;
  auto whole = make<cub::WarpScan<int>>(W);
  whole.InclusiveSum(v, inclusive);
  whole.ExclusiveSum(v, exclusive, total);
  EXPECT(inclusive == sum(first, t + 1) && exclusive == inclusive - v && total == sum(first, first + W));
  EXPECT(whole.Broadcast(v, W - 2) == number_at(first + W - 2));
  Map through, before;
  make<cub::WarpScan<Map, 8>>(8).Scan(map_at(t), through, before, Map{3, 4}, Compose());
  EXPECT(through == maps(t & -8, t + 1, {3, 4}) && before == maps(t & -8, t, {3, 4}));

  // Of a size that is no power of two, a warp holds one.
  auto odd = make<cub::WarpScan<int, 7>>(W);
  if (t % W < 7) odd.InclusiveSum(v, inclusive), EXPECT(inclusive == sum(first, t + 1));
}

__global__ void move(int* data) {
  const int t = threadIdx.x, lane = t % W, first = t - lane;
  const cudaLaneMask_t mask = cub::WarpMask<W>(0);
  EXPECT(cub::ShuffleUp<W>(map_at(t), 3, 0, mask) == map_at(lane < 3 ? t : t - 3));
  EXPECT(cub::ShuffleDown<W>(t, 2, W - 1, mask) == (lane < W - 2 ? t + 2 : t));
  EXPECT(cub::ShuffleIndex<4>(t, 2, cub::WarpMask<4>(lane / 4)) == (t & -4) + 2);

  int items[2] = {2 * t, 2 * t + 1}, striped[2], four[4] = {4 * t, 4 * t + 1, 4 * t + 2, 4 * t + 3}, turned[4];
  make<cub::WarpExchange<int, 2>>(W).BlockedToStriped(items, striped);
  EXPECT(striped[0] == 2 * first + lane && striped[1] == striped[0] + W);
  make<cub::WarpExchange<int, 4, 4, cub::WARP_EXCHANGE_SHUFFLE>>(4).BlockedToStriped(four, turned);
  EXPECT(turned[3] == 4 * (t & -4) + 12 + t % 4);
  make<cub::WarpStore<int, 2, cub::WARP_STORE_TRANSPOSE>>(W).Store(data + 2 * first, items);
  make<cub::WarpLoad<int, 2, cub::WARP_LOAD_STRIPED>>(W).Load(data + 2 * first, items, 2 * W - 1, -1);
  EXPECT(items[0] == striped[0] && items[1] == (lane == W - 1 ? -1 : striped[1]));

  int keys[1] = {first + lane * 5 % W};
  make<cub::WarpMergeSort<int, 1>>(W).Sort(keys, cuda::std::less<>());
  EXPECT(keys[0] == t);
}

int main() {
  int* data;
  cudaMalloc(&data, 2 * N * sizeof *data);
  reduce<<<1, N>>>();
  scan<<<1, N>>>();
  move<<<1, N>>>(data);
  return report();
}
