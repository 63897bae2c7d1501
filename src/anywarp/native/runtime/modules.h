// The registered binaries as one context has loaded them: on first use, or for one that has
// variables at once, since host code built for a CPU reads a managed variable without calling us.
#pragma once

#include <map>

#include "allocations.h"
#include "device.h"
#include "registry.h"

namespace anywarp {

// A kernel, and what the program has set on it.
struct Function {
  Kernel kernel;
  const char* name;
  Module* module;
  size_t max_dynamic_shared_bytes;
  int shared_carveout;
  cudaError_t failure = cudaSuccess;  // of compiling it, which is explained only once
  bool is_complete = false;
};

class Modules {
 public:
  Modules(Device& device, const Registry& registry, Allocations& allocations)
      : device_(device), registry_(registry), allocations_(allocations) {}

  // With a `block`, the function is ready for a launch of that shape.
  cudaError_t find_function(const void* host, Function*& function, const abi::Dim3* block = nullptr);
  cudaError_t find_variable(const void* host, Variable& variable);
  // A record, which lasts for ever, of where a managed variable lives. It is null once forgotten.
  void* const& find_managed(void* host);
  // The __CUDA_ARCH__ of the program's code.
  uint32_t cuda_arch();

  void load_if_it_has_variables(const Binary& binary);
  // Code that may still be running is forgotten, but stays in memory.
  void unload(const Binary& binary, bool may_be_running);
  // For a binary that has been unloaded for good. Another may come to the same addresses.
  void forget_managed(const Binary& binary);
  // Gives every variable its initial value again. As in CUDA, a managed one keeps its value.
  void reload_all();

 private:
  struct Loaded {
    cudaError_t error;
    std::unique_ptr<Module> module;
  };
  struct BoundVariable {
    Variable variable;
    const Module* module;
  };

  const Loaded& load(const Binary& binary);
  cudaError_t open(const Binary& binary, std::unique_ptr<Module>& module);
  void bind_variables(const Binary& binary, Module& module);

  Device& device_;
  const Registry& registry_;
  Allocations& allocations_;
  std::map<const Binary*, Loaded> loaded_;
  std::map<const void*, Function> functions_;
  std::map<const void*, BoundVariable> variables_;
  std::map<const void*, void*> managed_;
};

}  // namespace anywarp
