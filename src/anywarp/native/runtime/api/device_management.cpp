// Choosing, configuring, synchronising and resetting the device.
#include <cuda_profiler_api.h>
#include <stdio.h>

#include <utility>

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

cudaError_t refuse(cudaLimit limit) {
  return limit == cudaLimitDevRuntimeSyncDepth || follows_hip() ? cudaErrorUnsupportedLimit
                                                                : cudaErrorInvalidValue;
}

// The limit that a GPU sets when it is asked for `value`. False if it refuses.
bool adjust(cudaLimit limit, size_t& value) {
  auto clamp = [&](size_t least, size_t most, size_t unit) {
    value = round_up(larger(least, smaller(value, most)), unit);
    return true;
  };
  switch (limit) {
    case cudaLimitStackSize:
      return value <= limits::kStackPerThread && clamp(0, limits::kStackPerThread, 16);
    case cudaLimitPrintfFifoSize: return clamp(512 * kKiB, 2048 * kMiB, 256);
    case cudaLimitMallocHeapSize: return clamp(4 * kMiB, SIZE_MAX / 2, 64 * kKiB);
    case cudaLimitDevRuntimePendingLaunchCount: return clamp(32, SIZE_MAX / 2, 1);
    case cudaLimitMaxL2FetchGranularity: return value <= 128;
    default: return value <= limits::kCacheBytes;
  }
}

}  // namespace

cudaError_t cudaDriverGetVersion(int* version) { return record(answer(version, CUDART_VERSION)); }
cudaError_t cudaRuntimeGetVersion(int* version) { return record(answer(version, CUDART_VERSION)); }

cudaError_t cudaGetDeviceCount(int* count) {
  if (count && follows_hip()) *count = 0;  // CUDA leaves it alone if it fails
  return with_visible_device([&] { return answer(count, 1); });
}

cudaError_t cudaGetDevice(int* device) {
  return with_visible_device([&] { return answer(device, 0); });
}

cudaError_t cudaSetDevice(int device) {
  return with_visible_device([&] { return check_device(device); });
}

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
  if (cudaError_t error = cudaSetDevice(device)) return error;
  return flags & cudaInitDeviceFlagsAreValid ? cudaSetDeviceFlags(device_flags) : cudaSuccess;
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wanted) {
  return wanted ? cudaGetDevice(device) : record(cudaErrorInvalidValue);
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return with_any_context(
      [&](Context& context) { return answer(flags, context.preferences.flags); });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  constexpr unsigned kKept =
      cudaDeviceScheduleMask | cudaDeviceLmemResizeToMax | cudaDeviceSyncMemops;
  return with_any_context([&](Context& context) {
    if (!has_only(flags, cudaDeviceMask) || count_bits(flags & cudaDeviceScheduleMask) > 1)
      return cudaErrorInvalidValue;
    context.preferences.flags = (flags & kKept) | cudaDeviceMapHost;
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int length, int device) {
  if (!text || length <= 0) return record(cudaErrorInvalidValue);
  return with_any_context([&](Context& context) {
    if (cudaError_t error = check_device(device)) return error;
    cudaDeviceProp p = {};
    context.device.describe(p);
    return valid_if(length > snprintf(text, length, "%04X:%02X:%02X.0", p.pciDomainID, p.pciBusID,
                                      p.pciDeviceID));
  });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return with_context([&](Context& context) {
    size_t* current = find_limit(context.preferences, limit);
    return current ? answer(value, *current) : refuse(limit);
  });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return with_context(unsafe_in_capture([&](Context& context) {
    size_t* current = find_limit(context.preferences, limit);
    if (!current) return refuse(limit);
    if (!adjust(limit, value)) return cudaErrorInvalidValue;
    if (value == *current && limit != cudaLimitPersistingL2CacheSize) return cudaSuccess;
    if (cudaError_t error = context.synchronize(nullptr)) return error;
    size_t before = std::exchange(*current, value);
    cudaError_t error = context.device.configure(context.preferences.device);
    if (error) *current = before;
    return error;
  }));
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* config) {
  return with_context([&](Context& context) { return answer(config, context.preferences.cache); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache config) {
  return with_context(unsafe_in_capture([&](Context& context) {
    if (unsigned(config) > cudaFuncCachePreferEqual) return cudaErrorInvalidValue;
    context.preferences.cache = config;
    return cudaSuccess;
  }));
}

// As on every GPU since Maxwell, banks are four bytes wide whatever is asked for.
cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* config) {
  return with_context([&](Context&) { return answer(config, cudaSharedMemBankSizeFourByte); });
}

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig config) {
  return with_context(unsafe_in_capture(
      [&](Context&) { return valid_if(unsigned(config) <= cudaSharedMemBankSizeEightByte); }));
}

// A device is not its own peer, and there is no other.
cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return with_visible_device(
      [&] { return check_device(device | peer) ? cudaErrorInvalidDevice : answer(can, 0); });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  return with_context([&](Context&) {
    if (flags != 0) return cudaErrorInvalidValue;
    return check_device(peer) || follows_hip() ? cudaErrorInvalidDevice
                                               : cudaErrorPeerAccessUnsupported;
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return with_context(unsafe_in_capture([&](Context&) {
    return check_device(peer) ? cudaErrorInvalidDevice : cudaErrorPeerAccessNotEnabled;
  }));
}

cudaError_t cudaDeviceSynchronize() {
  return with_any_context([](Context& context) {
    cudaError_t error = context.captures.check_device_wait();
    return error ? error : context.synchronize(nullptr);
  });
}

cudaError_t cudaDeviceReset() {
  return with_any_context([](Context& context) {
    // A kernel's failure goes with the device. Any other error is still there to be read.
    if (this_thread().last_error == context.sticky_error()) this_thread().last_error = cudaSuccess;
    context.reset();
    return cudaSuccess;
  });
}

cudaError_t cudaProfilerStart() { return with_context(check_unsafe_in_cuda); }
cudaError_t cudaProfilerStop() { return cudaProfilerStart(); }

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
