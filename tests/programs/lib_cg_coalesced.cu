// Groups of scattered lanes, and the two halves of a grid's barrier.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "device_rows.h"

namespace cg = cooperative_groups;

struct Mix {
  __device__ unsigned operator()(unsigned a, unsigned b) const { return a * 3 + b; }
};

template <class Group> __device__ unsigned place(Group g) {
  return g.thread_rank() | g.size() << 8 | g.meta_group_rank() << 16 | g.meta_group_size() << 24;
}

#define ROWS(X) \
  X(place(side)) X(place(peers)) X(place(whole)) X(place(cg::binary_partition(warp, true))) \
  X(place(cg::tiled_partition(side, 4))) X(place(cg::labeled_partition(side, operands + x % 3))) \
  X(place(cg::binary_partition(cg::tiled_partition<8>(warp), x & 16))) \
  X(cg::tiled_partition(cg::thread_group(side), 8).size()) X(cg::tiled_partition(warp, 4).thread_rank()) \
  X(side.shfl(x, x % side.size())) X(side.shfl_up(x, 3)) X(peers.shfl_down(operands[t], 2)) \
  X(peers.ballot(x & 64)) X(peers.any(x & 128)) X(peers.all(x & 384)) X(side.match_any(x % 3)) \
  X(peers.match_all(x % 10, same)) X(same) \
  X(cg::reduce(side, x, Mix())) X(cg::reduce(whole, x, Mix())) X(cg::reduce(peers, f, cg::plus<float>())) \
  X(cg::reduce(peers, x, cg::bit_or<unsigned>())) X(cg::inclusive_scan(side, x, Mix())) X(cg::exclusive_scan(side, f))

__global__ void evaluate(const u64* operands, u64* out) {
  const unsigned t = blockIdx.x * blockDim.x + threadIdx.x, x = operands[t];
  const float f = int(x) >> x % 8;
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const cg::coalesced_group side = cg::binary_partition(warp, x & 4);
  const cg::coalesced_group peers = cg::labeled_partition(warp, x % 5);
  const cg::coalesced_group whole = cg::labeled_partition(warp, 0);
  int same;
  out += t;
  ROWS(STORE_ROW)
}

__global__ void rotate(unsigned* cells) {
  const cg::grid_group grid = cg::this_grid();
  const unsigned me = grid.thread_rank();
  if (!grid.is_valid()) return;
  for (int round = 0; round < 50; round++) {
    const unsigned next = cells[(me + 37) % grid.size()];
    auto token = grid.barrier_arrive();
    const unsigned mixed = next * 5 + me + round;
    grid.barrier_wait(static_cast<decltype(token)&&>(token));
    cells[me] = mixed;
    cg::sync(grid);
  }
}

int main() {
  std::vector<u64> operands(256);
  for (u64& bits : operands) bits = random_bits();
  print_rows(evaluate, operands, {ROWS(NAME_ROW)});

  // Two grids at once, each with a barrier of its own.
  unsigned *cells[2], last;
  cudaStream_t streams[2];
  for (int i = 0; i < 2; i++) {
    cudaStreamCreate(&streams[i]);
    cudaMalloc(&cells[i], 1024);
    cudaMemset(cells[i], 0, 1024);
  }
  for (int i = 0; i < 2; i++) {
    void* arguments[] = {&cells[i]};
    cudaLaunchCooperativeKernel(rotate, 3 + 2 * i, 40, arguments, 0, streams[i]);
  }
  for (unsigned* result : cells) {
    cudaMemcpy(&last, result + 100, sizeof last, cudaMemcpyDeviceToHost);
    printf("rotated %08x\n", last);
  }
}
