// The calls of AMD's HIP runtime, declared from its API reference.
#include <cuda_runtime_api.h>
#include <string.h>

#include "driver.h"

namespace anywarp::gpu {
namespace {

constexpr int kHost = -1;
constexpr int kDirectionFromAddresses = 4;
constexpr unsigned kCoherent = 0x40000000;
constexpr int kStackLimit = 0;
constexpr int kSteadyKilohertz = 10017;

// HIP's numbers. The compute capability is left out: ours follows `__CUDA_ARCH__`.
constexpr std::pair<cudaDeviceAttr, int> kAttributes[] = {
    {cudaDevAttrEccEnabled, 0},
    {cudaDevAttrClockRate, 5},
    {cudaDevAttrConcurrentManagedAccess, 9},
    {cudaDevAttrIntegrated, 16},
    {cudaDevAttrL2CacheSize, 19},
    {cudaDevAttrMaxThreadsPerMultiProcessor, 57},
    {cudaDevAttrGlobalMemoryBusWidth, 59},
    {cudaDevAttrMemoryClockRate, 60},
    {cudaDevAttrMultiProcessorCount, 63},
    {cudaDevAttrPciBusId, 67},
    {cudaDevAttrPciDeviceId, 68},
    {cudaDevAttrPciDomainId, 69},
    {cudaDevAttrMaxRegistersPerBlock, 71},
    {cudaDevAttrReservedSharedMemoryPerBlock, 73},
    {cudaDevAttrMaxSharedMemoryPerBlockOptin, 74},  // a kernel may take it all, unasked
    {cudaDevAttrMaxSharedMemoryPerMultiprocessor, 10002},
};

// What we read of hipDeviceProp_t, as it has been since ROCm 6.0.
struct alignas(8) Properties {
  char name[256];
  cudaUUID_t uuid;
  char others[888];
  char architecture[256];  // "gfx942:sramecc+:xnack-"
  char rest[56];
};

// The calls whose form is not that of `Driver`.
struct {
  Status (*init)(unsigned flags);
  Status (*properties)(Properties*, int device);
  Status (*attribute)(int* value, int attribute, int device);
  Status (*set_device)(int device);
  Status (*set_limit)(int limit, size_t value);
  Status (*allocate_host)(void** pointer, size_t bytes, unsigned flags);
  Status (*copy)(void* to, const void* from, size_t bytes, int direction, StreamHandle*);
  Status (*copy_rows)(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                      size_t height, int direction, StreamHandle*);
  Status (*fill_rows)(void* to, size_t pitch, int value, size_t width, size_t height, StreamHandle*);
  Status (*fill_bytes)(void* to, unsigned char value, size_t count, StreamHandle*);
  Status (*fill_shorts)(void* to, unsigned short value, size_t count, StreamHandle*);
  Status (*fill_words)(void* to, int value, size_t count, StreamHandle*);
  Status (*prefetch)(const void* pointer, size_t bytes, int device, StreamHandle*);
  Status (*load_module)(ModuleHandle**, const void* code);
} hip;

int opened_device;

void bind(Library& library, Driver& driver) {
  library.bind(hip.init, "hipInit");
  library.bind(hip.properties, "hipGetDevicePropertiesR0600");
  library.bind(hip.attribute, "hipDeviceGetAttribute");
  library.bind(hip.set_device, "hipSetDevice");
  library.bind(hip.set_limit, "hipDeviceSetLimit");
  library.bind(hip.allocate_host, "hipHostMalloc");
  library.bind(hip.copy, "hipMemcpyAsync");
  library.bind(hip.copy_rows, "hipMemcpy2DAsync");
  library.bind(hip.fill_rows, "hipMemset2DAsync");
  library.bind(hip.fill_bytes, "hipMemsetD8Async");
  library.bind(hip.fill_shorts, "hipMemsetD16Async");
  library.bind(hip.fill_words, "hipMemsetD32Async");
  library.bind(hip.prefetch, "hipMemPrefetchAsync");
  library.bind(hip.load_module, "hipModuleLoadData");

  library.bind(driver.count_devices, "hipGetDeviceCount");
  library.bind(driver.reset, "hipDeviceReset");
  library.bind(driver.memory_info, "hipMemGetInfo");
  library.bind(driver.allocate, "hipMalloc");
  library.bind(driver.allocate_managed, "hipMallocManaged");
  library.bind(driver.release, "hipFree");
  library.bind(driver.release_host, "hipHostFree");
  library.bind(driver.pin, "hipHostRegister");
  library.bind(driver.unpin, "hipHostUnregister");
  library.bind(driver.find_pinned, "hipHostGetDevicePointer");
  library.bind(driver.create_stream, "hipStreamCreateWithFlags");
  library.bind(driver.destroy_stream, "hipStreamDestroy");
  library.bind(driver.synchronize_stream, "hipStreamSynchronize");
  library.bind(driver.wait_for_event, "hipStreamWaitEvent");
  library.bind(driver.add_callback, "hipStreamAddCallback");
  library.bind(driver.create_event, "hipEventCreateWithFlags");
  library.bind(driver.destroy_event, "hipEventDestroy");
  library.bind(driver.record_event, "hipEventRecord");
  library.bind(driver.query_event, "hipEventQuery");
  library.bind(driver.synchronize_event, "hipEventSynchronize");
  library.bind(driver.elapsed_time, "hipEventElapsedTime");
  library.bind(driver.unload_module, "hipModuleUnload");
  library.bind(driver.find_function, "hipModuleGetFunction");
  library.bind(driver.find_global, "hipModuleGetGlobal");
  library.bind(driver.function_attribute, "hipFuncGetAttribute");
  library.bind(driver.resident_blocks, "hipModuleOccupancyMaxActiveBlocksPerMultiprocessor");
  library.bind(driver.launch_plain, "hipModuleLaunchKernel");
  library.bind(driver.launch_cooperative, "hipModuleLaunchCooperativeKernel");
}

Properties properties_of(int ordinal) {
  Properties properties = {};
  hip.properties(&properties, ordinal);
  return properties;
}

void adapt_device_calls(Driver& driver) {
  // Our code objects run with any of the features that follow the colon.
  driver.architecture = [](int ordinal) {
    Properties properties = properties_of(ordinal);
    return std::string(properties.architecture, strcspn(properties.architecture, ":"));
  };
  driver.open = [](int ordinal) { return hip.set_device(opened_device = ordinal); };
  driver.attribute = [](cudaDeviceAttr attribute, int& value) {
    for (auto [ours, theirs] : kAttributes)
      if (ours == attribute) return !hip.attribute(&value, theirs, opened_device);
    return false;
  };
  driver.identify = [](cudaDeviceProp& described) {
    Properties properties = properties_of(opened_device);
    memcpy(described.name, properties.name, sizeof described.name);
    described.uuid = properties.uuid;
  };
  driver.steady_kilohertz = [] {
    int rate = 0;
    return hip.attribute(&rate, kSteadyKilohertz, opened_device) ? 0 : rate;
  };
  driver.enter = [] { hip.set_device(opened_device); };
  // The other limits are those of `KernelServices`.
  driver.set_limit = [](cudaLimit limit, size_t value) {
    return limit == cudaLimitStackSize ? hip.set_limit(kStackLimit, value) : cudaSuccess;
  };
}

Status fill_row(char* to, Pattern pattern, size_t width, StreamHandle* stream) {
  if (pattern.bytes == 1) return hip.fill_bytes(to, pattern.value, width, stream);
  if (pattern.bytes == 2) return hip.fill_shorts(to, pattern.value, width / 2, stream);
  return hip.fill_words(to, pattern.value, width / 4, stream);
}

void adapt_memory_calls(Driver& driver) {
  // As in CUDA, the host and a running kernel see each other's writes to pinned memory.
  driver.allocate_host = [](void** pointer, size_t bytes, unsigned flags) {
    return hip.allocate_host(pointer, bytes, flags | kCoherent);
  };
  driver.copy = [](void* to, const void* from, size_t bytes, StreamHandle* stream) {
    return hip.copy(to, from, bytes, kDirectionFromAddresses, stream);
  };
  driver.copy_rows = [](Region to, Region from, size_t width, size_t height, StreamHandle* stream) {
    return hip.copy_rows(to.start, to.row_pitch, from.start, from.row_pitch, width, height,
                         kDirectionFromAddresses, stream);
  };
  driver.fill_rows = [](Region to, Pattern pattern, size_t width, size_t height,
                        StreamHandle* stream) {
    if (height > 1 && pattern.bytes == 1)
      return hip.fill_rows(to.start, to.row_pitch, pattern.value, width, height, stream);
    Status status = cudaSuccess;
    for (size_t row = 0; row < height && !status; ++row)
      status = fill_row(to.start + row * to.row_pitch, pattern, width, stream);
    return status;
  };
  driver.prefetch = [](const void* pointer, size_t bytes, bool to_device, StreamHandle* stream) {
    return hip.prefetch(pointer, bytes, to_device ? opened_device : kHost, stream);
  };
}

void adapt_kernel_calls(Driver& driver) {
  driver.load_module = [](ModuleHandle** module, const void* code, size_t, std::string&) {
    return hip.load_module(module, code);
  };
  driver.allow_shared_bytes = [](FunctionHandle*, size_t) { return cudaSuccess; };
}

}  // namespace

const Driver* load_amd_driver(std::string& problem) {
  static Driver driver;
  // ROCm does not always put its folder on the loader's path.
  Library library({"libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6",
                   "/opt/rocm/lib/libamdhip64.so.7", "/opt/rocm/lib/libamdhip64.so.6"});
  bind(library, driver);
  if (!(problem = library.problem()).empty()) return nullptr;
  if (Status status = hip.init(0)) {
    problem = std::string("AMD's HIP runtime did not start: ") + cudaGetErrorString(status);
    return nullptr;
  }
  adapt_device_calls(driver);
  adapt_memory_calls(driver);
  adapt_kernel_calls(driver);
  return &driver;
}

}  // namespace anywarp::gpu
