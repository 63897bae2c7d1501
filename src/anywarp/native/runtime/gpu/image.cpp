#include "image.h"

#include <cuda_runtime_api.h>
#include <string.h>

#include <list>

#include "../support/report.h"

namespace anywarp::gpu {
namespace {

template <class Row> struct Table {
  const Row *first, *last;
  const Row* begin() const { return first; }
  const Row* end() const { return last; }
};

class Image {
 public:
  Image(const void* start, size_t bytes) : start_(static_cast<const char*>(start)), bytes_(bytes) {}

  template <class T = char> const T* at(size_t place) const {
    return reinterpret_cast<const T*>(start_ + place);
  }
  const ImageHeader& header() const { return *at<ImageHeader>(0); }
  Table<KernelRow> kernels() const {
    auto* first = at<KernelRow>(sizeof(ImageHeader));
    return {first, first + header().kernel_count};
  }
  Table<VariableRow> variables() const {
    auto* first = reinterpret_cast<const VariableRow*>(kernels().end());
    return {first, first + header().variable_count};
  }

  template <class Row> const Row* find(Table<Row> table, const char* symbol) const {
    for (const Row& row : table)
      if (!strcmp(at(row.symbol), symbol)) return &row;
    return nullptr;
  }

  // The code comes last and ends in NUL, so every name that starts before it has an end.
  bool is_whole() const {
    const uint64_t code = header().code;
    uint64_t rows = uint64_t(header().kernel_count) * sizeof(KernelRow) +
                    uint64_t(header().variable_count) * sizeof(VariableRow);
    if (code + header().code_bytes + 1 != bytes_ || *at(bytes_ - 1) || sizeof(ImageHeader) + rows > code)
      return false;
    for (const KernelRow& row : kernels())
      if (larger(row.symbol, row.name) >= code ||
          row.parameters + row.parameter_count * sizeof(abi::Parameter) > code)
        return false;
    for (const VariableRow& row : variables())
      if (larger(larger(row.symbol, row.name), row.redirect) >= code) return false;
    return true;
  }

 private:
  const char* start_;
  size_t bytes_;
};

class GpuModule final : public Module {
 public:
  GpuModule(Session& session, ManagedHomes& homes, Image image, ModuleHandle* handle)
      : session_(session), homes_(homes), image_(image), handle_(handle), epoch_(session.epoch()) {
    // A managed variable that the host never registers stays in device memory.
    for (const VariableRow& row : image_.variables())
      if (row.redirect) redirect(row, global(row.name));
  }

  ~GpuModule() override {
    if (epoch_ == session_.epoch()) session_->unload_module(handle_);
  }

  Status connect(KernelServices& services) {
    const VariableRow* row = image_.find(image_.variables(), "anywarp.services");
    if (!row) return cudaSuccess;
    return services.connect(global(row->name), image_.find(image_.variables(), "anywarp.heap"));
  }

  bool find_kernel(const char* symbol, Kernel& kernel) const override {
    const KernelRow* row = image_.find(image_.kernels(), symbol);
    FunctionHandle* function;
    if (!row || !session_.check(session_->find_function(&function, handle_, image_.at(row->name))))
      return false;
    auto ask = [&](FunctionAttribute attribute) {
      int value = 0;
      session_->function_attribute(&value, attribute, function);
      return uint32_t(value);
    };
    kernel.handle = &kernels_.emplace_back(LoadedKernel{function, row->counter_offset, 0});
    kernel.parameters = image_.at<abi::Parameter>(row->parameters);
    kernel.parameter_count = row->parameter_count;
    kernel.parameter_bytes = row->parameter_bytes;
    kernel.static_shared_bytes = ask(FunctionAttribute::SharedBytes);
    kernel.own_shared_bytes = row->own_shared_bytes;
    kernel.private_bytes = ask(FunctionAttribute::PrivateBytes);
    kernel.registers = ask(FunctionAttribute::Registers);
    kernel.max_threads = ask(FunctionAttribute::MaxThreads);
    kernel.declared_threads = row->max_threads ? row->max_threads : limits::kThreadsPerBlock;
    kernel.warp_size = row->warp_size;
    return true;
  }

  bool bind_variable(const char* symbol, void* host_copy, bool has_value, Variable& variable) override {
    const VariableRow* row = image_.find(image_.variables(), symbol);
    if (!row) return false;
    variable = {global(row->name), row->bytes, row->redirect != 0};
    if (!variable.managed) return variable.address;
    void* kept = has_value ? homes_.find(host_copy) : nullptr;
    variable.address = kept ? kept : homes_.make(host_copy, row->bytes);
    if (!variable.address) return false;
    if (!kept) copy_now(variable.address, global(row->name), row->bytes);
    redirect(*row, variable.address);
    return true;
  }

  uint32_t cuda_arch() const override { return image_.header().cuda_arch; }

  size_t constant_bytes() const override {
    size_t total = 0;
    for (const VariableRow& row : image_.variables()) total += row.is_constant ? row.bytes : 0;
    return total;
  }

 private:
  void* global(uint32_t name) const {
    void* address = nullptr;
    size_t bytes;
    session_.check(session_->find_global(&address, &bytes, handle_, image_.at(name)));
    return address;
  }

  void redirect(const VariableRow& row, void* home) {
    copy_now(global(row.redirect), &home, sizeof home);
  }

  void copy_now(void* to, const void* from, size_t bytes) {
    session_.check(session_->copy(to, from, bytes, nullptr));
    session_.check(session_->synchronize_stream(nullptr));
  }

  Session& session_;
  ManagedHomes& homes_;
  const Image image_;
  ModuleHandle* const handle_;
  const unsigned epoch_;
  mutable std::list<LoadedKernel> kernels_;
};

}  // namespace

void LoadedKernel::allow_shared_bytes(Session& session, size_t bytes) const {
  if (bytes > allowed_shared_bytes && !session->allow_shared_bytes(function, bytes))
    allowed_shared_bytes = bytes;
}

cudaError_t load_image(Session& session, KernelServices& services, ManagedHomes& homes,
                       const void* start, size_t bytes, std::unique_ptr<Module>& module) {
  Image image(start, bytes);
  if (bytes >= sizeof(ImageHeader) && image.header().version != ImageHeader::kVersion) {
    report_error("the GPU code in this program has image version %u, but its runtime reads %u",
                 image.header().version, ImageHeader::kVersion);
    report_help("compile and link the whole program with one version of anywarp");
    return cudaErrorInvalidKernelImage;
  }
  if (bytes < sizeof(ImageHeader) || !image.is_whole()) {
    report_error("the GPU code in this program is damaged");
    return cudaErrorInvalidKernelImage;
  }
  ModuleHandle* handle;
  std::string log;
  if (Status status = session->load_module(&handle, image.at(image.header().code),
                                           image.header().optimization, log)) {
    report_error("the GPU's driver refused this program's code: %s%s%s", cudaGetErrorString(status),
                 log.empty() ? "" : "\n", log.c_str());
    return status;
  }
  auto loaded = std::make_unique<GpuModule>(session, homes, image, handle);
  if (Status status = loaded->connect(services)) {
    report_error("the GPU has no room for printf's buffer or malloc's heap: %s",
                 cudaGetErrorString(status));
    return status;
  }
  module = std::move(loaded);
  return cudaSuccess;
}

}  // namespace anywarp::gpu
