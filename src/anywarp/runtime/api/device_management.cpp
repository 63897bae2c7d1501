// Choosing, configuring, synchronising and resetting the device.
#include <cuda_profiler_api.h>
#include <stdio.h>

#include "entry.h"

using namespace anywarp;

namespace {

size_t* find_limit(Preferences& preferences, cudaLimit limit) {
  switch (limit) {
    case cudaLimitStackSize: return &preferences.device.stack_bytes;
    case cudaLimitMallocHeapSize: return &preferences.device.heap_bytes;
    case cudaLimitPrintfFifoSize: return &preferences.device.printf_bytes;
    case cudaLimitDevRuntimePendingLaunchCount: return &preferences.pending_launches;
    case cudaLimitMaxL2FetchGranularity: return &preferences.fetch_granularity;
    case cudaLimitPersistingL2CacheSize: return &preferences.persisting_cache_bytes;
    default: return nullptr;
  }
}

}  // namespace

cudaError_t cudaDriverGetVersion(int* version) { return record(answer(version, CUDART_VERSION)); }
cudaError_t cudaRuntimeGetVersion(int* version) { return record(answer(version, CUDART_VERSION)); }

cudaError_t cudaGetDeviceCount(int* count) { return record(answer(count, 1)); }
cudaError_t cudaGetDevice(int* device) { return record(answer(device, 0)); }
cudaError_t cudaSetDevice(int device) { return record(check_device(device)); }

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
  if (cudaError_t error = cudaSetDevice(device)) return error;
  return flags & cudaInitDeviceFlagsAreValid ? cudaSetDeviceFlags(device_flags) : cudaSuccess;
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wanted) {
  return record(wanted ? answer(device, 0) : cudaErrorInvalidValue);
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return with_context([&](Context& context) { return answer(flags, context.preferences.flags); });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return with_context([&](Context& context) {
    if (!has_only(flags, cudaDeviceMask) || count_bits(flags & cudaDeviceScheduleMask) > 1)
      return cudaErrorInvalidValue;
    context.preferences.flags = flags | cudaDeviceMapHost;
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int length, int device) {
  if (!text || length <= 0) return record(cudaErrorInvalidValue);
  return with_any_context([&](Context& context) {
    cudaDeviceProp p = {};
    context.device.describe(p);
    snprintf(text, length, "%04X:%02X:%02X.0", p.pciDomainID, p.pciBusID, p.pciDeviceID);
    return check_device(device);
  });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return with_context([&](Context& context) {
    size_t* current = find_limit(context.preferences, limit);
    return current ? answer(value, *current) : cudaErrorUnsupportedLimit;
  });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return with_context([&](Context& context) {
    if (cudaError_t error = context.synchronize(nullptr)) return error;
    Preferences changed = context.preferences;
    size_t* current = find_limit(changed, limit);
    if (!current) return cudaErrorUnsupportedLimit;
    *current = value;
    if (changed.device.stack_bytes > limits::kStackPerThread) return cudaErrorInvalidValue;
    if (cudaError_t error = context.device.configure(changed.device)) return error;
    context.preferences = changed;
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* config) {
  return with_context([&](Context& context) { return answer(config, context.preferences.cache); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache config) {
  return with_context([&](Context& context) {
    if (unsigned(config) > cudaFuncCachePreferEqual) return cudaErrorInvalidValue;
    context.preferences.cache = config;
    return cudaSuccess;
  });
}

// As on every GPU since Maxwell, banks are four bytes wide whatever is asked for.
cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* config) {
  return record(answer(config, cudaSharedMemBankSizeFourByte));
}

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig config) {
  return record(valid_if(unsigned(config) <= cudaSharedMemBankSizeEightByte));
}

// A device is not its own peer, and there is no other.
cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return record(check_device(device | peer) ? cudaErrorInvalidDevice : answer(can, 0));
}

cudaError_t cudaDeviceEnablePeerAccess(int, unsigned) { return record(cudaErrorInvalidDevice); }

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return record(check_device(peer) ? cudaErrorInvalidDevice : cudaErrorPeerAccessNotEnabled);
}

cudaError_t cudaDeviceSynchronize() {
  return with_any_context([](Context& context) {
    cudaError_t error = context.captures.check_device_wait();
    return error ? error : context.synchronize(nullptr);
  });
}

cudaError_t cudaDeviceReset() {
  return with_any_context([](Context& context) {
    context.reset();
    this_thread().last_error = cudaSuccess;
    return cudaSuccess;
  });
}

cudaError_t cudaProfilerStart() { return cudaSuccess; }
cudaError_t cudaProfilerStop() { return cudaSuccess; }

cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit() { return cudaDeviceReset(); }

cudaError_t cudaThreadGetLimit(size_t* value, cudaLimit limit) {
  return cudaDeviceGetLimit(value, limit);
}

cudaError_t cudaThreadSetLimit(cudaLimit limit, size_t value) {
  return cudaDeviceSetLimit(limit, value);
}

cudaError_t cudaThreadGetCacheConfig(cudaFuncCache* config) {
  return cudaDeviceGetCacheConfig(config);
}

cudaError_t cudaThreadSetCacheConfig(cudaFuncCache config) {
  return cudaDeviceSetCacheConfig(config);
}
