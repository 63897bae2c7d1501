#include "simd_executor.h"

#include "block_claims.h"
#include "worker.h"

namespace anywarp::cpu {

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
  for (BlockClaims claims(grid); claims.next(block.index);) run_block(&block);
}

}  // namespace anywarp::cpu
