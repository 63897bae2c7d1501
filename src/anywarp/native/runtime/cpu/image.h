// Loads a CPU image: an ELF shared object that is held in the program's own memory.
#pragma once

#include "../device.h"

namespace anywarp::cpu {

// What Kernel::handle points to on this device.
struct LoadedKernel {
  const abi::Kernel* kernel;
  unsigned hardware_width;
};

inline const LoadedKernel& loaded_kernel(const Kernel& kernel) {
  return *static_cast<const LoadedKernel*>(kernel.handle);
}

cudaError_t load_image(const void* code, size_t bytes, std::unique_ptr<Module>& module);

// Whether the address is in the code or data of a loaded image.
bool is_in_image(const void* pointer);

}  // namespace anywarp::cpu
