// What a thread needs to run device code, and the containment of that code's faults.
//
// Device code runs on the worker's own stack, even on a host thread. To stop it, from a signal
// handler or from a service, is just to switch back to the thread's stack. No destructor runs, so
// whatever outlives a call of device code belongs to the worker.
#pragma once

#include "../support/processor.h"
#include "mapping.h"
#include "output.h"
#include "threads_executor.h"

namespace anywarp::cpu {

class Grid;

class Worker {
 public:
  explicit Worker(unsigned number) : number(number) {}

  struct Fault {
    int signal;  // 0 if there was none
    const void* address;
  };

  // The worker whose device code this thread is running, or null.
  static Worker* current();

  // What contains faults. The first call installs it for each of kFaultSignals.
  static const struct sigaction& fault_action();

  // Whether `run` has what it needs. False when memory has run out.
  bool prepare();
  // Calls `body` until it returns, faults, is abandoned or pauses. A paused body goes on instead.
  Fault run(void (*body)(Worker&));
  [[noreturn]] void abandon();
  void pause();
  bool is_paused() const { return is_paused_; }
  bool is_stack_guard(const void* address) const;

  const unsigned number;

  // What is running, for services and reports.
  Grid* grid = nullptr;
  const abi::Block* block = nullptr;
  bool failed_assertion = false;
  Text line;

  // The SIMD executor's one resident block.
  abi::Block simd_block;
  Workspace shared, scratch;

  ThreadsExecutor threads;

 private:
  static void on_signal(int signal, siginfo_t* info, void* context);

  Mapping stack_;
  Continuation caller_, body_state_;
  bool is_paused_ = false;
  void (*body_)(Worker&) = nullptr;
  Fault fault_ = {};
};

// Faults now if the stack is nearly full, and not later inside the C library, holding its locks.
__attribute__((noinline)) void probe_stack();

}  // namespace anywarp::cpu
