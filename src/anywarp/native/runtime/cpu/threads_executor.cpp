#include "threads_executor.h"

#include <sched.h>
#include <time.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "../observer.h"
#include "block_claims.h"
#include "deadlock.h"
#include "simd_executor.h"
#include "worker.h"

namespace anywarp::cpu {
namespace {

// Room for calls and recursion. Our frames are larger than a GPU's, so its limit is multiplied.
constexpr size_t kLeastCallStack = 256 * kKiB;
constexpr size_t kFrameGrowth = 8;

// While blocks wait for later ones, a worker readily holds this many multiprocessors' worth. A
// program may assume all of an H100's, but that takes a gigabyte, so it needs a long stall.
constexpr size_t kProcessorsReadilyHeld = 16;
constexpr size_t kProcessorsOfGpu = 132;
constexpr uint64_t kLongStall = 1000 * kMillisecond;
// After this long, a launch is taken to be waiting for the work of another stream.
constexpr uint64_t kStallForOthers = 50 * kMillisecond;
// After this long, the worker that it waits for may have no processor, so this one offers its own.
constexpr uint64_t kStallOffProcessor = 30 * kMicrosecond;
constexpr uint64_t kShortestAbsence = 100 * kMicrosecond, kLongestAbsence = 10 * kMillisecond;

// SplitMix64's finaliser.
uint64_t scramble(uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

}  // namespace

ResidentBlock::ResidentBlock(ThreadsExecutor& owner)
    : threads(), executor(&owner), parked(threads, owner.parkings) {}

void run_threads(Worker& worker) { worker.threads.run(worker); }

void ThreadsExecutor::run(Worker& worker) {
  Grid& grid = *worker.grid;
  worker_ = &worker;
  entry_ = &grid.entry();
  BlockClaims claims(grid);
  claims_ = &claims;
  parkings.clear();
  was_oldest_ = false;
  resident_count_ = shaped_count_ = 0;
  size_t call_stack = larger(kLeastCallStack, kFrameGrowth * grid.device().settings.stack_bytes);
  stacks_.reset(grid.kernel().private_bytes + call_stack);

  uint64_t stalled_since = 0, stalled_for = 0;
  while (!grid.device().has_failed() && (resident_count_ > 0 || admit_block())) {
    if (give_turns()) {
      if (resident_count_ == 0) stand_back(std::exchange(stalled_for, 0));
      stalled_since = 0;
      was_oldest_ = false;
      continue;
    }
    grid.stalls.fetch_add(1, std::memory_order_relaxed);
    uint64_t now = now_nanoseconds();
    if (!stalled_since) stalled_since = now;
    stalled_for = now - stalled_since;
    if (!may_widen(stalled_for) || !widen(stalled_for)) sit_out(stalled_for);
  }
  worker.block = nullptr;
  running_ = nullptr;
  if (slots_.size() > limits::kBlocksPerProcessor) slots_.resize(1);
}

void ThreadsExecutor::sit_out(uint64_t stalled_for) {
  if (stalled_for > kStallForOthers && worker_->grid->holds_up_others())
    worker_->pause();
  else if (stalled_for > kStallOffProcessor)
    sched_yield();
  else
    relax_processor();
}

// Workers that share processors would lose a time slice at each link of a chain of blocks. So one
// that has waited that long stays away as long again, and the others go on without it.
void ThreadsExecutor::stand_back(uint64_t stalled_for) {
  const Grid& grid = *worker_->grid;
  if (stalled_for < kShortestAbsence || grid.waits_for_later_blocks || claims_->left()) return;
  claims_->report(0);
  uint64_t until = now_nanoseconds() + smaller(stalled_for, kLongestAbsence);
  const timespec nap = {0, kShortestAbsence};
  while (grid.has_unclaimed() && now_nanoseconds() < until) nanosleep(&nap, nullptr);
}

// More blocks do not help one that waits for another worker's earlier block, as in a scan.
bool ThreadsExecutor::may_widen(uint64_t stalled_for) {
  Grid& grid = *worker_->grid;
  claims_->report(resident_count_);
  if (grid.waits_for_later_blocks || stalled_for > kStallForOthers) return true;
  // The block may have stalled just before the earlier ones finished, so it gets another turn.
  if (grid.finished < slots_[0]->number) return was_oldest_ = false;
  if (std::exchange(was_oldest_, true)) grid.waits_for_later_blocks = true;
  return grid.waits_for_later_blocks;
}

// Every resident block is polling, perhaps for one that has not started. Starts some more.
bool ThreadsExecutor::widen(uint64_t stalled_for) {
  const Grid& grid = *worker_->grid;
  size_t processors =
      larger<size_t>(kProcessorsReadilyHeld, grid.device().processors / grid.worker_count());
  if (stalled_for > kLongStall)
    processors = larger(processors, divide_up(kProcessorsOfGpu, grid.worker_count()));
  size_t per_processor = smaller<size_t>(
      limits::kBlocksPerProcessor, limits::kThreadsPerProcessor / volume(running_->block.size));
  size_t before = resident_count_;
  size_t most = processors * per_processor;
  if (stalled_for > kLongStall) most = larger<size_t>(most, before + claims_->left());
  size_t admitted = 0;
  while (admitted <= before / 2 && resident_count_ < most && admit_block()) ++admitted;
  return admitted;
}

// The slot after the resident ones, with this launch's shape. Null when memory has run out.
ResidentBlock* ThreadsExecutor::free_slot() {
  if (resident_count_ == slots_.size()) slots_.emplace_back(new ResidentBlock(*this));
  ResidentBlock& slot = *slots_[resident_count_];
  if (resident_count_ < shaped_count_) return &slot;

  Grid& grid = *worker_->grid;
  abi::Block& block = slot.threads.block;
  if (!grid.set_up(block, slot.shared) ||
      (entry_->points && !reserve_scratch(block, *entry_, slot.scratch))) {
    grid.fail_for_lack_of_memory();
    return nullptr;
  }
  slot.parked.reset(*entry_, grid.kernel().warp_size);
  if (!entry_->points) {
    slot.threads.shape(volume(block.size), grid.hardware_width(), grid.kernel().warp_size,
                       observer && observer->reverses_warps());
  }
  ++shaped_count_;
  return &slot;
}

// Starts the next block. A SIMD block becomes resident only if it parks lanes, and while no block
// is resident, the next follows at once.
bool ThreadsExecutor::admit_block() {
  abi::Dim3 index;
  if (!claims_->next(index, resident_count_)) return false;
  ResidentBlock* slot = free_slot();
  if (!slot) return false;
  abi::Block& block = slot->threads.block;
  block.index = index;
  if (entry_->points) {
    select(*slot);
    while (slot->parked.start())
      if (resident_count_ > 0 || !claims_->next(block.index)) return true;
    slot->parked.adopt();
  } else {
    slot->threads.start();
  }
  slot->number = claims_->last_given();
  ++resident_count_;
  return true;
}

void ThreadsExecutor::select(ResidentBlock& slot) {
  running_ = &slot.threads;
  worker_->block = &slot.threads.block;
}

// Runs each resident block until it pauses. Returns whether any thread finished.
bool ThreadsExecutor::give_turns() {
  bool progressed = resident_count_ == 0;
  for (size_t i = 0; i < resident_count_ && !worker_->grid->device().has_failed();) {
    ResidentBlock& slot = *slots_[i];
    ThreadBlock& block = slot.threads;
    select(slot);
    unsigned live_before = block.live_count();
    if (Lane* lane = block.next()) switch_continuation(between_turns_, continuation_of(lane));

    switch (block.pause()) {
      case ThreadBlock::Pause::OnlyParkedLanesCanRun:
        slot.parked.resume();
        break;
      case ThreadBlock::Pause::Polling:
        i += block.live_count() == live_before;  // one that gets on goes on
        break;
      case ThreadBlock::Pause::Finished:
        std::rotate(&slots_[i], &slots_[i] + 1, slots_.data() + resident_count_--);
        break;
      case ThreadBlock::Pause::Stuck:
        slot.parked.note_sites();
        if (worker_->grid->fail(cudaErrorLaunchFailure)) explain_deadlock(*worker_->grid, block);
        worker_->abandon();
    }
    progressed |= block.live_count() < live_before;
  }
  return progressed;
}

inline const Continuation& ThreadsExecutor::continuation_of(Lane* lane) {
  if (!lane) return between_turns_;
  if (!lane->stack) give_stack(*lane);
  return lane->continuation;
}

__attribute__((noinline)) void ThreadsExecutor::give_stack(Lane& lane) {
  if (!stacks_.has_free()) probe_stack();
  lane.stack = stacks_.take();
  if (!lane.stack) {
    worker_->grid->fail_for_lack_of_memory();
    worker_->abandon();
  }
  prepare_continuation(lane.continuation, lane.stack, stacks_.stack_bytes(), run_fiber, &lane);
}

void ThreadsExecutor::run_fiber(void* first_lane) {
  Lane* lane = static_cast<Lane*>(first_lane);
  ResidentBlock& block = resident_block(&lane->thread);
  ThreadsExecutor& self = *block.executor;
  char* stack = lane->stack;
  do {
    lane->stack = stack;
    if (self.entry_->points) {
      block.parked.run_thread(*lane);
    } else {
      self.entry_->run(&lane->thread);
      block.threads.retire(*lane->warp, lane->bit());
    }
    lane->stack = nullptr;
    lane = block.threads.next();
  } while (lane && !lane->stack);
  self.stacks_.give_back(stack);
  resume_continuation(self.continuation_of(lane));
}

uint64_t ThreadsExecutor::suspend(Lane& lane) {
  Lane* next = running_->next();
  if (next != &lane) switch_continuation(lane.continuation, continuation_of(next));
  return lane.result;
}

// A thread that is stopped between taking something and giving it back keeps the others from ever
// getting it. So while a launch stalls, the yields that count change, ever more slowly, until all
// its threads stop between attempts. A lane whose path avoids those yields stops at another.
void ThreadsExecutor::yield(Lane& lane, unsigned points) {
  if (points > 1 && ++lane.yields_passed <= 2 * points) {
    auto phase = uint64_t(std::sqrt(worker_->grid->stalls.load(std::memory_order_relaxed)));
    if (scramble(phase << 32 | lane.site->order) % points != 0) return;
  }
  lane.yields_passed = 0;
  running_->poll(*lane.warp, lane.bit());
  suspend(lane);
}

bool ThreadsExecutor::is_scratch(const void* address) const {
  return running_ && reinterpret_cast<const ResidentBlock*>(running_)->scratch.covers(address);
}

void ThreadsExecutor::give_up() {
  running_->doom();
  resume_continuation(continuation_of(running_->next()));
}

}  // namespace anywarp::cpu
