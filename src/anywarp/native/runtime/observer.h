// What the runtime tells a tool that watches a program.
//
// A tool is a shared library, named by ANYWARP_OBSERVER, that exports `anywarp_open_observer`.
// Without one, each event costs a test of a null pointer. It is told `abi::kFormatVersion`, and
// refuses a program of another.
#pragma once

#include "allocations.h"

namespace anywarp {

// A line of host code that calls the API. Only checked builds announce these.
struct CallSite {
  const char* function;
  const char* file;
  uint32_t line, column;
};

// Memory that a library's routine uses: `runs` ranges of `bytes` each, `pitch` apart.
struct Operand {
  const char* name;  // of the parameter
  const char* type;  // of its elements, such as "f32"
  const char* start;
  size_t bytes, pitch, runs;
  bool is_read, is_written;
};

// Events come from any thread. Those about a launch's run come from the worker that runs it.
class Observer {
 public:
  // These two take the place of the device's own.
  virtual void* allocate(Device& device, size_t bytes, cudaMemoryType type) = 0;
  virtual void release(Device& device, const Allocation& allocation) = 0;
  // Memory of any origin has become known to the context, or ceased to be.
  virtual void adopted(const Allocation& allocation) = 0;
  virtual void removed(const Allocation& allocation) = 0;
  // Bytes have been copied, or filled if `from` is null.
  virtual void moved(const char* to, const char* from, size_t bytes) = 0;
  // The host has waited for the device.
  virtual void synchronized() = 0;

  virtual void image_loaded(const abi::Image& image) = 0;
  // Each follows its image's event: at once, or when one of its kernels is first needed.
  virtual void unit_loaded(const abi::Image& image, const abi::Unit& unit) = 0;
  // With `cudaSuccess` the launch is submitted next, and `launch_submitted` gives it a ticket.
  virtual void launch_requested(const char* symbol, abi::Dim3 grid, abi::Dim3 block,
                                size_t shared_bytes, cudaError_t refusal) = 0;
  virtual uint64_t launch_submitted() = 0;
  virtual void launch_started(uint64_t ticket, const abi::Kernel& kernel) = 0;
  virtual void launch_ended(cudaError_t fault) = 0;
  // Whether the threads executor should start from a block's last warp.
  virtual bool reverses_warps() const = 0;

  virtual void calling(const CallSite& site) = 0;
  virtual void returned(cudaError_t result) = 0;
  // The host has been told the warp size: on its own, or as one of the device's properties.
  virtual void width_told(bool on_its_own) = 0;

  // The running launch waits for another, which runs before it goes on.
  virtual void launch_paused() = 0;
  virtual void launch_resumed(uint64_t ticket, const abi::Kernel& kernel) = 0;

  // The host calls a library's routine, which runs with the ticket that this gives.
  virtual uint64_t routine_called(const char* /*name*/) { return 0; }
  // The running routine is about to use the memory. On false it ends instead.
  virtual bool routine_uses(uint64_t /*ticket*/, const Operand&) { return true; }

 protected:
  ~Observer() = default;
};

// Null unless a tool is watching. Each copy of the runtime in a process finds the same one.
extern Observer* observer;

// The hooks that the tool needs, which it exports as `anywarp_wanted_tool`.
extern abi::Instrumentation wanted_tool;
// A watched program gets one worker, if the tool wants the checks.
extern bool runs_serially;

void load_observer();

}  // namespace anywarp
