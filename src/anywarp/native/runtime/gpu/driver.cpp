#include "driver.h"

#include <dlfcn.h>

namespace anywarp::gpu {

Status Driver::launch(FunctionHandle* function, const Launch& launch, void* parameters,
                      StreamHandle* stream) const {
  abi::Dim3 grid = launch.grid, block = launch.block;
  return (launch.cooperative ? launch_cooperative : launch_plain)(
      function, grid.x, grid.y, grid.z, block.x, block.y, block.z, launch.dynamic_shared_bytes,
      stream, &parameters, nullptr);
}

Library::Library(std::initializer_list<const char*> names) {
  for (const char* name : names)
    if (!handle_) handle_ = dlopen(name, RTLD_NOW | RTLD_LOCAL);
  if (!handle_) problem_ = std::string("the GPU's driver, ") + *names.begin() + ", is not installed";
}

void* Library::find(const char* name) {
  void* function = handle_ ? dlsym(handle_, name) : nullptr;
  if (handle_ && !function) problem_ = std::string("the GPU's driver is too old to have ") + name;
  return function;
}

}  // namespace anywarp::gpu
