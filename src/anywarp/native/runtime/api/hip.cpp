// The functions of HIP that differ from CUDA's by more than their names.
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "entry.h"

#include <cuda_runtime.h>

#include <anywarp/hip/c_api.h>

using namespace anywarp;

namespace {

// The flags that choose among AMD's kinds of coherence, for memory and for events.
constexpr unsigned kCoherence = 0xe0000000;

// What HIP code was compiled as: a GPU, a pose, or else the family of its width.
std::string architecture(const Registry& registry, unsigned warp_size) {
  std::string name = registry.target().name;
  for (const auto& binary : registry.binaries())
    if (auto* image = registry.choose_image(*binary); image && strstr(image->device, "gfx"))
      return strstr(image->device, "gfx");
  if (size_t start = name.find("gfx"); start != name.npos) return name.substr(start);
  return warp_size == 64 ? "gfx9-generic" : warp_size == 32 ? "gfx10-3-generic" : name;
}

// The last two digits of "gfx90a" are its minor version and its stepping.
void read_version(hipDeviceProp_t& p) {
  const char* digits = p.gcnArchName + 3;
  if (strncmp(p.gcnArchName, "gfx", 3)) return;
  p.minor = 0;
  if (strchr(digits, '-')) {
    sscanf(digits, "%d-%d", &p.major, &p.minor);
  } else {
    sscanf(digits, *digits == '1' ? "%2d%1d" : "%1d%1d", &p.major, &p.minor);
  }
}

// This is not a call of the API, which would be recorded as the program's.
bool is_pinned(const void* pointer) {
  Process& process = Process::instance();
  Lock lock(process.mutex);
  const Allocation* found =
      process.has_context() ? process.context().allocations.find(pointer) : nullptr;
  return found && found->type == cudaMemoryTypeHost;
}

template <class Read> hipError_t with_properties(int device, Read read) {
  hipDeviceProp_t properties;
  if (hipError_t error = hipGetDeviceProperties(&properties, device)) return error;
  return record(read(properties));
}

template <class T> int as_int(T value) { return value > T(INT_MAX) ? INT_MAX : int(value); }

}  // namespace

extern "C" {

// Errors and versions

const char* hipGetErrorName(hipError_t error) {
  switch (int(error)) {
    case cudaSuccess: return "hipSuccess";
#define __ANYWARP_HIP_ERROR(name, cuda) \
  case hipError##name: return "hipError" #name;
#include <anywarp/hip/errors.h>
#undef __ANYWARP_HIP_ERROR
  }
  return "hipErrorUnknown";
}

const char* hipGetErrorString(hipError_t error) {
  switch (int(error)) {
    case hipErrorProfilerNotInitialized: return "profiler is not initialized";
    case hipErrorInsufficientDriver: return "driver version is insufficient for runtime version";
    case hipErrorNoDevice: return "no ROCm-capable device is detected";
    case hipErrorInvalidKernelFile: return "invalid kernel file";
  }
  const bool is_known = strcmp(hipGetErrorName(error), "hipErrorUnknown") != 0;
  return cudaGetErrorString(is_known ? error : cudaErrorUnknown);
}

hipError_t hipDriverGetVersion(int* version) { return record(answer(version, HIP_VERSION)); }
hipError_t hipRuntimeGetVersion(int* version) { return hipDriverGetVersion(version); }

// Devices

void __hipCompleteProperties(hipDeviceProp_t* properties) {
  hipDeviceProp_t& p = *properties;
  memset(p.gcnArchName, 0, sizeof p - offsetof(hipDeviceProp_t, gcnArchName));
  {
    Process& process = Process::instance();
    Lock lock(process.mutex);
    architecture(process.registry, p.warpSize).copy(p.gcnArchName, sizeof p.gcnArchName - 1);
  }
  read_version(p);
  p.sharedMemPerBlock = smaller(limits::kHipSharedPerBlock, p.sharedMemPerBlockOptin);
  p.sharedMemPerBlockOptin = p.sharedMemPerBlock;
  p.maxSharedMemoryPerMultiProcessor = p.sharedMemPerMultiprocessor;
  p.clockInstructionRate = p.clockRate;
  memset(&p.arch, 0xff, sizeof p.arch);
  p.arch.hasDynamicParallelism = 0;
}

hipError_t __hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
  return with_properties(device, [&](const hipDeviceProp_t& properties) {
    switch (attribute) {
      case hipDeviceAttributeVirtualMemoryManagementSupported:
      case hipDeviceAttributeCanUseStreamWaitValue: return answer(value, 0);
#define __ANYWARP_HIP_ATTRIBUTE(name, member) \
  case hipDeviceAttribute##name: return answer(value, as_int(properties.member));
#include <anywarp/hip/attributes.h>
#undef __ANYWARP_HIP_ATTRIBUTE
    }
    return cudaErrorInvalidValue;
  });
}

hipError_t hipInit(unsigned flags) {
  return with_visible_device([&] { return valid_if(flags == 0); });
}

hipError_t hipDeviceGet(hipDevice_t* device, int ordinal) {
  return with_visible_device(
      [&] { return check_device(ordinal) ? check_device(ordinal) : answer(device, ordinal); });
}

