// HIP's C++ overloads: typed pointers, symbols by reference, kernels by name. Each calls CUDA's.
// Part of hip_runtime_api.h.

extern "C++" {

#define __SAME(name, parameters, ...) \
  template <class T> static hipError_t hip##name parameters { return ::cuda##name(__VA_ARGS__); }

// Memory

__SAME(Malloc, (T** pointer, size_t bytes), pointer, bytes)
__SAME(MallocPitch, (T** pointer, size_t* pitch, size_t width, size_t height),
       pointer, pitch, width, height)
__SAME(MallocManaged, (T** pointer, size_t bytes, unsigned flags = hipMemAttachGlobal),
       pointer, bytes, flags)
__SAME(MallocAsync, (T** pointer, size_t bytes, hipStream_t stream), pointer, bytes, stream)
__SAME(MallocAsync, (T** pointer, size_t bytes, hipMemPool_t pool, hipStream_t stream),
       pointer, bytes, pool, stream)
__SAME(MallocFromPoolAsync, (T** pointer, size_t bytes, hipMemPool_t pool, hipStream_t stream),
       pointer, bytes, pool, stream)
__SAME(MallocHost, (T** pointer, size_t bytes), pointer, bytes)
__SAME(HostAlloc, (T** pointer, size_t bytes, unsigned flags = 0), pointer, bytes, flags)
__SAME(HostGetDevicePointer, (T** device, void* host, unsigned flags), device, host, flags)

template <class T> static hipError_t hipHostMalloc(T** pointer, size_t bytes, unsigned flags = 0) {
  return ::hipHostMalloc((void**)pointer, bytes, flags);
}

// Symbols

__SAME(GetSymbolAddress, (void** address, const T& symbol), address, symbol)
__SAME(GetSymbolSize, (size_t* bytes, const T& symbol), bytes, symbol)
__SAME(MemcpyToSymbol, (const T& symbol, const void* from, size_t bytes, size_t offset = 0,
                        hipMemcpyKind kind = hipMemcpyHostToDevice),
       symbol, from, bytes, offset, kind)
__SAME(MemcpyToSymbolAsync, (const T& symbol, const void* from, size_t bytes, size_t offset = 0,
                             hipMemcpyKind kind = hipMemcpyHostToDevice, hipStream_t stream = 0),
       symbol, from, bytes, offset, kind, stream)
__SAME(MemcpyFromSymbol, (void* to, const T& symbol, size_t bytes, size_t offset = 0,
                          hipMemcpyKind kind = hipMemcpyDeviceToHost),
       to, symbol, bytes, offset, kind)
__SAME(MemcpyFromSymbolAsync, (void* to, const T& symbol, size_t bytes, size_t offset = 0,
                               hipMemcpyKind kind = hipMemcpyDeviceToHost, hipStream_t stream = 0),
       to, symbol, bytes, offset, kind, stream)

// Kernels

__SAME(LaunchKernel, (T* kernel, dim3 grid, dim3 block, void** arguments, size_t sharedBytes = 0,
                      hipStream_t stream = 0),
       kernel, grid, block, arguments, sharedBytes, stream)
__SAME(LaunchCooperativeKernel, (T* kernel, dim3 grid, dim3 block, void** arguments,
                                 size_t sharedBytes = 0, hipStream_t stream = 0),
       kernel, grid, block, arguments, sharedBytes, stream)
__SAME(FuncGetAttributes, (hipFuncAttributes* attributes, T* kernel), attributes, kernel)
__SAME(FuncSetAttribute, (T* kernel, hipFuncAttribute attribute, int value),
       kernel, attribute, value)
__SAME(FuncSetCacheConfig, (T* kernel, hipFuncCache_t config), kernel, config)

template <class... Parameters, class... Arguments>
hipError_t hipLaunchKernelEx(const hipLaunchConfig_t* config, void (*kernel)(Parameters...),
                             Arguments&&... arguments) {
  return ::cudaLaunchKernelEx(config, kernel, static_cast<Arguments&&>(arguments)...);
}

// Occupancy

__SAME(OccupancyMaxActiveBlocksPerMultiprocessor,
       (int* blocks, T kernel, int threads, size_t sharedBytes),
       blocks, kernel, threads, sharedBytes)
__SAME(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
       (int* blocks, T kernel, int threads, size_t sharedBytes, unsigned flags = 0),
       blocks, kernel, threads, sharedBytes, flags)
__SAME(OccupancyMaxPotentialBlockSize,
       (int* minGrid, int* blockSize, T kernel, size_t sharedBytes = 0, int limit = 0),
       minGrid, blockSize, kernel, sharedBytes, limit)
__SAME(OccupancyMaxPotentialBlockSizeWithFlags,
       (int* minGrid, int* blockSize, T kernel, size_t sharedBytes = 0, int limit = 0,
        unsigned flags = 0),
       minGrid, blockSize, kernel, sharedBytes, limit, flags)

template <class SharedBytes, class T>
static hipError_t hipOccupancyMaxPotentialBlockSizeVariableSMem(int* minGrid, int* blockSize,
                                                                T kernel,
                                                                SharedBytes sharedBytesFor,
                                                                int limit = 0) {
  return ::cudaOccupancyMaxPotentialBlockSizeVariableSMem(minGrid, blockSize, kernel,
                                                          sharedBytesFor, limit);
}

// Textures

template <class T> hipChannelFormatDesc hipCreateChannelDesc() {
  return ::cudaCreateChannelDesc<T>();
}
inline hipChannelFormatDesc hipCreateChannelDescHalf() { return ::cudaCreateChannelDescHalf(); }

#undef __SAME

}  // extern "C++"
