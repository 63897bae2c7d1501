#include "image.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <map>
#include <vector>

#include "../observer.h"
#include "../support/report.h"
#include "instructions.h"
#include "services.h"

namespace anywarp::cpu {
namespace {

// A CPU has no register budget. This count lets every block size reach full occupancy.
constexpr uint32_t kNominalRegisters = limits::kRegisters / limits::kThreadsPerProcessor;

// The dynamic loader trusts its input, and dies of SIGBUS on a truncated file.
bool is_whole_elf(const char* code, size_t bytes) {
  ElfW(Ehdr) header;
  if (bytes < sizeof header || memcmp(code, ELFMAG, SELFMAG) != 0) return false;
  memcpy(&header, code, sizeof header);
  auto holds = [=](size_t offset, size_t size) {
    return offset <= bytes && size <= bytes - offset;
  };
  ElfW(Phdr) segment;
  if (!holds(header.e_phoff, header.e_phnum * sizeof segment)) return false;
  for (size_t i = 0; i < header.e_phnum; ++i) {
    memcpy(&segment, code + header.e_phoff + i * sizeof segment, sizeof segment);
    if (!holds(segment.p_offset, segment.p_filesz)) return false;
  }
  return true;
}

bool write_all(int file, const char* data, size_t bytes) {
  while (bytes > 0) {
    ssize_t written = write(file, data, bytes);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return false;
    data += written;
    bytes -= written;
  }
  return true;
}

// From the start of each loaded image to its end.
std::map<const void*, const void*>& image_ranges() {
  static auto* ranges = new std::map<const void*, const void*>;
  return *ranges;
}

// Lists the image that holds an address, and returns its start.
const void* list_image(const void* inside) {
  Dl_info info;
  if (!dladdr(inside, &info)) return nullptr;
  auto* start = static_cast<const char*>(info.dli_fbase);
  auto* header = reinterpret_cast<const ElfW(Ehdr)*>(start);
  auto* segments = reinterpret_cast<const ElfW(Phdr)*>(start + header->e_phoff);
  size_t bytes = 0;
  for (size_t i = 0; i < header->e_phnum; ++i)
    bytes = larger<size_t>(bytes, segments[i].p_vaddr + segments[i].p_memsz);
  image_ranges()[start] = start + bytes;
  return start;
}

class Library {
 public:
  Library(const char* code, size_t bytes) {
    open_from_memory(code, bytes);
    if (!handle_) open_from_temporary_file(code, bytes);
    if (handle_ && replace_image) handle_ = replace_image(handle_);
  }
  Library(const Library&) = delete;
  ~Library() {
    if (handle_) dlclose(handle_);
    if (file_ >= 0) close(file_);
  }

  explicit operator bool() const { return handle_; }
  void* find(const char* symbol) const { return dlsym(handle_, symbol); }

 private:
  // The file stays open, because the loader knows a library by its path and would mistake the
  // next image with this descriptor for this one. A debugger needs our process id in the path.
  void open_from_memory(const char* code, size_t bytes) {
    file_ = memfd_create("anywarp-image", MFD_CLOEXEC);
    if (file_ < 0 || !write_all(file_, code, bytes)) return;
    char process[32] = {}, path[64];
    if (readlink("/proc/self", process, sizeof process - 1) < 0) return;
    snprintf(path, sizeof path, "/proc/%s/fd/%d", process, file_);
    if (void* namesake = dlopen(path, RTLD_LAZY | RTLD_NOLOAD))
      dlclose(namesake);
    else
      handle_ = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  }

  void open_from_temporary_file(const char* code, size_t bytes) {
    const char* folder = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/anywarp-image-XXXXXX", folder && *folder ? folder : "/tmp");
    int file = mkostemp(path, O_CLOEXEC);
    if (file < 0 || !write_all(file, code, bytes))
      report_error("cannot write device code to %s: %s", path, strerror(errno));
    else if (!(handle_ = dlopen(path, RTLD_NOW | RTLD_LOCAL)))
      report_error("cannot load device code: %s", dlerror());
    if (file < 0) return;
    close(file);
    unlink(path);
  }

  int file_ = -1;
  void* handle_ = nullptr;
};

class CpuModule final : public Module {
 public:
  CpuModule(const char* code, size_t bytes) : library_(code, bytes) {}
  ~CpuModule() override { image_ranges().erase(start_); }

  cudaError_t connect() {
    if (!library_) return cudaErrorSharedObjectInitFailed;
    image_ = static_cast<const abi::Image*>(library_.find("anywarp_image"));
    if (!image_) {
      report_error("the device code in this program is damaged: it lacks `anywarp_image`");
      return cudaErrorInvalidKernelImage;
    }
    if (image_->version != abi::kImageVersion) {
      report_error("the device code in this program has image version %u, but its runtime reads %u",
                   image_->version, abi::kImageVersion);
      report_help("compile and link the whole program with one version of anywarp");
      return cudaErrorInvalidKernelImage;
    }
    if (!can_run_instructions(static_cast<const char*>(library_.find("anywarp_processor"))))
      return cudaErrorNoKernelImageForDevice;
    start_ = list_image(image_);
    if (image_->services) provide_services(*image_->services);
    for (uint32_t i = 0; i < image_->kernel_count; ++i)
      kernels_.push_back({&image_->kernels[i], image_->hardware_width});
    // A managed variable that the host never registers has no host copy to live in.
    for (uint32_t i = 0; i < image_->variable_count; ++i) {
      const abi::Variable& variable = image_->variables[i];
      if (variable.space == abi::Space::Managed) *variable.redirect = variable.address;
      if (variable.space == abi::Space::Constant) constant_bytes_ += variable.size;
    }
    if (observer) observer->image_loaded(*image_, library_.find("anywarp_checks"));
    return cudaSuccess;
  }

  bool find_kernel(const char* symbol, Kernel& kernel) const override {
    for (const LoadedKernel& loaded : kernels_) {
      const abi::Kernel& found = *loaded.kernel;
      if (strcmp(found.symbol, symbol) != 0) continue;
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
      return true;
    }
    return false;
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
  Library library_;
  const abi::Image* image_ = nullptr;
  const void* start_ = nullptr;
  std::vector<LoadedKernel> kernels_;
  size_t constant_bytes_ = 0;
};

}  // namespace

bool is_in_image(const void* pointer) {
  auto after = image_ranges().upper_bound(pointer);
  return after != image_ranges().begin() && pointer < std::prev(after)->second;
}

cudaError_t load_image(const void* code, size_t bytes, std::unique_ptr<Module>& module) {
  if (!is_whole_elf(static_cast<const char*>(code), bytes)) {
    report_error("the device code in this program is damaged: it is not a whole ELF file");
    return cudaErrorInvalidKernelImage;
  }
  auto loaded = std::make_unique<CpuModule>(static_cast<const char*>(code), bytes);
  if (cudaError_t error = loaded->connect()) return error;
  module = std::move(loaded);
  return cudaSuccess;
}

}  // namespace anywarp::cpu