hipError_t hipDeviceGetName(char* name, int length, hipDevice_t device) {
  return with_properties(device, [&](const hipDeviceProp_t& properties) {
    return valid_if(name && length > 0 && snprintf(name, length, "%s", properties.name));
  });
}

hipError_t hipDeviceTotalMem(size_t* bytes, hipDevice_t device) {
  return with_properties(device, [&](const hipDeviceProp_t& properties) {
    return answer(bytes, properties.totalGlobalMem);
  });
}

hipError_t hipDeviceComputeCapability(int* major, int* minor, hipDevice_t device) {
  return with_properties(device, [&](const hipDeviceProp_t& properties) {
    return valid_if(!answer(major, properties.major) && !answer(minor, properties.minor));
  });
}

// Memory

hipError_t hipHostMalloc(void** pointer, size_t bytes, unsigned flags) {
  return cudaHostAlloc(pointer, bytes, flags & ~kCoherence);
}

hipError_t hipExtMallocWithFlags(void** pointer, size_t bytes, unsigned) {
  return cudaMalloc(pointer, bytes);
}

// HIP frees either kind of memory with either function.
hipError_t hipFree(void* pointer) {
  return is_pinned(pointer) ? cudaFreeHost(pointer) : cudaFree(pointer);
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* pointer) {
  cudaPointerAttributes found;
  if (hipError_t error = cudaPointerGetAttributes(&found, pointer)) return error;
  hipPointerAttribute_t all = {found.type,        found.device,
                               found.devicePointer, found.hostPointer,
                               found.type == cudaMemoryTypeManaged, 0};
  if (found.type == cudaMemoryTypeHost) cudaHostGetFlags(&all.allocationFlags, found.hostPointer);
  return record(answer(attributes, all));
}

hipError_t hipMemPrefetchAsync(const void* pointer, size_t bytes, int device, hipStream_t stream) {
  return cudaMemPrefetchAsync(pointer, bytes, device, stream);
}

hipError_t hipMemAdvise(const void* pointer, size_t bytes, hipMemoryAdvise advice, int device) {
  return cudaMemAdvise(pointer, bytes, advice, device);
}

// Copies. The fills are beside CUDA's.

hipError_t hipMemcpyWithStream(void* to, const void* from, size_t bytes, hipMemcpyKind kind,
                               hipStream_t stream) {
  hipError_t error = cudaMemcpyAsync(to, from, bytes, kind, stream);
  return error ? error : cudaStreamSynchronize(stream);
}

#define DEFINE_COPIES(name, kind)                                                                  \
  hipError_t hipMemcpy##name(void* to, const void* from, size_t bytes) {                           \
    return cudaMemcpy(to, from, bytes, kind);                                                      \
  }                                                                                                \
  hipError_t hipMemcpy##name##Async(void* to, const void* from, size_t bytes, hipStream_t queue) { \
    return cudaMemcpyAsync(to, from, bytes, kind, queue);                                          \
  }

DEFINE_COPIES(HtoD, cudaMemcpyHostToDevice)
DEFINE_COPIES(DtoH, cudaMemcpyDeviceToHost)
DEFINE_COPIES(DtoD, cudaMemcpyDeviceToDevice)

// Events

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  return cudaEventCreateWithFlags(event, flags & ~kCoherence);
}

// Graphs, whose functions HIP keeps as they were in CUDA 11

hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus* status,
                                   unsigned long long* id) {
  return cudaStreamGetCaptureInfo(stream, status, id);
}

hipError_t hipGraphInstantiate(hipGraphExec_t* executable, hipGraph_t graph,
                               hipGraphNode_t* culprit, char* log, size_t log_bytes) {
  return cudaGraphInstantiate(executable, graph, culprit, log, log_bytes);
}

hipError_t hipGraphExecUpdate(hipGraphExec_t executable, hipGraph_t graph, hipGraphNode_t* culprit,
                              hipGraphExecUpdateResult* result) {
  return cudaGraphExecUpdate(executable, graph, culprit, result);
}

hipError_t hipGraphGetEdges(hipGraph_t graph, hipGraphNode_t* from, hipGraphNode_t* to,
                            size_t* count) {
  return cudaGraphGetEdges(graph, from, to, count);
}

hipError_t hipGraphAddDependencies(hipGraph_t graph, const hipGraphNode_t* from,
                                   const hipGraphNode_t* to, size_t count) {
  return cudaGraphAddDependencies(graph, from, to, count);
}

hipError_t hipGraphRemoveDependencies(hipGraph_t graph, const hipGraphNode_t* from,
                                      const hipGraphNode_t* to, size_t count) {
  return cudaGraphRemoveDependencies(graph, from, to, count);
}

hipError_t hipGraphNodeGetDependencies(hipGraphNode_t node, hipGraphNode_t* nodes, size_t* count) {
  return cudaGraphNodeGetDependencies(node, nodes, count);
}

hipError_t hipGraphNodeGetDependentNodes(hipGraphNode_t node, hipGraphNode_t* nodes,
                                         size_t* count) {
  return cudaGraphNodeGetDependentNodes(node, nodes, count);
}

}  // extern "C"
