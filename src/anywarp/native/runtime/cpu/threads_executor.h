// The threads executor: every CUDA thread has its own control flow, as a fiber.
//
// A thread borrows a stack when it starts and returns it when it ends, so threads that never wait
// run one after another on the same stack, with no switch at all. A thread that waits switches
// straight to the next.
//
// A SIMD block that may wait runs here too, as a block of one fiber.
#pragma once

#include <memory>
#include <vector>

#include "stack_pool.h"
#include "thread_block.h"

namespace anywarp::cpu {

class Grid;
class ThreadsExecutor;
class Worker;

struct ResidentBlock {
  ThreadBlock threads;  // first, so that a service can get from its abi::Block to the rest
  ThreadsExecutor* executor;
  Workspace shared, scratch;
};

class ThreadsExecutor {
 public:
  // Runs blocks of the worker's grid until none is left to claim.
  void run(Worker& worker);

  // Runs other threads until the lane's wait is over, and returns what it was given.
  uint64_t suspend(Lane& lane);
  // Stops the lane at this one of its loop's yields, or lets it pass.
  void yield(Lane& lane, unsigned points);
  void yield_block();
  // Ends the running thread's part in a launch that has failed.
  [[noreturn]] void park();

  const StackPool& stacks() const { return stacks_; }
  bool is_scratch(const void* address) const;

 private:
  bool widen(uint64_t stalled_for);
  bool admit_block();
  bool give_turns();
  const Continuation& continuation_of(Lane* lane);
  void give_stack(Lane& lane);
  [[noreturn]] static void run_fiber(void* first_lane);

  Worker* worker_ = nullptr;
  void (*run_entry_)(void*) = nullptr;
  bool is_simd_ = false;
  // The first `resident_count_` are running blocks, oldest first. Up to `shaped_count_` they have
  // the shape of this launch's blocks.
  std::vector<std::unique_ptr<ResidentBlock>> slots_;
  size_t resident_count_ = 0, shaped_count_ = 0;
  ThreadBlock* running_ = nullptr;
  Continuation between_turns_;
  StackPool stacks_;
};

void run_threads(Worker& worker);

// Fills in the primitives from `ballot` on.
void provide_thread_services(abi::Services& services);

}  // namespace anywarp::cpu
