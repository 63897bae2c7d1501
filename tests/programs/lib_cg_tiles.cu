// Tiles mean the same at every warp size: this prints one thing on each device, in every mode.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_pipeline_primitives.h>

#include "device_rows.h"

namespace cg = cooperative_groups;

struct Odd { short a, b, c; };

// The order of the operands shows in the result.
struct Mix {
  __device__ unsigned operator()(unsigned a, unsigned b) const { return a * 3 + b; }
};

__device__ unsigned through_memory(cg::thread_group group, unsigned* words, unsigned x) {
  words[group.thread_rank()] = x;
  group.sync();
  x = words[(group.thread_rank() + 17) % group.size()];
  group.sync();
  return x;
}

template <class Group> __device__ unsigned copied(Group group, unsigned* words, const void* from, int bytes) {
  words[group.thread_rank()] = 0;
  group.sync();
  cg::memcpy_async(group, (char*)words, (const char*)from, bytes);
  cg::wait(group);
  const unsigned word = words[(group.thread_rank() + 9) % group.size()];
  group.sync();
  return word;
}

__device__ unsigned piped(unsigned* word, const void* from) {
  __pipeline_memcpy_async(word, from, 4, 1);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  return *word;
}

#define ROWS(X) \
  X(warp.thread_rank() + 100 * warp.meta_group_rank() + 10000 * warp.meta_group_size()) \
  X(half.thread_rank() + 100 * half.meta_group_rank() + 10000 * half.meta_group_size()) \
  X(warp.shfl(x, x >> 8)) X(warp.shfl_up(x, 11)) X(warp.shfl_down(bits, 20)) X(half.shfl_xor(x, 9)) \
  X(half.shfl_down(x, 16)) X(warp.shfl(Odd{1, 2, short(x)}, 30).c) \
  X(warp.ballot(x & 1)) X(half.ballot(x & 2)) X(warp.any(x % 40 == 0)) X(half.all(x % 20)) \
  X(warp.match_any(bits % 3 << 40)) X(half.match_all(me / 24, same)) X(same) \
  X(cg::reduce(warp, int(x), cg::less<int>())) X(cg::reduce(warp, f, cg::plus<float>())) X(cg::reduce(half, x, Mix())) \
  X(cg::inclusive_scan(warp, f)) X(cg::exclusive_scan(warp, f)) X(cg::inclusive_scan(half, x, Mix())) \
  X(cg::exclusive_scan(half, x, cg::greater<unsigned>())) \
  X(cg::invoke_one_broadcast(warp, [](unsigned v) { return v; }, me / 32 + 7)) \
  X(through_memory(warp, words + me / 32 * 32, x)) X(through_memory(cg::tiled_partition(block, 32), words + me / 32 * 32, x)) \
  X(copied(warp, words + me / 32 * 32, operands + me / 32, 101)) X(copied(block, words, operands, 200)) \
  X(piped(words + me, operands + t)) X(cg::this_thread().size()) X(cg::this_grid().thread_rank()) \
  X(wide.thread_rank() + 100 * wide.meta_group_size()) X(wide.shfl(x, 41)) X(wide.any(x % 64 == 0)) \
  X(cg::reduce(wide, x, cg::plus<unsigned>())) X(cg::reduce(wide, f, cg::plus<float>())) X(cg::inclusive_scan(wide, x)) \
  X(cg::exclusive_scan(wide, x))

__global__ void evaluate(const u64* operands, u64* out) {
  __shared__ unsigned words[64];
  const cg::thread_block block = cg::this_thread_block();
  const cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  const auto half = cg::tiled_partition<16>(warp);
  const auto wide = cg::tiled_partition<64>(block);
  const unsigned me = block.thread_rank(), t = blockIdx.x * blockDim.x + me;
  const u64 bits = operands[t];
  const unsigned x = bits;
  const float f = int(x) >> x % 8;
  int same;
  out += t;
#define STORE_IN_TURN(...) STORE_ROW(__VA_ARGS__) block.sync();
  ROWS(STORE_IN_TURN)
}

// Each tile goes round a loop of its own length, and the first leaves early.
__global__ void apart(float* sums) {
  const auto tile = cg::tiled_partition<128>(cg::this_thread_block());
  if (tile.meta_group_rank() == 0) return;
  float sum = 1.f / (1 + tile.thread_rank());
  for (unsigned round = 0; round < tile.meta_group_rank(); round++)
    sum = cg::reduce(tile, sum, cg::plus<float>()) - tile.thread_rank();
  cg::invoke_one(tile, [&] { sums[tile.meta_group_rank()] = cg::group_size(tile); });
  tile.sync();
  if (tile.thread_rank() == 77) sums[tile.meta_group_rank()] += sum;
}

int main() {
  std::vector<u64> operands(256);
  for (u64& bits : operands) bits = random_bits();
  print_rows(evaluate, operands, {ROWS(NAME_ROW)});

  float *device, sums[4];
  cudaMalloc(&device, sizeof sums);
  apart<<<1, dim3(64, 8)>>>(device);
  cudaMemcpy(sums, device, sizeof sums, cudaMemcpyDeviceToHost);
  printf("apart %a %a %a\n", sums[1], sums[2], sums[3]);
}
