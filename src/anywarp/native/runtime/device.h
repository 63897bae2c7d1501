// What the runtime API needs from a device. cpu/ and gpu/ implement it.
#pragma once

#include <driver_types.h>

#include <memory>

#include "image_abi.h"
#include "support/numbers.h"

namespace anywarp {

// An H100's limits, which a CPU device shows. A GPU knows those that vary among GPUs.
namespace limits {
constexpr uint32_t kThreadsPerBlock = 1024;
constexpr abi::Dim3 kBlockSize = {1024, 1024, 64};
constexpr abi::Dim3 kGridSize = {0x7fffffff, 65535, 65535};
constexpr uint32_t kThreadsPerProcessor = 2048;
constexpr uint32_t kBlocksPerProcessor = 32;
constexpr uint32_t kRegisters = 65536;
constexpr size_t kSharedPerBlock = 48 * kKiB;
constexpr size_t kHipSharedPerBlock = 64 * kKiB;
constexpr size_t kSharedPerBlockOptIn = 227 * kKiB;
constexpr size_t kSharedPerProcessor = 228 * kKiB;
constexpr size_t kSharedReserved = kKiB;
constexpr size_t kSharedGranule = 128;
constexpr size_t kStackPerThread = 512 * kKiB;
constexpr size_t kCacheBytes = 50 * kMiB;
constexpr size_t kAllocationAlignment = 256;
constexpr size_t kPitchAlignment = 512;
constexpr size_t kPitch = 0x7fffffff;
}  // namespace limits

constexpr uint64_t volume(abi::Dim3 size) { return uint64_t(size.x) * size.y * size.z; }

constexpr bool fits(abi::Dim3 size, abi::Dim3 most) {
  return size.x - 1 < most.x && size.y - 1 < most.y && size.z - 1 < most.z;
}

struct Target;

struct Kernel {
  const void* handle;  // the device's own description
  const abi::Parameter* parameters;
  uint32_t parameter_count, parameter_bytes;
  uint32_t static_shared_bytes, private_bytes, registers;
  uint32_t declared_threads, max_threads;  // the most that its source, and then the device, allows
  uint32_t warp_size;  // the width that the kernel sees
  uint32_t number = 0;            // among those of its module
  uint32_t own_shared_bytes = 0;  // what a GPU takes for wide tiles and software barriers
};

struct Variable {
  void* address;
  size_t bytes;
  bool managed;
};

// A loaded image. Destroying it unloads it.
class Module {
 public:
  virtual ~Module() = default;
  virtual bool find_kernel(const char* symbol, Kernel& kernel) const = 0;
  // Comes before each use of a kernel, with the block if that is a launch. It may have to compile.
  virtual cudaError_t complete(Kernel&, const abi::Dim3* /*block*/) { return cudaSuccess; }
  // A managed variable lives in `host_copy`, or in memory that a GPU shares with the host. It gets
  // its initial value unless it `has_value`, from before a reset or from another module.
  virtual bool bind_variable(const char* symbol, void* host_copy, bool has_value, Variable&) = 0;
  virtual uint32_t cuda_arch() const = 0;
  virtual size_t constant_bytes() const = 0;
};

struct Launch {
  const Kernel* kernel;
  abi::Dim3 grid, block;
  uint32_t dynamic_shared_bytes;
  void** arguments;  // copied before Queue::launch returns
  bool cooperative;
};

// Rows of bytes in memory. A plain range is one row of one slice.
struct Region {
  char* start;
  size_t row_pitch, slice_pitch;

