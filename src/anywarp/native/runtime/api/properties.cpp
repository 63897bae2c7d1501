// What the device says about itself: an H100's limits, with this device's width and size.
#include <stdio.h>

#include <initializer_list>

#include "../observer.h"
#include "entry.h"

using namespace anywarp;

namespace {

// A translation unit that was compiled without a mode.
constexpr unsigned kNoWidth = 0;

void set(int* array, std::initializer_list<uint32_t> values) {
  for (uint32_t value : values) *array++ = value;
}

void describe_execution(cudaDeviceProp& p) {
  p.maxThreadsPerBlock = limits::kThreadsPerBlock;
  set(p.maxThreadsDim, {limits::kBlockSize.x, limits::kBlockSize.y, limits::kBlockSize.z});
  set(p.maxGridSize, {limits::kGridSize.x, limits::kGridSize.y, limits::kGridSize.z});
  p.maxThreadsPerMultiProcessor = limits::kThreadsPerProcessor;
  p.maxBlocksPerMultiProcessor = limits::kBlocksPerProcessor;
  p.regsPerBlock = p.regsPerMultiprocessor = limits::kRegisters;
  p.concurrentKernels = p.streamPrioritiesSupported = p.computePreemptionSupported = 1;
  p.cooperativeLaunch = p.deviceOverlap = 1;
  p.asyncEngineCount = 3;
  p.clockRate = 1000000;  // in kHz: a cycle is a nanosecond
  p.singleToDoublePrecisionPerfRatio = 2;
  p.deviceNumaId = p.hostNumaId = -1;
}

void describe_memory(cudaDeviceProp& p) {
  p.totalConstMem = 64 * kKiB;
  p.memPitch = limits::kPitch;
  p.sharedMemPerBlock = limits::kSharedPerBlock;
  p.sharedMemPerBlockOptin = limits::kSharedPerBlockOptIn;
  p.sharedMemPerMultiprocessor = limits::kSharedPerProcessor;
  p.reservedSharedMemPerBlock = limits::kSharedReserved;
  p.l2CacheSize = limits::kCacheBytes;
  p.memoryBusWidth = 5120;
  p.memoryClockRate = 2619000;
  p.globalL1CacheSupported = p.localL1CacheSupported = 1;
  p.unifiedAddressing = p.canMapHostMemory = p.managedMemory = p.concurrentManagedAccess = 1;
  p.hostRegisterSupported = p.hostRegisterReadOnlySupported = 1;
  p.canUseHostPointerForRegisteredMem = p.memoryPoolsSupported = 1;
}

void describe_textures(cudaDeviceProp& p) {
  p.textureAlignment = p.surfaceAlignment = limits::kPitchAlignment;
  p.texturePitchAlignment = 32;
  p.maxTexture1D = 131072;
  p.maxTexture1DLinear = 1 << 28;
  p.maxTexture1DMipmap = p.maxTextureCubemap = p.maxSurface1D = p.maxSurfaceCubemap = 32768;
  for (int* sizes : {p.maxTexture1DLayered, p.maxSurface1DLayered}) set(sizes, {32768, 2048});
  for (int* sizes : {p.maxTexture2D, p.maxSurface2D}) set(sizes, {131072, 65536});
  for (int* sizes : {p.maxTexture2DMipmap, p.maxTexture2DGather}) set(sizes, {32768, 32768});
  for (int* sizes : {p.maxTexture2DLayered, p.maxSurface2DLayered})
    set(sizes, {32768, 32768, 2048});
  for (int* sizes : {p.maxTexture3D, p.maxSurface3D}) set(sizes, {16384, 16384, 16384});
  for (int* sizes : {p.maxTextureCubemapLayered, p.maxSurfaceCubemapLayered})
    set(sizes, {32768, 2046});
  set(p.maxTexture2DLinear, {131072, 65000, 2097120});
  set(p.maxTexture3DAlt, {8192, 8192, 32768});
}

// A unit in native mode was compiled for the widest of its targets, and sees the one that runs.
unsigned reported_warp_size(const Registry& registry, unsigned compiled_for) {
  if (compiled_for == kNoWidth) return registry.shared_warp_size();
  return smaller(compiled_for, registry.hardware_width());
}

cudaError_t get_properties(cudaDeviceProp* properties, int device, unsigned compiled_for) {
  return with_any_context([&](Context& context) {
    if (!properties) return cudaErrorInvalidValue;
    if (cudaError_t error = check_device(device)) return error;
    const Registry& registry = Process::instance().registry;
    cudaDeviceProp& p = *properties = {};
    snprintf(p.name, sizeof p.name, "anywarp %s", registry.target().name.c_str());
    snprintf(p.uuid.bytes, sizeof p.uuid.bytes, "anywarp-cpu%u", registry.hardware_width() % 100);
    p.warpSize = reported_warp_size(registry, compiled_for);
    uint32_t arch = context.modules.cuda_arch();
    p.major = arch / 100;
    p.minor = arch / 10 % 10;
    p.multiProcessorCount = context.device.processor_count();
    p.totalGlobalMem = context.device.memory_usage().total;
    describe_execution(p);
    describe_memory(p);
    describe_textures(p);
    context.device.describe(p);
    return cudaSuccess;
  });
}

cudaError_t get_attribute(int* result, cudaDeviceAttr attribute, int device,
                          unsigned compiled_for) {
  cudaDeviceProp properties;
  if (cudaError_t error = get_properties(&properties, device, compiled_for)) return error;
  if (observer && attribute == cudaDevAttrWarpSize) observer->width_told(true);
  switch (attribute) {
#define __ANYWARP_ATTRIBUTE(name, value, member) \
  case name: return record(answer(result, properties.member));
#include <anywarp/device_attributes.h>
#undef __ANYWARP_ATTRIBUTE
  }
  return record(cudaErrorInvalidValue);
}

}  // namespace

// cuda_runtime_api.h sends each translation unit to the pair for its own width.
#define DEFINE_QUERIES(suffix, width)                                                           \
  extern "C" cudaError_t cudaGetDeviceProperties##suffix(cudaDeviceProp* result, int device) { \
    if (observer) observer->width_told(false);                                                  \
    return get_properties(result, device, width);                                               \
  }                                                                                             \
  extern "C" cudaError_t cudaDeviceGetAttribute##suffix(int* result, cudaDeviceAttr attribute,  \
                                                        int device) {                           \
    return get_attribute(result, attribute, device, width);                                     \
  }

DEFINE_QUERIES(, kNoWidth)
DEFINE_QUERIES(_warp8, 8)
DEFINE_QUERIES(_warp16, 16)
DEFINE_QUERIES(_warp32, 32)
DEFINE_QUERIES(_warp64, 64)
