#include "grid.h"

#include <stdio.h>
#include <string.h>

#include "../observer.h"
#include "image.h"
#include "simd_executor.h"
#include "worker.h"

namespace anywarp::cpu {
namespace {

constexpr size_t kParameterAlignment = 256;

}  // namespace

Grid::Grid(const Launch& launch, DeviceState& device, unsigned workers)
    : ParallelTask(volume(launch.grid)),
      device_(device),
      kernel_(*loaded_kernel(*launch.kernel).kernel),
      entry_(choose_entry(kernel_, launch.block)),
      hardware_width_(loaded_kernel(*launch.kernel).hardware_width),
      worker_count_(workers),
      parameter_storage_(new char[kernel_.parameter_bytes + kParameterAlignment]) {
  char* parameters = align_up(parameter_storage_.get(), kParameterAlignment);
  for (uint32_t i = 0; i < kernel_.parameter_count; ++i) {
    const abi::Parameter& parameter = kernel_.parameters[i];
    memcpy(parameters + parameter.offset, launch.arguments[i], parameter.size);
  }
  prototype_.size = launch.block;
  prototype_.grid = launch.grid;
  prototype_.dynamic_shared_bytes = launch.dynamic_shared_bytes;
  prototype_.params = parameters;
  prototype_.grid_arrivals = launch.cooperative ? &arrivals_ : nullptr;
  waits_for_later_blocks = launch.cooperative;
  if (observer) ticket_ = observer->launch_submitted();
}

void Grid::work(Worker& worker) {
  bool resumes = worker.is_paused();
  if (device_.has_failed() && !resumes) return;
  if (!worker.prepare()) return fail_for_lack_of_memory();
  worker.grid = this;
  worker.block = nullptr;
  if (observer && resumes) observer->launch_resumed(ticket_, kernel_);
  if (observer && !resumes) observer->launch_started(ticket_, kernel_);
  bool never_waits = entry_.executor == abi::Executor::Simd && !entry_.points;
  Worker::Fault fault = worker.run(never_waits ? run_simd : run_threads);
  if (worker.is_paused()) return observer ? observer->launch_paused() : void();
  if (fault.signal && fail(cudaErrorIllegalAddress))
    explain_fault(worker, fault.signal, fault.address);
  if (observer) observer->launch_ended(device_.fault);
}

bool Grid::set_up(abi::Block& block, Workspace& shared) const {
  block = prototype_;
  block.shared = shared.reserve(kernel_.dynamic_shared_offset + block.dynamic_shared_bytes);
  if (!block.shared) return false;
  block.dynamic_shared = block.shared + kernel_.dynamic_shared_offset;
  return true;
}

abi::Dim3 Grid::block_index(uint64_t number) const {
  abi::Dim3 size = prototype_.grid;
  if (number < size.x) return {uint32_t(number), 0, 0};
  uint64_t row = number / size.x;
  return {uint32_t(number % size.x), uint32_t(row % size.y), uint32_t(row / size.y)};
}

bool Grid::fail(cudaError_t error) {
  cudaError_t none = cudaSuccess;
  return device_.fault.compare_exchange_strong(none, error);
}

void Grid::fail_for_lack_of_memory() {
  if (fail(cudaErrorLaunchOutOfResources))
    report_error("no memory is left for the threads of %s", BlockName(*this, nullptr).text());
}

void Grid::explain_fault(const Worker& worker, int signal, const void* address) const {
  BlockName where(*this, worker.block);
  if (signal == SIGILL) {
    report_error("illegal instruction in %s", where.text());
    report_help("the kernel reached undefined behaviour, or was built for another processor");
  } else if (signal == SIGFPE) {
    report_error("arithmetic fault in %s", where.text());
  } else if (worker.is_stack_guard(address)) {
    report_error("stack overflow in %s", where.text());
    report_help("recurse less deeply, or raise cudaLimitStackSize with cudaDeviceSetLimit");
  } else {
    report_error("illegal memory access at address 0x%llx in %s",
                 reinterpret_cast<unsigned long long>(address), where.text());
  }
}

BlockName::BlockName(const Grid& grid, const abi::Block* block) {
  int length = snprintf(text_, sizeof text_, "kernel `%.900s`",
                        SourceName(grid.kernel().symbol).text());
  if (block)
    snprintf(text_ + length, sizeof text_ - length, ", block (%u,%u,%u)", block->index.x,
             block->index.y, block->index.z);
}

}  // namespace anywarp::cpu
