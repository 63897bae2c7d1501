#include "image.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <list>
#include <vector>

#include "../observer.h"
#include "../support/report.h"
#include "compiler.h"
#include "instructions.h"
#include "library.h"
#include "scheduler.h"
#include "services.h"

namespace anywarp::cpu {
namespace {

// A CPU has no register budget. This count lets every block size reach full occupancy.
constexpr uint32_t kNominalRegisters = limits::kRegisters / limits::kThreadsPerProcessor;
// As when `anywarp run` cannot build a program.
constexpr int kCompileFailureStatus = 2;

void describe(const LoadedKernel& loaded, Kernel& kernel) {
  const abi::Kernel& found = *loaded.kernel;
  kernel.handle = &loaded;
  kernel.parameters = found.parameters;
  kernel.parameter_count = found.parameter_count;
  kernel.parameter_bytes = found.parameter_bytes;
  kernel.static_shared_bytes = found.static_shared_bytes;
  kernel.private_bytes = found.private_bytes;
  kernel.registers = kNominalRegisters;
  kernel.max_threads = limits::kThreadsPerBlock;
  if (found.max_threads) kernel.max_threads = smaller(kernel.max_threads, found.max_threads);
  kernel.declared_threads = kernel.max_threads;
  kernel.warp_size = found.warp_size;
}

class CpuModule final : public Module {
 public:
  explicit CpuModule(Scheduler& scheduler) : scheduler_(scheduler) {}

  cudaError_t open(std::string code) {
    if (cudaError_t error = open_image(std::move(code))) return error;
    const bool is_jit = image_->flags & abi::kJit;
    const bool can_serve = is_jit || wanted_tool == abi::Instrumentation::Counters;
    tool_ = can_serve && wanted_tool != abi::Instrumentation::None ? wanted_tool : image_->tool;
    // Its variables hold the addresses of functions that lack the tool's hooks.
    if (tool_ != image_->tool && image_->flags & abi::kFunctionPointers) {
      if (!obtain_code({*image_, tool_, CodeRequest::kWholeImage}, scheduler_, code)) return fail();
      if (cudaError_t error = open_image(std::move(code))) return error;
    }
    const bool runs_own_code = tool_ == image_->tool && image_->unit_count > 0;
    if (runs_own_code && !can_run_instructions(libraries_.front().find<char>("anywarp_processor")))
      return cudaErrorNoKernelImageForDevice;

    provide_services(*image_->services);
    // A managed variable that the host never registers has no host copy to live in.
    for (uint32_t i = 0; i < image_->variable_count; ++i) {
      const abi::Variable& variable = image_->variables[i];
      if (variable.space == abi::Space::Managed) *variable.redirect = variable.address;
      if (variable.space == abi::Space::Constant) constant_bytes_ += variable.size;
    }
    compiled_.resize(image_->kernel_count);
    if (observer) observer->image_loaded(*image_);
    for (uint32_t i = 0; runs_own_code && i < image_->unit_count; ++i) add_unit(*image_->units[i]);
    return cudaSuccess;
  }

  bool find_kernel(const char* symbol, Kernel& kernel) const override {
    kernel.number = number_of(symbol);
    return kernel.number < image_->kernel_count;
  }

  cudaError_t complete(Kernel& kernel, const abi::Dim3* block) override {
    for (const LoadedKernel& loaded : compiled_[kernel.number])
      if (!block || choose_entry(*loaded.kernel, *block).run)
        return describe(loaded, kernel), cudaSuccess;

    std::string code;
    if (!obtain_code({*image_, tool_, int(kernel.number), block}, scheduler_, code)) return fail();
    const uint64_t start = now_nanoseconds();
    const bool was_idle = scheduler_.is_idle();
    const Library* library = add_library(std::move(code), false);
    if (!library) return cudaErrorSharedObjectInitFailed;
    if (compiled_[kernel.number].empty()) warn(library->find<char>("anywarp_warnings"));
    add_unit(**library->find<const abi::Unit*>("anywarp_unit"));
    describe(compiled_[kernel.number].back(), kernel);
    if (was_idle) scheduler_.stop_clock_for(now_nanoseconds() - start);
    return cudaSuccess;
  }

