#include "services.h"

#include <stdio.h>

#include "deadlock.h"
#include "grid.h"
#include "worker.h"

namespace anywarp::cpu {
namespace {

// Every service that enters the C library starts with this.
Worker& calling_worker() {
  probe_stack();
  return *Worker::current();
}

int32_t print(const char* format, const void* arguments) {
  if (!format) return -1;
  Worker& worker = calling_worker();
  worker.line.clear();
  int used = format_packed(worker.line, format, arguments);
  worker.grid->device().output.append(worker.line);
  return used;
}

void* allocate_on_heap(uint64_t bytes) {
  return calling_worker().grid->device().heap.allocate(bytes);
}

void release_on_heap(void* pointer) {
  Worker& worker = calling_worker();
  if (!pointer || worker.grid->device().heap.release(pointer)) return;
  if (worker.grid->fail(cudaErrorLaunchFailure)) {
    report_error("free of %p, which is not a live allocation of device malloc, in %s", pointer,
                 BlockName(*worker.grid, worker.block).text());
  }
  worker.abandon();
}

void assertion_failed(abi::Thread* thread, const char* text, const char* file, uint32_t line,
                      const char* function) {
  Worker& worker = calling_worker();
  worker.failed_assertion = true;
  abi::Dim3 block = thread->block->index, index = thread->index;
  report_text("%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n", file,
              line, function, block.x, block.y, block.z, index.x, index.y, index.z, text);
}

[[noreturn]] void trap(const abi::Site* site) {
  Worker& worker = calling_worker();
  Grid& grid = *worker.grid;
  if (worker.failed_assertion) {
    grid.fail(cudaErrorAssert);
    if (grid.entry().executor == abi::Executor::Threads) worker.threads.give_up();
  } else if (grid.fail(cudaErrorLaunchFailure)) {
    report_at(site, "error", "trap in %s", BlockName(grid, worker.block).text());
  }
  worker.abandon();
}

[[noreturn]] void deadlock(const abi::Block* block, const abi::Site* collective,
                           const abi::Site* barrier) {
  Worker& worker = calling_worker();
  if (worker.grid->fail(cudaErrorLaunchFailure))
    explain_deadlock(*worker.grid, *block, collective, barrier);
  worker.abandon();
}

uint32_t is_private(const void* pointer) {
  const Worker& worker = *Worker::current();
  return worker.scratch.covers(pointer) || worker.threads.is_scratch(pointer) ||
         worker.is_stack_guard(pointer);
}

}  // namespace

void provide_services(abi::Services& services) {
  services.print = print;
  services.allocate = allocate_on_heap;
  services.release = release_on_heap;
  services.assertion_failed = assertion_failed;
  services.trap = trap;
  services.nanoseconds = now_nanoseconds;
  services.deadlock = deadlock;
  services.is_private = is_private;
  services.processor = [] { return Worker::current()->number; };
  services.processor_count = [] { return Worker::current()->grid->device().processors; };
  provide_thread_services(services);
}

}  // namespace anywarp::cpu
