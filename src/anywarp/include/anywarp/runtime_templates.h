// The C++ overloads of the runtime API: typed pointers, symbols by reference, kernels by name.
//
// They are static, since the symbols that they call depend on how the translation unit is built.
#pragma once

#include "../cuda_runtime_api.h"

// Some programs include cuda_runtime.h inside extern "C".
extern "C++" {

// Memory

template <class T> static cudaError_t cudaMalloc(T** pointer, size_t bytes) {
  return ::cudaMalloc((void**)pointer, bytes);
}

template <class T>
static cudaError_t cudaMallocPitch(T** pointer, size_t* pitch, size_t width, size_t height) {
  return ::cudaMallocPitch((void**)pointer, pitch, width, height);
}

template <class T>
static cudaError_t cudaMallocManaged(T** pointer, size_t bytes,
                                     unsigned flags = cudaMemAttachGlobal) {
  return ::cudaMallocManaged((void**)pointer, bytes, flags);
}

template <class T>
static cudaError_t cudaMallocAsync(T** pointer, size_t bytes, cudaStream_t stream) {
  return ::cudaMallocAsync((void**)pointer, bytes, stream);
}

template <class T>
static cudaError_t cudaMallocHost(T** pointer, size_t bytes, unsigned flags = 0) {
  return ::cudaHostAlloc((void**)pointer, bytes, flags);
}

template <class T> static cudaError_t cudaHostAlloc(T** pointer, size_t bytes, unsigned flags) {
  return ::cudaHostAlloc((void**)pointer, bytes, flags);
}

template <class T>
static cudaError_t cudaHostGetDevicePointer(T** device, void* host, unsigned flags) {
  return ::cudaHostGetDevicePointer((void**)device, host, flags);
}

template <class T>
static cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, T* pointer, size_t bytes = 0,
                                            unsigned flags = cudaMemAttachSingle) {
  return ::cudaStreamAttachMemAsync(stream, (void*)pointer, bytes, flags);
}

// Before CUDA 13, these two named a place by its device number.
inline cudaMemLocation __anywarp_location(int device) {
  cudaMemLocation location = {
      device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device};
  return location;
}

static inline cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, int device,
                                               cudaStream_t stream = 0) {
  return ::cudaMemPrefetchAsync(pointer, bytes, __anywarp_location(device), 0, stream);
}

inline cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice,
                                 int device) {
  return ::cudaMemAdvise(pointer, bytes, advice, __anywarp_location(device));
}

// Symbols

template <class T> static cudaError_t cudaGetSymbolAddress(void** address, const T& symbol) {
  return ::cudaGetSymbolAddress(address, (const void*)&symbol);
}

template <class T> static cudaError_t cudaGetSymbolSize(size_t* bytes, const T& symbol) {
  return ::cudaGetSymbolSize(bytes, (const void*)&symbol);
}

template <class T>
static cudaError_t cudaMemcpyToSymbol(const T& symbol, const void* from, size_t bytes,
                                      size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return ::cudaMemcpyToSymbol((const void*)&symbol, from, bytes, offset, kind);
}

template <class T>
static cudaError_t cudaMemcpyToSymbolAsync(const T& symbol, const void* from, size_t bytes,
                                           size_t offset = 0,
                                           cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                           cudaStream_t stream = 0) {
  return ::cudaMemcpyToSymbolAsync((const void*)&symbol, from, bytes, offset, kind, stream);
}

template <class T>
static cudaError_t cudaMemcpyFromSymbol(void* to, const T& symbol, size_t bytes, size_t offset = 0,
                                        cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return ::cudaMemcpyFromSymbol(to, (const void*)&symbol, bytes, offset, kind);
}

template <class T>
static cudaError_t cudaMemcpyFromSymbolAsync(void* to, const T& symbol, size_t bytes,
                                             size_t offset = 0,
                                             cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                             cudaStream_t stream = 0) {
  return ::cudaMemcpyFromSymbolAsync(to, (const void*)&symbol, bytes, offset, kind, stream);
}

// Events

inline cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned flags) {
  return ::cudaEventCreateWithFlags(event, flags);
}

// Kernels

template <class T>
static cudaError_t cudaLaunchKernel(T* kernel, dim3 grid, dim3 block, void** arguments,
                                    size_t sharedBytes = 0, cudaStream_t stream = 0) {
  return ::cudaLaunchKernel((const void*)kernel, grid, block, arguments, sharedBytes, stream);
}

template <class T>
static cudaError_t cudaLaunchCooperativeKernel(T* kernel, dim3 grid, dim3 block, void** arguments,
                                               size_t sharedBytes = 0, cudaStream_t stream = 0) {
  return ::cudaLaunchCooperativeKernel((const void*)kernel, grid, block, arguments, sharedBytes,
                                       stream);
}

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               Arguments&&... arguments) {
  auto launch = [&](Parameters... converted) {
    void* addresses[] = {(void*)__builtin_addressof(converted)..., nullptr};
    return ::cudaLaunchKernelExC(config, (const void*)kernel, addresses);
  };
  return launch(static_cast<Arguments&&>(arguments)...);
}

