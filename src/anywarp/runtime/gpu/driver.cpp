#include "driver.h"

#include <dlfcn.h>

namespace anywarp::gpu {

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
