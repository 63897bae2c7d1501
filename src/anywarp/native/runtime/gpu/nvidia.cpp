// The calls of NVIDIA's driver API, declared from its reference manual.
#include <cuda_runtime_api.h>

#include "driver.h"

namespace anywarp::gpu {
namespace {

constexpr int kHost = -1;
constexpr int kUnifiedMemory = 4;
constexpr int kMaxDynamicSharedBytes = 8;
constexpr int kErrorLog = 5, kErrorLogBytes = 6, kOptimizationLevel = 7;

struct Rows {
  struct Side {
    size_t x, y;
    int memory_type;
    const void *host, *device, *array;
    size_t pitch;
  } from, to;
  size_t width, height;
};

// The calls whose form is not that of `Driver`.
struct {
  Status (*init)(unsigned flags);
  Status (*get_device)(int* device, int ordinal);
  Status (*attribute)(int* value, int attribute, int device);
  Status (*name)(char* name, int length, int device);
  Status (*uuid)(cudaUUID_t* uuid, int device);
  Status (*retain_context)(void** context, int device);
  Status (*reset_context)(int device);
  Status (*set_context)(void* context);
  Status (*copy_rows)(const Rows*, StreamHandle*);
  Status (*fill_bytes)(void* to, unsigned char value, size_t count, StreamHandle*);
  Status (*fill_rows[3])(void* to, size_t pitch, unsigned value, size_t count, size_t height,
                         StreamHandle*);
  Status (*prefetch)(const void* pointer, size_t bytes, int device, StreamHandle*);
  Status (*load_module)(ModuleHandle**, const void* code, unsigned count, int* options, void** values);
  Status (*set_attribute)(FunctionHandle*, int attribute, int value);
  Status (*load_library)(void** library, const void* code, int* options, void** values, unsigned count,
                         int* library_options, void** library_values, unsigned library_count);
  Status (*find_managed)(void** pointer, size_t* bytes, void* library, const char* name);
} cuda;

int opened_device;
void* context;

void bind(Library& library, Driver& driver) {
  library.bind(cuda.init, "cuInit");
  library.bind(cuda.get_device, "cuDeviceGet");
  library.bind(cuda.attribute, "cuDeviceGetAttribute");
  library.bind(cuda.name, "cuDeviceGetName");
  library.bind(cuda.uuid, "cuDeviceGetUuid_v2");
  library.bind(cuda.retain_context, "cuDevicePrimaryCtxRetain");
  library.bind(cuda.reset_context, "cuDevicePrimaryCtxReset_v2");
  library.bind(cuda.set_context, "cuCtxSetCurrent");
  library.bind(cuda.copy_rows, "cuMemcpy2DAsync_v2");
  library.bind(cuda.fill_bytes, "cuMemsetD8Async");
  library.bind(cuda.fill_rows[0], "cuMemsetD2D8Async");
  library.bind(cuda.fill_rows[1], "cuMemsetD2D16Async");
  library.bind(cuda.fill_rows[2], "cuMemsetD2D32Async");
  library.bind(driver.find_range, "cuMemGetAddressRange_v2");
  library.bind(cuda.prefetch, "cuMemPrefetchAsync");
  library.bind(cuda.load_module, "cuModuleLoadDataEx");
  library.bind(cuda.set_attribute, "cuFuncSetAttribute");
  library.bind(cuda.load_library, "cuLibraryLoadData");
  library.bind(cuda.find_managed, "cuLibraryGetManaged");

  library.bind(driver.count_devices, "cuDeviceGetCount");
  library.bind(driver.set_limit, "cuCtxSetLimit");
  library.bind(driver.memory_info, "cuMemGetInfo_v2");
  library.bind(driver.allocate, "cuMemAlloc_v2");
  library.bind(driver.allocate_managed, "cuMemAllocManaged");
  library.bind(driver.allocate_host, "cuMemHostAlloc");
  library.bind(driver.release, "cuMemFree_v2");
  library.bind(driver.release_host, "cuMemFreeHost");
  library.bind(driver.pin, "cuMemHostRegister_v2");
  library.bind(driver.unpin, "cuMemHostUnregister");
  library.bind(driver.copy, "cuMemcpyAsync");
  library.bind(driver.create_stream, "cuStreamCreate");
  library.bind(driver.destroy_stream, "cuStreamDestroy_v2");
  library.bind(driver.synchronize_stream, "cuStreamSynchronize");
  library.bind(driver.wait_for_event, "cuStreamWaitEvent");
  library.bind(driver.add_callback, "cuStreamAddCallback");
  library.bind(driver.create_event, "cuEventCreate");
  library.bind(driver.destroy_event, "cuEventDestroy_v2");
  library.bind(driver.record_event, "cuEventRecord");
  library.bind(driver.query_event, "cuEventQuery");
  library.bind(driver.synchronize_event, "cuEventSynchronize");
  library.bind(driver.elapsed_time, "cuEventElapsedTime");
  library.bind(driver.unload_module, "cuModuleUnload");
  library.bind(driver.find_function, "cuModuleGetFunction");
  library.bind(driver.find_global, "cuModuleGetGlobal_v2");
  library.bind(driver.function_attribute, "cuFuncGetAttribute");
  library.bind(driver.resident_blocks, "cuOccupancyMaxActiveBlocksPerMultiprocessor");
  library.bind(driver.launch_plain, "cuLaunchKernel");
  library.bind(driver.launch_cooperative, "cuLaunchCooperativeKernel");
}

void adapt_device_calls(Driver& driver) {
  driver.architecture = [](int ordinal) {
    int device = 0, major = 0, minor = 0;
    cuda.get_device(&device, ordinal);
    cuda.attribute(&major, cudaDevAttrComputeCapabilityMajor, device);
    cuda.attribute(&minor, cudaDevAttrComputeCapabilityMinor, device);
    return "sm_" + std::to_string(10 * major + minor);
  };
  driver.open = [](int ordinal) {
    Status status = cuda.get_device(&opened_device, ordinal);
    return status ? status : cuda.retain_context(&context, opened_device);
  };
  driver.attribute = [](cudaDeviceAttr attribute, int& value) {
    return !cuda.attribute(&value, attribute, opened_device);
  };
  driver.identify = [](cudaDeviceProp& properties) {
    cuda.name(properties.name, sizeof properties.name, opened_device);
    cuda.uuid(&properties.uuid, opened_device);
  };
  driver.enter = [] { cuda.set_context(context); };
  driver.reset = [] {
    Status status = cuda.reset_context(opened_device);
    return status ? status : cuda.retain_context(&context, opened_device);
  };
}

void adapt_memory_calls(Driver& driver) {
  // What a library defines belongs to the process, and all other memory to the context.
  driver.allocate_variable = [](void** pointer, size_t bytes) {
    std::string code = ".version 8.4\n.target sm_75\n.address_size 64\n"
                       ".visible .global .attribute(.managed) .align 256 .b8 home[" +
                       std::to_string(bytes) + "];\n";
    void* library;
    Status status = cuda.load_library(&library, code.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0);
    return status ? status : cuda.find_managed(pointer, &bytes, library, "home");
  };
  driver.copy_rows = [](Region to, Region from, size_t width, size_t height, StreamHandle* stream) {
    auto side = [](Region region) {
      return Rows::Side{0, 0, kUnifiedMemory, nullptr, region.start, nullptr, region.row_pitch};
    };
    Rows rows = {side(from), side(to), width, height};
    return cuda.copy_rows(&rows, stream);
  };
  driver.fill_rows = [](Region to, Pattern pattern, size_t width, size_t height,
                        StreamHandle* stream) {
    if (height == 1 && pattern.bytes == 1)
      return cuda.fill_bytes(to.start, pattern.value, width, stream);
    return cuda.fill_rows[pattern.bytes / 2](to.start, height == 1 ? width : to.row_pitch,
                                             pattern.value, width / pattern.bytes, height, stream);
  };
  driver.prefetch = [](const void* pointer, size_t bytes, bool to_device, StreamHandle* stream) {
    return cuda.prefetch(pointer, bytes, to_device ? opened_device : kHost, stream);
  };
}

void adapt_kernel_calls(Driver& driver) {
  driver.load_module = [](ModuleHandle** module, const void* code, size_t optimization,
                          std::string& log) {
    char text[2048] = "";
    int options[] = {kErrorLog, kErrorLogBytes, kOptimizationLevel};
    void* values[] = {text, reinterpret_cast<void*>(sizeof text - 1),
                      reinterpret_cast<void*>(optimization)};
    Status status = cuda.load_module(module, code, 3, options, values);
    log = text;
    return status;
  };
  driver.allow_shared_bytes = [](FunctionHandle* function, size_t bytes) {
    return cuda.set_attribute(function, kMaxDynamicSharedBytes, bytes);
  };
}

}  // namespace

const Driver* load_nvidia_driver(std::string& problem) {
  static Driver driver;
  Library library({"libcuda.so.1"});
  bind(library, driver);
  if (!(problem = library.problem()).empty()) return nullptr;
  if (Status status = cuda.init(0)) {
    problem = std::string("NVIDIA's driver did not start: ") + cudaGetErrorString(status);
    return nullptr;
  }
  adapt_device_calls(driver);
  adapt_memory_calls(driver);
  adapt_kernel_calls(driver);
  return &driver;
}

}  // namespace anywarp::gpu