template <class T>
static cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, T* kernel) {
  return ::cudaFuncGetAttributes(attributes, (const void*)kernel);
}

template <class T> static cudaError_t cudaFuncGetName(const char** name, T* kernel) {
  return ::cudaFuncGetName(name, (const void*)kernel);
}

template <class T>
static cudaError_t cudaFuncSetAttribute(T* kernel, cudaFuncAttribute attribute, int value) {
  return ::cudaFuncSetAttribute((const void*)kernel, attribute, value);
}

template <class T> static cudaError_t cudaFuncSetCacheConfig(T* kernel, cudaFuncCache config) {
  return ::cudaFuncSetCacheConfig((const void*)kernel, config);
}

template <class T>
static cudaError_t cudaFuncSetSharedMemConfig(T* kernel, cudaSharedMemConfig config) {
  return ::cudaFuncSetSharedMemConfig((const void*)kernel, config);
}

// Occupancy

template <class T>
static cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, T kernel, int threads,
                                                                 size_t sharedBytes) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void*)kernel, threads,
                                                         sharedBytes);
}

template <class T>
static cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, T kernel,
                                                                          int threads,
                                                                          size_t sharedBytes,
                                                                          unsigned flags) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (const void*)kernel,
                                                                  threads, sharedBytes, flags);
}

template <class T>
static cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* sharedBytes, T* kernel,
                                                             int blocks, int threads) {
  return ::cudaOccupancyAvailableDynamicSMemPerBlock(sharedBytes, (const void*)kernel, blocks,
                                                     threads);
}

// Finds the largest block that keeps the most threads resident, and the grid that fills the device.
template <class SharedBytes, class T>
static cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(
    int* minGrid, int* blockSize, T kernel, SharedBytes sharedBytesFor, int limit = 0,
    unsigned flags = 0) {
  if (!minGrid || !blockSize) return cudaErrorInvalidValue;
  cudaFuncAttributes attributes;
  cudaDeviceProp device;
  if (cudaError_t error = ::cudaFuncGetAttributes(&attributes, (const void*)kernel)) return error;
  if (cudaError_t error = ::cudaGetDeviceProperties(&device, 0)) return error;
  if (limit == 0 || limit > attributes.maxThreadsPerBlock) limit = attributes.maxThreadsPerBlock;

  int mostThreads = *minGrid = *blockSize = 0;
  for (int threads = limit; threads > 0;
       threads = (threads - 1) / device.warpSize * device.warpSize) {
    int blocks;
    if (cudaError_t error = ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
            &blocks, (const void*)kernel, threads, sharedBytesFor(threads), flags))
      return error;
    if (blocks * threads <= mostThreads) continue;
    mostThreads = blocks * threads;
    *blockSize = threads;
    *minGrid = blocks * device.multiProcessorCount;
  }
  return cudaSuccess;
}

template <class SharedBytes, class T>
static cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int* minGrid, int* blockSize,
                                                                  T kernel,
                                                                  SharedBytes sharedBytesFor,
                                                                  int limit = 0) {
  return ::cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(minGrid, blockSize, kernel,
                                                                   sharedBytesFor, limit);
}

template <class T>
static cudaError_t cudaOccupancyMaxPotentialBlockSizeWithFlags(int* minGrid, int* blockSize,
                                                               T kernel, size_t sharedBytes = 0,
                                                               int limit = 0, unsigned flags = 0) {
  return ::cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(
      minGrid, blockSize, kernel, [=](int) { return sharedBytes; }, limit, flags);
}

template <class T>
static cudaError_t cudaOccupancyMaxPotentialBlockSize(int* minGrid, int* blockSize, T kernel,
                                                      size_t sharedBytes = 0, int limit = 0) {
  return ::cudaOccupancyMaxPotentialBlockSizeWithFlags(minGrid, blockSize, kernel, sharedBytes,
                                                       limit);
}

// clang takes braces in a call but not in a launch. Where a macro brings them, the front end passes
// the launch's arguments to `set` as the first one, and reads the other three from `last`.
struct __anywarp_launch_shape {
  dim3 grid, block;
  size_t shared;
  cudaStream_t stream;

  static __anywarp_launch_shape& last() {
    static thread_local __anywarp_launch_shape shape;
    return shape;
  }
  static __anywarp_launch_shape& set(dim3 grid, dim3 block, size_t shared = 0,
                                     cudaStream_t stream = 0) {
    return last() = {grid, block, shared, stream};
  }
};

}  // extern "C++"
