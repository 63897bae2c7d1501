// The device interface, implemented by this machine's processors.
#include <string.h>

#include "../observer.h"
#include "grid.h"
#include "image.h"
#include "library.h"
#include "machine.h"
#include "worker.h"

namespace anywarp::cpu {
namespace {

// A copy or a fill, cut into pieces that workers can share.
class Transfer final : public ParallelTask {
 public:
  static constexpr size_t kPieceBytes = kMiB;

  struct Plan {
    Region to, from;  // a fill has no `from.start`
    Pattern pattern;
    cudaExtent extent;

    size_t bytes() const { return extent.width * extent.height * extent.depth; }

    // Moves a range of the bytes, counted as if the rows were packed.
    void move(size_t first, size_t end) const {
      while (first < end) {
        size_t x = first % extent.width, row = first / extent.width;
        size_t y = row % extent.height, z = row / extent.height;
        size_t length = smaller(extent.width - x, end - first);
        auto at = [=](Region r) { return r.row(y, z) + x; };
        if (from.start)
          memmove(at(to), at(from), length);
        else if (pattern.bytes == 1 || pattern.value == 0)
          memset(at(to), pattern.value, length);
        else
          for (size_t i = 0; i < length; i += pattern.bytes)
            memcpy(at(to) + i, &pattern.value, pattern.bytes);
        if (observer) observer->moved(at(to), from.start ? at(from) : nullptr, length);
        first += length;
      }
    }
  };

  Transfer(const Plan& plan, const DeviceState& device, std::unique_ptr<char[]> staging)
      : ParallelTask(divide_up(plan.bytes(), kPieceBytes)),
        plan_(plan),
        device_(device),
        staging_(std::move(staging)) {}

  void work(Worker&) override {
    // Neighbouring pieces go together, so that two workers do not fault on one huge page.
    uint64_t step = pieces() >= 16 ? 4 : 1;
    for (Claim piece = claim(step); piece.count && !device_.has_failed(); piece = claim(step)) {
      size_t end = smaller((piece.first + piece.count) * kPieceBytes, plan_.bytes());
      plan_.move(piece.first * kPieceBytes, end);
    }
  }

 private:
  const Plan plan_;
  const DeviceState& device_;
  std::unique_ptr<char[]> staging_;
};

class LibraryCall final : public ParallelTask {
 public:
  LibraryCall(std::shared_ptr<const Computation> computation, DeviceState& device)
      : ParallelTask(1), computation_(std::move(computation)), device_(device) {}

  void work(Worker&) override {
    if (!claim(1).count || device_.has_failed()) return;
    if (cudaError_t fault = computation_->run()) device_.fault = fault;
  }

 private:
  const std::shared_ptr<const Computation> computation_;
  DeviceState& device_;
};

class CpuQueue final : public Queue {
 public:
  CpuQueue(Scheduler& scheduler, DeviceState& device, uint64_t id)
      : scheduler_(scheduler), device_(device), id_(id) {}

  void launch(const Launch& launch) override {
    append(std::make_shared<Grid>(launch, device_, scheduler_.worker_count()));
  }

  void copy(Region to, Region from, cudaExtent extent) override {
    transfer({to, from, {}, extent});
  }

  void copy_staged(Region to, Region from, cudaExtent extent) override {
    const size_t slice = extent.width * extent.height;
    std::unique_ptr<char[]> staging(new char[slice * extent.depth]);
    const Region packed = {staging.get(), extent.width, slice};
    for (size_t z = 0; z < extent.depth; ++z)
      for (size_t y = 0; y < extent.height; ++y)
        memcpy(packed.row(y, z), from.row(y, z), extent.width);
    transfer({to, packed, {}, extent}, std::move(staging));
  }

  void fill(Region to, Pattern pattern, cudaExtent extent) override {
    transfer({to, {}, pattern, extent});
  }

  void call(void (*function)(void*), void* argument) override {
    append(std::make_shared<HostCall>(function, argument));
  }

