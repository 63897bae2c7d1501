#include "simd_executor.h"

#include "grid.h"
#include "worker.h"

namespace anywarp::cpu {
namespace {

// Long enough to hide the cost of a claim and to let the prefetchers get going.
constexpr uint64_t kChunkTime = 100 * kMicrosecond;
// Less work than this is not worth sharing out.
constexpr uint64_t kShortestChunkTime = 2 * kMicrosecond;

void advance(abi::Dim3& index, abi::Dim3 grid) {
  if (++index.x < grid.x) return;
  index.x = 0;
  if (++index.y < grid.y) return;
  index.y = 0;
  ++index.z;
}

// Chunks grow while blocks prove cheap, and shrink near the end so that workers finish together.
uint64_t next_chunk(const Grid& grid, ParallelTask::Claim last, uint64_t elapsed) {
  auto blocks_in = [&](uint64_t time) { return last.count * time / (elapsed + 1); };
  uint64_t fair = (grid.pieces() - last.first - last.count) / (2 * grid.worker_count());
  uint64_t wanted = smaller(blocks_in(kChunkTime), larger(fair, blocks_in(kShortestChunkTime)));
  return larger<uint64_t>(1, smaller(wanted, 4 * last.count));
}

}  // namespace

bool reserve_scratch(abi::Block& block, const abi::Entry& entry, Workspace& scratch) {
  size_t vectors = divide_up(block.size.x, entry.lanes) * block.size.y * block.size.z;
  block.scratch = scratch.reserve(entry.scratch_fixed + entry.scratch_per_vector * vectors);
  return block.scratch;
}

void run_simd(Worker& worker) {
  Grid& grid = *worker.grid;
  abi::Block& block = worker.simd_block;
  if (!grid.set_up(block, worker.shared) || !reserve_scratch(block, grid.entry(), worker.scratch))
    return grid.fail_for_lack_of_memory();
  worker.block = &block;

  auto run_block = grid.entry().run;
  uint64_t started = now_nanoseconds();
  for (auto claim = grid.claim(1); claim.count > 0 && !grid.device().has_failed();) {
    block.index = grid.block_index(claim.first);
    for (uint64_t i = 0; i < claim.count; ++i) {
      run_block(&block);
      advance(block.index, block.grid);
    }
    uint64_t finished = now_nanoseconds();
    claim = grid.claim(next_chunk(grid, claim, finished - started));
    started = finished;
  }
}

}  // namespace anywarp::cpu
