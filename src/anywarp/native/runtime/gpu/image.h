// A GPU image: tables, then the vendor's code. `anywarp/compiler/gpu/tables.py` writes it.
//
// Places count bytes from the header, and names end in NUL.
// Images are stored in users' binaries: any change to a layout here needs a new version.
#pragma once

#include "kernel_services.h"
#include "managed_homes.h"

namespace anywarp::gpu {

struct KernelRow {
  static constexpr uint32_t kNoCounter = 0xffffffff;

  uint32_t symbol, name;  // as the host registers it, and as the code has it
  uint32_t parameters;    // the place of its abi::Parameter rows
  uint32_t parameter_count, parameter_bytes;
  uint32_t counter_offset;  // where among the parameters it wants a cooperative launch's counter
  uint32_t max_threads;     // from __launch_bounds__, or 0
  uint32_t warp_size;
  uint64_t own_shared_bytes;  // anywarp's, which go behind the launch's dynamic shared memory
};

struct VariableRow {
  uint32_t symbol, name;
  uint32_t redirect;  // if it is managed, the name of the pointer to where it lives; else 0
  uint32_t is_constant;
  uint64_t bytes;
};

// The kernels' rows follow, and then the variables'.
struct ImageHeader {
  static constexpr uint32_t kVersion = 2;

  uint32_t version, cuda_arch;
  uint32_t kernel_count, variable_count;
  uint32_t code, code_bytes;
  uint64_t optimization;  // the level at which the driver is to compile PTX, from 0 to 4
};

// What Kernel::handle points at.
struct LoadedKernel {
  // The driver wants to be told before a kernel takes more dynamic shared memory.
  void allow_shared_bytes(Session& session, size_t bytes) const;

  FunctionHandle* function;
  uint32_t counter_offset;
  mutable size_t allowed_shared_bytes;
};

cudaError_t load_image(Session& session, KernelServices& services, ManagedHomes& homes,
                       const void* image, size_t bytes, std::unique_ptr<Module>& module);

}  // namespace anywarp::gpu