  void compute(std::shared_ptr<const Computation> computation) override {
    append(std::make_shared<LibraryCall>(std::move(computation), device_));
  }

  void wait_for(const MarkerRef& marker) override {
    if (!marker->reached()) append(std::make_shared<Task>(), static_cast<Task*>(marker.get()));
  }

  MarkerRef timestamp() override {
    append(std::make_shared<Task>());
    return last_;
  }

  MarkerRef end() override { return is_idle() ? nullptr : last_; }

 private:
  bool is_idle() const { return !last_ || last_->reached(); }

  void append(TaskRef task, Task* also_after = nullptr) {
    scheduler_.submit(task, id_, last_.get(), also_after);
    last_ = std::move(task);
  }

  // A small transfer is done on the spot. That is faster, and works even while every worker runs
  // a kernel that polls for it.
  void transfer(const Transfer::Plan& plan, std::unique_ptr<char[]> staging = nullptr) {
    if (!is_idle() || plan.bytes() > Transfer::kPieceBytes)
      append(std::make_shared<Transfer>(plan, device_, std::move(staging)));
    else if (!device_.has_failed())
      plan.move(0, plan.bytes());
  }

  Scheduler& scheduler_;
  DeviceState& device_;
  const uint64_t id_;
  TaskRef last_;
};

class CpuDevice final : public Device {
 public:
  // A checker follows one worker, but the program is shown as many as it would have had.
  CpuDevice()
      : scheduler_(runs_serially ? 1 : worker_count("ANYWARP_WORKERS")),
        total_memory_(physical_memory()) {
    state_.processors = worker_count("ANYWARP_WORKERS");
    reset();
  }

  unsigned processor_count() const override { return state_.processors; }
  MemoryUsage memory_usage() const override { return {memory_.available(), total_memory_}; }

  size_t most_shared_bytes() const override { return limits::kSharedPerBlockOptIn; }

  // Threads, blocks and shared memory limit occupancy. Registers never do.
  uint32_t resident_blocks(const Kernel& kernel, uint32_t threads, size_t shared_bytes) override {
    size_t shared = kernel.static_shared_bytes + shared_bytes + limits::kSharedReserved;
    uint32_t by_shared = limits::kSharedPerProcessor / round_up(shared, limits::kSharedGranule);
    uint32_t by_threads = limits::kThreadsPerProcessor / round_up(threads, kernel.warp_size);
    return smaller(limits::kBlocksPerProcessor, smaller(by_shared, by_threads));
  }

  void* allocate(size_t bytes, cudaMemoryType) override { return memory_.allocate(bytes); }
  void release(void* pointer, size_t bytes, cudaMemoryType) override {
    memory_.release(pointer, bytes);
  }

  bool is_in_module(const void* pointer) const override { return is_in_library(pointer); }

  cudaError_t load(const void* code, size_t bytes, std::unique_ptr<Module>& module) override {
    return load_image(code, bytes, scheduler_, module);
  }

  std::unique_ptr<Queue> create_queue() override {
    return std::make_unique<CpuQueue>(scheduler_, state_, ++queues_created_);
  }

  cudaError_t configure(const Settings& settings) override {
    if (settings.heap_bytes > total_memory_) return cudaErrorMemoryAllocation;
    if (!state_.heap.resize(settings.heap_bytes)) return cudaErrorInvalidValue;
    state_.settings = settings;
    return cudaSuccess;
  }

  cudaError_t fault() const override { return state_.fault; }
  void flush_output() override { state_.output.flush(); }
  bool runs_on_this_thread() const override { return Worker::current(); }

  void recover() override { state_.fault = cudaSuccess; }

  void reset() override {
    recover();
    state_.heap.clear();
    configure(Settings());
  }

 private:
  Scheduler scheduler_;
  DeviceState state_;
  GlobalMemory memory_;
  const size_t total_memory_;
  uint64_t queues_created_ = 0;
};

}  // namespace
}  // namespace anywarp::cpu

anywarp::Device& anywarp::open_cpu_device() { return *new cpu::CpuDevice; }
