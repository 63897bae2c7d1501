// The threads executor: every CUDA thread has its own control flow, as a fiber.
//
// A thread borrows a stack when it starts and returns it when it ends, so threads that never wait
// run one after another on the same stack, with no switch at all. A thread that waits switches
// straight to the next.
//
// SIMD blocks that may wait run here too, so that a worker can hold several. See parked_lanes.h.
#pragma once

#include <memory>
#include <vector>

#include "parked_lanes.h"
#include "stack_pool.h"
#include "thread_block.h"

namespace anywarp::cpu {

class BlockClaims;
class ThreadsExecutor;
class Worker;

struct ResidentBlock {
  explicit ResidentBlock(ThreadsExecutor& owner);

  ThreadBlock threads;  // first, so that a service can get from its abi::Block to the rest
  ThreadsExecutor* executor;
  ParkedLanes parked;
  uint64_t number;  // its place in the grid
  Workspace shared, scratch;
};

inline ResidentBlock& resident_block(abi::Thread* thread) {
  return *reinterpret_cast<ResidentBlock*>(thread->block);
}

class ThreadsExecutor {
 public:
  // Runs blocks of the worker's grid until none is left to claim.
  void run(Worker& worker);

  // Runs other threads until the lane's wait is over, and returns what it was given.
  uint64_t suspend(Lane& lane);
  // Stops the lane at this one of its loop's yields, or lets it pass.
  void yield(Lane& lane, unsigned points);
  // Ends the running thread's part in a launch that has failed.
  [[noreturn]] void give_up();

  const StackPool& stacks() const { return stacks_; }
  bool is_scratch(const void* address) const;

  std::vector<Parking> parkings;  // of the SIMD code that is running

 private:
  void sit_out(uint64_t stalled_for);
  void stand_back(uint64_t stalled_for);
  bool may_widen(uint64_t stalled_for);
  bool widen(uint64_t stalled_for);
  ResidentBlock* free_slot();
  bool admit_block();
  void select(ResidentBlock& slot);
  bool give_turns();
  const Continuation& continuation_of(Lane* lane);
  void give_stack(Lane& lane);
  [[noreturn]] static void run_fiber(void* first_lane);

  Worker* worker_ = nullptr;
  const abi::Entry* entry_ = nullptr;
  BlockClaims* claims_ = nullptr;
  // The first `resident_count_` are running blocks, oldest first. Up to `shaped_count_` they have
  // the shape of this launch's blocks.
  std::vector<std::unique_ptr<ResidentBlock>> slots_;
  size_t resident_count_ = 0, shaped_count_ = 0;
  bool was_oldest_ = false;  // at the last stall, all blocks before the first of those had finished
  ThreadBlock* running_ = nullptr;
  Continuation between_turns_;
  StackPool stacks_;
};

void run_threads(Worker& worker);

// Fills in the services from `park` on.
void provide_thread_services(abi::Services& services);

}  // namespace anywarp::cpu
