// The device interface, implemented by a GPU's driver.
#include <cuda_runtime_api.h>

#include "../target.h"
#include "image.h"
#include "queue.h"

namespace anywarp::gpu {
namespace {

class GpuDevice final : public Device {
 public:
  explicit GpuDevice(const Driver& driver) : session_(driver) {}

  unsigned processor_count() const override { return attribute(cudaDevAttrMultiProcessorCount); }

  MemoryUsage memory_usage() const override {
    MemoryUsage usage = {};
    session_->memory_info(&usage.available, &usage.total);
    return usage;
  }

  // Which features there are depends on this runtime, so only sizes and rates are the GPU's.
  void describe(cudaDeviceProp& p) const override {
    auto ask = [&](auto& member, cudaDeviceAttr attribute) {
      int value;
      if (session_->attribute(attribute, value)) member = value;
    };
    session_->identify(p);
    p.canUseHostPointerForRegisteredMem = !session_->find_pinned;
    ask(p.major, cudaDevAttrComputeCapabilityMajor);
    ask(p.minor, cudaDevAttrComputeCapabilityMinor);
    ask(p.clockRate, cudaDevAttrClockRate);
    ask(p.maxThreadsPerMultiProcessor, cudaDevAttrMaxThreadsPerMultiProcessor);
    ask(p.maxBlocksPerMultiProcessor, cudaDevAttrMaxBlocksPerMultiprocessor);
    ask(p.regsPerBlock, cudaDevAttrMaxRegistersPerBlock);
    ask(p.regsPerMultiprocessor, cudaDevAttrMaxRegistersPerMultiprocessor);
    ask(p.sharedMemPerBlockOptin, cudaDevAttrMaxSharedMemoryPerBlockOptin);
    ask(p.sharedMemPerMultiprocessor, cudaDevAttrMaxSharedMemoryPerMultiprocessor);
    ask(p.reservedSharedMemPerBlock, cudaDevAttrReservedSharedMemoryPerBlock);
    ask(p.l2CacheSize, cudaDevAttrL2CacheSize);
    ask(p.memoryBusWidth, cudaDevAttrGlobalMemoryBusWidth);
    ask(p.memoryClockRate, cudaDevAttrMemoryClockRate);
    ask(p.asyncEngineCount, cudaDevAttrAsyncEngineCount);
    ask(p.singleToDoublePrecisionPerfRatio, cudaDevAttrSingleToDoublePrecisionPerfRatio);
    ask(p.concurrentManagedAccess, cudaDevAttrConcurrentManagedAccess);
    ask(p.hostNativeAtomicSupported, cudaDevAttrHostNativeAtomicSupported);
    ask(p.hostRegisterReadOnlySupported, cudaDevAttrHostRegisterReadOnlySupported);
    ask(p.integrated, cudaDevAttrIntegrated);
    ask(p.ECCEnabled, cudaDevAttrEccEnabled);
    ask(p.pciDomainID, cudaDevAttrPciDomainId);
    ask(p.pciBusID, cudaDevAttrPciBusId);
    ask(p.pciDeviceID, cudaDevAttrPciDeviceId);
  }

  size_t most_shared_bytes() const override {
    return attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  }

  uint32_t resident_blocks(const Kernel& kernel, uint32_t threads, size_t shared_bytes) override {
    auto& loaded = *static_cast<const LoadedKernel*>(kernel.handle);
    shared_bytes += kernel.own_shared_bytes;
    loaded.allow_shared_bytes(session_, shared_bytes);
    int blocks = 0;
    session_->resident_blocks(&blocks, loaded.function, threads, shared_bytes);
    return blocks;
  }

  void* allocate(size_t bytes, cudaMemoryType type) override {
    void* pointer;
    Status status = type == cudaMemoryTypeDevice ? session_->allocate(&pointer, bytes)
                    : type == cudaMemoryTypeHost
                        ? session_->allocate_host(&pointer, bytes, kPortableAndMapped)
                        : session_->allocate_managed(&pointer, bytes, cudaMemAttachGlobal);
    return status ? nullptr : pointer;
  }

  void release(void* pointer, size_t, cudaMemoryType type) override {
    (type == cudaMemoryTypeHost ? session_->release_host : session_->release)(pointer);
  }

  cudaError_t pin(void* pointer, size_t bytes, unsigned flags) override {
    return session_->pin(pointer, bytes, flags | kPortableAndMapped);
  }
  void unpin(void* pointer) override { session_->unpin(pointer); }
  void* pinned_address(void* pointer) const override { return session_.pinned_address(pointer); }

  bool is_in_module(const void* pointer) const override {
    void* start = nullptr;
    size_t bytes = 0;
    return session_->find_range && !session_->find_range(&start, &bytes, pointer) &&
           uintptr_t(pointer) - uintptr_t(start) < bytes;
  }

  cudaError_t load(const void* code, size_t bytes, std::unique_ptr<Module>& module) override {
    return load_image(session_, services_, homes_, code, bytes, module);
  }

  std::unique_ptr<Queue> create_queue() override { return gpu::create_queue(session_); }

  // The driver refuses to set some limits after their first use, even to what they are.
  cudaError_t configure(const Settings& settings) override {
    for (auto [limit, member] : {std::pair(cudaLimitStackSize, &Settings::stack_bytes),
                                 std::pair(cudaLimitMallocHeapSize, &Settings::heap_bytes),
                                 std::pair(cudaLimitPrintfFifoSize, &Settings::printf_bytes)}) {
      if (settings.*member == settings_.*member) continue;
      if (Status status = session_->set_limit(limit, settings.*member)) return status;
      settings_.*member = settings.*member;
    }
    return services_.configure(settings);
  }

  cudaError_t fault() const override { return session_.fault(); }
  // A driver that serves printf has written its text when a marker was reached.
  void flush_output() override { services_.drain(); }
  bool runs_on_this_thread() const override { return false; }

  void reset() override {
    homes_.save();
    services_.reset();
    session_.reset();
    settings_ = {};
  }

 private:
  int attribute(cudaDeviceAttr attribute) const {
    int value = 0;
    session_->attribute(attribute, value);
    return value;
  }

  Session session_;
  KernelServices services_{session_};
  ManagedHomes homes_{session_};
  Settings settings_;
};

}  // namespace
}  // namespace anywarp::gpu

anywarp::Device* anywarp::open_gpu_device(Target& target) {
  using namespace gpu;
  auto load = target.kind == ContainerEntry::kNvidia ? load_nvidia_driver : load_amd_driver;
  const Driver* driver = load(target.obstacle);
  if (!driver) return nullptr;
  int count = 0;
  if (driver->count_devices(&count)) count = 0;
  std::string seen;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    std::string architecture = driver->architecture(ordinal);
    seen += (ordinal ? ", " : "") + architecture;
    if (!Target(architecture.c_str()).runs(target.name.c_str())) continue;
    if (Status status = driver->open(ordinal)) {
      target.obstacle = std::string("the GPU could not be opened: ") + cudaGetErrorString(status);
      return nullptr;
    }
    target.hardware = architecture;
    return new GpuDevice(*driver);
  }
  target.obstacle = seen.empty() ? "the driver finds no GPU" : "this machine's GPU is " + seen;
  return nullptr;
}