  char* row(size_t y, size_t z) const { return start + z * slice_pitch + y * row_pitch; }
};

// What a fill repeats along each row: the low 1, 2 or 4 bytes of a value.
struct Pattern {
  uint32_t value, bytes;
};

// A library's routine, which a CPU device runs on one of its workers.
class Computation {
 public:
  virtual ~Computation() = default;
  // Returns the fault that stopped it, if any.
  virtual cudaError_t run() const = 0;
};

// A point in a queue.
class Marker {
 public:
  virtual ~Marker() = default;
  virtual bool reached() const = 0;
  virtual void wait() = 0;
  // Both were made by Queue::timestamp, and have been reached.
  virtual double milliseconds_since(const Marker& earlier) const = 0;
};

using MarkerRef = std::shared_ptr<Marker>;

// Work that runs in order, and goes on running if the queue is destroyed. Once the device has a
// fault, only host calls still run. One thread at a time may use a queue.
class Queue {
 public:
  virtual ~Queue() = default;
  virtual void launch(const Launch& launch) = 0;
  virtual void copy(Region to, Region from, cudaExtent extent) = 0;
  // Like `copy`, but it has finished with `from` when it returns.
  virtual void copy_staged(Region to, Region from, cudaExtent extent) = 0;
  virtual void fill(Region to, Pattern pattern, cudaExtent extent) = 0;
  // Moves managed memory ahead of its use, if there is anywhere to move it.
  virtual void prefetch(const void*, size_t, bool /*to_device*/) {}
  virtual void call(void (*function)(void*), void* argument) = 0;
  virtual void wait_for(const MarkerRef& marker) = 0;
  virtual MarkerRef timestamp() = 0;
  // The end of the work so far, or null if it is all done.
  virtual MarkerRef end() = 0;
  // Only a CPU device is given these.
  virtual void compute(std::shared_ptr<const Computation>) {}
};

// The limits that a program can set.
struct Settings {
  size_t stack_bytes = kKiB;
  size_t heap_bytes = 8 * kMiB;
  size_t printf_bytes = kMiB;
};

struct MemoryUsage {
  size_t available, total;
};

// Calls are serialised by the context, except `fault` and `flush_output`.
class Device {
 public:
  virtual ~Device() = default;
  virtual unsigned processor_count() const = 0;
  virtual MemoryUsage memory_usage() const = 0;
  // Null when memory has run out.
  virtual void* allocate(size_t bytes, cudaMemoryType type) = 0;
  virtual void release(void* pointer, size_t bytes, cudaMemoryType type) = 0;

  // Replaces the nominal properties by those that the device knows better.
  virtual void describe(cudaDeviceProp&) const {}
  // For one block, once a kernel has opted in.
  virtual size_t most_shared_bytes() const = 0;
  // How many blocks of a kernel one processor holds.
  virtual uint32_t resident_blocks(const Kernel& kernel, uint32_t threads, size_t shared_bytes) = 0;

  // Lets the device reach memory that the program owns.
  virtual cudaError_t pin(void*, size_t, unsigned /*flags*/) { return cudaSuccess; }
  virtual void unpin(void*) {}
  // The address at which kernels reach pinned memory.
  virtual void* pinned_address(void* pointer) const { return pointer; }

  // Whether the address is in a loaded module's memory, which has more than its named variables.
  virtual bool is_in_module(const void* pointer) const = 0;
  // Says why on stderr when it fails.
  virtual cudaError_t load(const void* code, size_t bytes, std::unique_ptr<Module>& module) = 0;
  virtual std::unique_ptr<Queue> create_queue() = 0;
  // The device is idle.
  virtual cudaError_t configure(const Settings& settings) = 0;

  // The error that ended a launch. It stays until `reset`.
  virtual cudaError_t fault() const = 0;
  // Writes what kernels have printed to stdout.
  virtual void flush_output() = 0;
  // True in a signal handler that interrupted a kernel: waiting for work there would never end.
  virtual bool runs_on_this_thread() const = 0;
  // Forgets the fault, the heap and the settings. The device is idle.
  virtual void reset() = 0;
  // Forgets the fault alone, if the device can go on after one. The device is idle.
  virtual void recover() {}
};

// A device lasts as long as the process, because its threads do.
Device& open_cpu_device();
// A GPU that runs the target's code. Null, with its `obstacle` set, if there is none.
Device* open_gpu_device(Target& target);

}  // namespace anywarp
