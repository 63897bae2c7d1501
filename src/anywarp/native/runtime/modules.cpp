#include "modules.h"

#include <utility>

#include "support/report.h"

namespace anywarp {
namespace {

constexpr uint32_t kDefaultArch = 800;

}  // namespace

cudaError_t Modules::find_function(const void* host, Function*& function, const abi::Dim3* block) {
  auto known = functions_.find(host);
  if (known == functions_.end()) {
    const Registry::Definition* definition = registry_.find_kernel(host);
    if (!definition)
      return host && !registry_.has_hip ? cudaErrorInvalidResourceHandle
                                        : cudaErrorInvalidDeviceFunction;
    const Loaded& loaded = load(*definition->binary);
    if (loaded.error) return loaded.error;
    Kernel kernel = {};
    if (!loaded.module->find_kernel(definition->name, kernel)) {
      report_error("the device code has no kernel `%s`", SourceName(definition->name).text());
      report_help("a kernel must be defined, and a template launched, whatever __CUDA_ARCH__ is");
      return cudaErrorInvalidDeviceFunction;
    }
    Function fresh = {kernel, definition->name, loaded.module.get(), 0,
                      cudaSharedmemCarveoutDefault};
    known = functions_.emplace(host, fresh).first;
  }
  function = &known->second;
  if (!function->failure) function->failure = function->module->complete(function->kernel, block);
  if (function->failure || std::exchange(function->is_complete, true)) return function->failure;
  const size_t most = registry_.has_hip ? limits::kHipSharedPerBlock : limits::kSharedPerBlock;
  function->max_dynamic_shared_bytes =
      most - smaller<size_t>(most, function->kernel.static_shared_bytes);
  return cudaSuccess;
}

cudaError_t Modules::find_variable(const void* host, Variable& variable) {
  auto known = variables_.find(host);
  if (known != variables_.end()) {
    variable = known->second.variable;
    return cudaSuccess;
  }
  // Host code names a managed variable by where it lives.
  for (auto [host_copy, home] : managed_)
    if (home == host && host && host != host_copy) return find_variable(host_copy, variable);
  for (const auto& binary : registry_.binaries())
    for (Binary::Symbol symbol : binary->variables)
      if (symbol.host == host && load(*binary).error) return load(*binary).error;
  return cudaErrorInvalidSymbol;
}

// If its image could not be loaded, the host at least has the copy, and launches say what is wrong.
void* const& Modules::find_managed(void* host) {
  void*& home = managed_[host];
  return home = home ? home : host;
}

uint32_t Modules::cuda_arch() {
  for (const auto& binary : registry_.binaries()) {
    if (!registry_.choose_image(*binary)) continue;
    if (const auto& module = load(*binary).module) return module->cuda_arch();
  }
  return kDefaultArch;
}

void Modules::load_if_it_has_variables(const Binary& binary) {
  if (!binary.variables.empty()) load(binary);
}

void Modules::unload(const Binary& binary, bool may_be_running) {
  auto loaded = loaded_.find(&binary);
  if (loaded == loaded_.end()) return;
  std::unique_ptr<Module>& module = loaded->second.module;
  for (auto it = functions_.begin(); it != functions_.end();)
    it = it->second.module == module.get() ? functions_.erase(it) : std::next(it);
  for (auto it = variables_.begin(); it != variables_.end();) {
    bool is_ours = it->second.module == module.get();
    if (is_ours) allocations_.remove(it->second.variable.address);
    it = is_ours ? variables_.erase(it) : std::next(it);
  }
  if (may_be_running) (void)module.release();
  loaded_.erase(loaded);
}

void Modules::forget_managed(const Binary& binary) {
  for (Binary::Symbol symbol : binary.variables)
    if (managed_.count(symbol.host) && !variables_.count(symbol.host)) managed_[symbol.host] = nullptr;
}

void Modules::reload_all() {
  for (const auto& binary : registry_.binaries()) {
    unload(*binary, false);
    load_if_it_has_variables(*binary);
  }
}

const Modules::Loaded& Modules::load(const Binary& binary) {
  auto [entry, is_new] = loaded_.try_emplace(&binary);
  Loaded& loaded = entry->second;
  if (is_new) {
    loaded.error = open(binary, loaded.module);
    if (!loaded.error) bind_variables(binary, *loaded.module);
  }
  return loaded;
}

cudaError_t Modules::open(const Binary& binary, std::unique_ptr<Module>& module) {
  if (!binary.container) return cudaErrorInvalidKernelImage;
  const ContainerEntry* image = registry_.choose_image(binary);
  if (image) return device_.load(binary.container->code(*image), image->code_bytes, module);
  registry_.explain_missing_image(binary);
  return cudaErrorNoKernelImageForDevice;
}

void Modules::bind_variables(const Binary& binary, Module& module) {
  for (Binary::Symbol symbol : binary.variables) {
    Variable variable;
    auto known = managed_.find(symbol.host);
    bool has_value = known != managed_.end() && known->second;
    if (!module.bind_variable(symbol.name, const_cast<void*>(symbol.host), has_value, variable))
      continue;
    if (!variables_.insert({symbol.host, {variable, &module}}).second) continue;
    if (variable.managed) managed_[symbol.host] = variable.address;
    allocations_.adopt({static_cast<char*>(variable.address), variable.bytes,
                        variable.managed ? cudaMemoryTypeManaged : cudaMemoryTypeDevice,
                        Allocation::Origin::Variable, 0});
  }
}

}  // namespace anywarp
