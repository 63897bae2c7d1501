// Loads a CPU image, and the code of its kernels that are compiled at their launch.
#pragma once

#include "../device.h"

namespace anywarp::cpu {

class Scheduler;

// What Kernel::handle points to on this device, once the kernel is complete.
struct LoadedKernel {
  const abi::Kernel* kernel;
  unsigned hardware_width;
};

inline const LoadedKernel& loaded_kernel(const Kernel& kernel) {
  return *static_cast<const LoadedKernel*>(kernel.handle);
}

// The first that fits the block.
const abi::Entry& choose_entry(const abi::Kernel& kernel, abi::Dim3 block);

cudaError_t load_image(const void* code, size_t bytes, Scheduler& scheduler,
                       std::unique_ptr<Module>& module);

}  // namespace anywarp::cpu
