// The driver API's questions about the device, answered by the runtime API.
// The names are hidden, since NVIDIA's driver has them too and may be loaded into the same process.
#include <stdio.h>
#include <stdlib.h>

#pragma GCC visibility push(hidden)
#include <cuda.h>
#pragma GCC visibility pop

#include "entry.h"

using namespace anywarp;

namespace {

// The two APIs number their errors alike, but only the runtime's are kept for cudaGetLastError.
// Without a device, cuInit has failed.
template <class Call> CUresult forward(Call call) {
  const cudaError_t last = this_thread().last_error, result = call();
  this_thread().last_error = last;
  return result == cudaErrorNoDevice ? CUDA_ERROR_NOT_INITIALIZED : CUresult(result);
}

CUresult check(CUdevice device) {
  return forward([&] { return cudaSetDevice(device); });
}

template <class Place, class Value> CUresult tell(Place* place, Value value, CUdevice device = 0) {
  const CUresult error = check(device);
  return error ? error : CUresult(answer(place, value));
}

template <class Read> CUresult with_properties(CUdevice device, Read read) {
  return forward([&] {
    cudaDeviceProp properties;
    const cudaError_t error = cudaGetDeviceProperties(&properties, device);
    return error ? error : read(properties);
  });
}

CUcontext the_context() { return reinterpret_cast<CUcontext>(&Process::instance()); }

bool is_about_virtual_memory(CUdevice_attribute attribute) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_WIN32_HANDLE_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_WIN32_KMT_HANDLE_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_FABRIC_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_GENERIC_COMPRESSION_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WITH_CUDA_VMM_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_MULTICAST_SUPPORTED: return true;
    default: return false;
  }
}

}  // namespace

CUresult cuInit(unsigned flags) {
  return check(0) ? CUDA_ERROR_NO_DEVICE : CUresult(valid_if(flags == 0));
}

CUresult cuDriverGetVersion(int* version) { return CUresult(answer(version, CUDA_VERSION)); }

CUresult cuGetErrorName(CUresult result, const char** name) {
  switch (result) {
#define __ANYWARP_RESULT(known, value) \
  case known: return CUresult(answer(name, #known));
#include <anywarp/driver_results.h>
#undef __ANYWARP_RESULT
  }
  answer(name, nullptr);
  return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult result, const char** text) {
  const CUresult error = cuGetErrorName(result, text);
  return error ? error : CUresult(answer(text, cudaGetErrorString(cudaError_t(result))));
}

CUresult cuDeviceGetCount(int* count) { return tell(count, 1); }
CUresult cuDeviceGet(CUdevice* device, int ordinal) { return tell(device, ordinal, ordinal); }

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  return with_properties(device, [&](const cudaDeviceProp& p) {
    return valid_if(name && length > 0 && snprintf(name, length, "%s", p.name) >= 0);
  });
}

CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  return with_properties(device, [&](const cudaDeviceProp& p) { return answer(uuid, p.uuid); });
}

CUresult cuDeviceGetPCIBusId(char* text, int length, CUdevice device) {
  return forward([&] { return cudaDeviceGetPCIBusId(text, length, device); });
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  return with_properties(device,
                         [&](const cudaDeviceProp& p) { return answer(bytes, p.totalGlobalMem); });
}

CUresult cuDeviceComputeCapability(int* major, int* minor, CUdevice device) {
  return with_properties(device, [&](const cudaDeviceProp& p) {
    return answer(major, p.major) ? cudaErrorInvalidValue : answer(minor, p.minor);
  });
}

#define DEFINE_QUERY(suffix)                                                                   \
  extern "C" cudaError_t cudaDeviceGetAttribute##suffix(int*, cudaDeviceAttr, int);            \
  extern "C" __attribute__((visibility("hidden"))) CUresult cuDeviceGetAttribute##suffix(      \
      int* value, CUdevice_attribute attribute, CUdevice device) {                             \
    if (is_about_virtual_memory(attribute)) return tell(value, 0, device);                     \
    return forward(                                                                            \
        [&] { return cudaDeviceGetAttribute##suffix(value, cudaDeviceAttr(attribute), device); }); \
  }

DEFINE_QUERY()
DEFINE_QUERY(_warp8)
DEFINE_QUERY(_warp16)
DEFINE_QUERY(_warp32)
DEFINE_QUERY(_warp64)

CUresult cuDeviceCanAccessPeer(int* can, CUdevice device, CUdevice peer) {
  return forward([&] { return cudaDeviceCanAccessPeer(can, device, peer); });
}

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  return forward([&] { return cudaMemGetInfo(free, total); });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return tell(context, the_context(), device);
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) { return check(device); }

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  if (CUresult error = tell(active, 1, device)) return error;
  const CUresult error = forward([&] { return cudaGetDeviceFlags(flags); });
  if (!error) *flags &= ~cudaDeviceMapHost;
  return error;
}

CUresult cuCtxGetCurrent(CUcontext* context) { return tell(context, the_context()); }

CUresult cuCtxSetCurrent(CUcontext context) {
  return !context || context == the_context() ? check(0) : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuCtxGetDevice(CUdevice* device) { return tell(device, 0); }
CUresult cuCtxSynchronize() { return forward(cudaDeviceSynchronize); }

#define UNSUPPORTED(name, ...) \
  CUresult name(__VA_ARGS__) { return CUDA_ERROR_NOT_SUPPORTED; }

using Handle = CUmemGenericAllocationHandle;
using Flags = unsigned long long;
UNSUPPORTED(cuMemGetAllocationGranularity, size_t*, const CUmemAllocationProp*,
            CUmemAllocationGranularity_flags)
UNSUPPORTED(cuMemCreate, Handle*, size_t, const CUmemAllocationProp*, Flags)
UNSUPPORTED(cuMemRelease, Handle)
UNSUPPORTED(cuMemAddressReserve, CUdeviceptr*, size_t, size_t, CUdeviceptr, Flags)
UNSUPPORTED(cuMemAddressFree, CUdeviceptr, size_t)
UNSUPPORTED(cuMemMap, CUdeviceptr, size_t, size_t, Handle, Flags)
UNSUPPORTED(cuMemUnmap, CUdeviceptr, size_t)
UNSUPPORTED(cuMemSetAccess, CUdeviceptr, size_t, const CUmemAccessDesc*, size_t)
