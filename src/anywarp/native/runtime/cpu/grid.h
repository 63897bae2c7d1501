// One launch: a task whose pieces are its blocks.
#pragma once

#include "../support/report.h"
#include "memory.h"
#include "output.h"
#include "scheduler.h"

namespace anywarp::cpu {

// What all work on one device shares.
struct DeviceState {
  std::atomic<cudaError_t> fault{cudaSuccess};
  unsigned processors;  // as the program sees them
  Settings settings;
  Output output;
  Heap heap;

  bool has_failed() const { return fault.load(std::memory_order_relaxed) != cudaSuccess; }
};

class Grid final : public ParallelTask {
 public:
  Grid(const Launch& launch, DeviceState& device, unsigned workers);

  void work(Worker& worker) override;

  const abi::Kernel& kernel() const { return kernel_; }
  const abi::Entry& entry() const { return entry_; }
  abi::Dim3 size() const { return prototype_.grid; }
  unsigned hardware_width() const { return hardware_width_; }
  unsigned worker_count() const { return worker_count_; }
  DeviceState& device() const { return device_; }

  // Fills in all of a block but its index and scratch. False when memory has run out.
  bool set_up(abi::Block& block, Workspace& shared) const;
  abi::Dim3 block_index(uint64_t number) const;

  // Stops the device. True for the first failure only, which the caller then explains.
  bool fail(cudaError_t error);
  void fail_for_lack_of_memory();

  // How often a worker has given all its blocks a turn in which no thread finished.
  std::atomic<uint64_t> stalls{0};
  // How many blocks are known to have finished. Workers add theirs when they claim or stall.
  std::atomic<uint64_t> finished{0};
  // Whether a block has stalled with all earlier ones finished, and so may need later ones.
  std::atomic<bool> waits_for_later_blocks{false};

 private:
  void explain_fault(const Worker& worker, int signal, const void* address) const;

  DeviceState& device_;
  const abi::Kernel& kernel_;
  const abi::Entry& entry_;
  const unsigned hardware_width_, worker_count_;
  uint64_t ticket_ = 0;  // the observer's name for this launch
  abi::Block prototype_ = {};
  uint64_t arrivals_ = 0;
  std::unique_ptr<char[]> parameter_storage_;
};

// "kernel `scan`, block (3,0,0)", for reports.
class BlockName {
 public:
  BlockName(const Grid& grid, const abi::Block* block);
  const char* text() const { return text_; }

 private:
  char text_[1024];
};

}  // namespace anywarp::cpu