  bool bind_variable(const char* symbol, void* host_copy, bool has_value, Variable& variable) override {
    for (uint32_t i = 0; i < image_->variable_count; ++i) {
      const abi::Variable& found = image_->variables[i];
      if (strcmp(found.symbol, symbol) != 0) continue;
      variable = {found.address, found.size, found.space == abi::Space::Managed};
      if (variable.managed) {
        if (!has_value) memcpy(host_copy, found.address, found.size);
        variable.address = *found.redirect = host_copy;
      }
      return true;
    }
    return false;
  }

  uint32_t cuda_arch() const override { return image_->cuda_arch; }
  size_t constant_bytes() const override { return constant_bytes_; }

 private:
  cudaError_t open_image(std::string code) {
    if (!is_whole_elf(code)) {
      report_error("the device code in this program is damaged: it is not a whole ELF file");
      return cudaErrorInvalidKernelImage;
    }
    snprintf(identity_, sizeof identity_, "%016llx",
             static_cast<unsigned long long>(now_nanoseconds()));
    const Library* library = add_library(std::move(code), true);
    if (!library) return cudaErrorSharedObjectInitFailed;
    if ((image_ = library->find<abi::Image>("anywarp_image"))) return cudaSuccess;
    report_error("the device code in this program is damaged: it lacks `anywarp_image`");
    return cudaErrorInvalidKernelImage;
  }

  // The image and the libraries that need it all get a name for it that no other image has.
  const Library* add_library(std::string code, bool is_image) {
    const size_t digits = sizeof identity_ - 1, length = sizeof abi::kSoname - 1;
    if (size_t at = code.find(abi::kSoname); at != code.npos)
      code.replace(at + length - digits, digits, identity_);
    if (libraries_.emplace_front(code, is_image)) return &libraries_.front();
    libraries_.pop_front();
    return nullptr;
  }

  void add_unit(const abi::Unit& unit) {
    for (const abi::Kernel* kernel = unit.kernels; kernel != unit.kernels + unit.kernel_count; ++kernel)
      compiled_[number_of(kernel->symbol)].push_back({kernel, image_->hardware_width});
    if (observer) observer->unit_loaded(*image_, unit);
  }

  uint32_t number_of(const char* symbol) const {
    uint32_t number = 0;
    while (number < image_->kernel_count && strcmp(image_->kernel_symbols[number], symbol)) ++number;
    return number;
  }

  // The instances of a template give the same warnings.
  void warn(const char* text) {
    if (warnings_.find(text) != warnings_.npos) return;
    warnings_ += text;
    fputs(text, stderr);  // the compiler has made it printable
  }

  cudaError_t fail() const {
    if (!(image_->flags & abi::kExitsOnError)) return cudaErrorInvalidPtx;
    fflush(nullptr);
    _exit(kCompileFailureStatus);
  }

  Scheduler& scheduler_;
  std::list<Library> libraries_;  // the newest first, which is the order to unload them in
  char identity_[17] = {};
  const abi::Image* image_ = nullptr;
  abi::Instrumentation tool_ = abi::Instrumentation::None;
  std::vector<std::list<LoadedKernel>> compiled_;  // for each kernel, a table for each library
  std::string warnings_;
  size_t constant_bytes_ = 0;
};

}  // namespace

const abi::Entry& choose_entry(const abi::Kernel& kernel, abi::Dim3 block) {
  bool is_one_row = block.y == 1 && block.z == 1;
  const abi::Entry* entry = kernel.entries;
  const abi::Entry* last = entry + kernel.entry_count - 1;
  while (entry != last && block.x % (is_one_row ? entry->length_multiple : entry->row_multiple))
    ++entry;
  return *entry;
}

cudaError_t load_image(const void* code, size_t bytes, Scheduler& scheduler,
                       std::unique_ptr<Module>& module) {
  auto loaded = std::make_unique<CpuModule>(scheduler);
  if (cudaError_t error = loaded->open({static_cast<const char*>(code), bytes})) return error;
  module = std::move(loaded);
  return cudaSuccess;
}

}  // namespace anywarp::cpu
