// What counted code calls.
#include "thread_logs.h"

namespace anywarp::counter {
namespace {

uint32_t on_block(abi::Block* block, void (*counted)(void*)) {
  // The worker owns the count, since a kernel that faults never returns here.
  if (!(worker->simd_block = worker->begin(*block))) return 0;
  counted(block);
  worker->simd_block->finish(1);
  return 1;
}

void on_warp_passed(uint32_t site, uint32_t first_thread, uint64_t active, uint64_t taken) {
  BlockCount& count = *worker->simd_block;
  count.passed(first_thread >> lowest_bit(count.width()), position(site, 1), active, taken);
}

void on_warp_accessed(uint32_t site, uint32_t first_thread, uint64_t active,
                      const uint64_t* addresses) {
  BlockCount& count = *worker->simd_block;
  count.accessed(first_thread >> lowest_bit(count.width()), site, active, addresses);
}

// The executor gives a finished block's record to a later block.
__attribute__((noinline)) void find_logs(Worker& self, const abi::Block& block) {
  auto& logs = self.scalar_blocks[&block];
  if (!logs || !logs->is_of(block)) {
    if (logs) logs->finish();
    logs = std::make_unique<ThreadLogs>(block, self.begin(block));
  }
  self.last_block = &block;
  self.last_logs = logs.get();
}

void on_thread(abi::Thread* thread, uint32_t site, uint64_t value) {
  Worker& self = *worker;
  const abi::Block& block = *thread->block;
  if (&block != self.last_block || !self.last_logs->is_of(block)) find_logs(self, block);
  if (self.last_logs->is_counted()) self.last_logs->log(thread, site, value);
}

}  // namespace

Worker::Worker(Launch& launch) : launch(launch) {
  tally.counts.resize(launch.image.counters->site_count);
  pricers.resize(tally.counts.size());
  excess_to_beat.resize(settings.keeps_detail ? tally.counts.size() : 0);
  const abi::Image& image = *launch.image.image;
  for (uint32_t i = 0; i < image.variable_count; ++i) {
    const abi::Variable& variable = image.variables[i];
    if (variable.space == abi::Space::Constant)
      constants.emplace_back(variable.address, variable.size);
  }
}

Worker::~Worker() = default;

std::unique_ptr<BlockCount> Worker::begin(const abi::Block& block) {
  if (tally.blocks++ == 0) std::call_once(launch.opening, open_launch, std::ref(launch), block);
  if (!launch.is_wanted) return nullptr;
  abi::Dim3 grid = block.grid, index = block.index;
  uint64_t number = index.x + grid.x * (index.y + uint64_t(grid.y) * index.z);
  uint64_t weight = launch.sampler.weight(number, volume(grid));
  return weight ? std::make_unique<BlockCount>(*this, block, number, weight) : nullptr;
}

void Worker::finish_blocks() {
  for (auto& [block, logs] : scalar_blocks) logs->finish();
}

void provide_hooks(Hooks& hooks) {
  hooks = {on_block, on_warp_passed, on_warp_accessed, on_thread};
}

}  // namespace anywarp::counter
