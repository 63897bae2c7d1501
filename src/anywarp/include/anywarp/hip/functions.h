// HIP's C functions. Part of c_api.h.
//
// Most are bound to the symbol of CUDA's function. Where that has default arguments or overloads,
// its type cannot be borrowed and is spelled out. The rest are in runtime/api/hip.cpp.

#ifdef __cplusplus
#define __OR(value) = value
extern "C" {
#else
#define __OR(value)
#endif

#define __RENAMED(name, other) extern __typeof__(cuda##other) hip##name __asm__("cuda" #other);
#define __SAME(name) __RENAMED(name, name)
#define __SPELLED(name, ...) hipError_t hip##name(__VA_ARGS__) __asm__("cuda" #name);
// The same, for the functions in anywarp/api/stream_ordered.h.
#define __ORDERED_SYMBOL(name) __asm__("cuda" #name __ANYWARP_STREAM_SUFFIX);
#define __SAME_ORDERED(name) extern __typeof__(cuda##name) hip##name __ORDERED_SYMBOL(name)
#define __SPELLED_ORDERED(name, ...) hipError_t hip##name(__VA_ARGS__) __ORDERED_SYMBOL(name)

// Errors and versions

__SAME(GetLastError) __SAME(PeekAtLastError) __RENAMED(ExtGetLastError, GetLastError)
const char* hipGetErrorName(hipError_t error);
const char* hipGetErrorString(hipError_t error);
hipError_t hipDriverGetVersion(int* version);
hipError_t hipRuntimeGetVersion(int* version);

// Devices

__SAME(GetDeviceCount) __SAME(GetDevice) __SAME(SetDevice) __SAME(GetDeviceFlags)
__SAME(SetDeviceFlags) __SAME(DeviceGetPCIBusId) __SAME(DeviceGetLimit) __SAME(DeviceSetLimit)
__SAME(DeviceGetCacheConfig) __SAME(DeviceSetCacheConfig) __SAME(DeviceGetSharedMemConfig)
__SAME(DeviceSetSharedMemConfig) __SAME(DeviceCanAccessPeer) __SAME(DeviceEnablePeerAccess)
__SAME(DeviceDisablePeerAccess) __SAME(DeviceSynchronize) __SAME(DeviceReset)
__SPELLED(ChooseDevice, int* device, const hipDeviceProp_t* wanted)
__SPELLED(ProfilerStart, void) __SPELLED(ProfilerStop, void)
hipError_t hipInit(unsigned flags);
hipError_t hipDeviceGet(hipDevice_t* device, int ordinal);
hipError_t hipDeviceGetName(char* name, int length, hipDevice_t device);
hipError_t hipDeviceTotalMem(size_t* bytes, hipDevice_t device);
hipError_t hipDeviceComputeCapability(int* major, int* minor, hipDevice_t device);

// Memory

__SAME(Malloc3D) __SAME_ORDERED(FreeAsync) __SAME(HostRegister) __SAME(HostUnregister)
__SAME(HostGetFlags) __SAME(MemGetInfo)
__SPELLED(Malloc, void** pointer, size_t bytes)
__SPELLED(MallocPitch, void** pointer, size_t* pitch, size_t width, size_t height)
__SPELLED(MallocManaged, void** pointer, size_t bytes, unsigned flags __OR(hipMemAttachGlobal))
__SPELLED_ORDERED(MallocAsync, void** pointer, size_t bytes, hipStream_t stream)
__SPELLED(MallocHost, void** pointer, size_t bytes)
__SPELLED(HostAlloc, void** pointer, size_t bytes, unsigned flags __OR(0))
__SPELLED(HostGetDevicePointer, void** device, void* host, unsigned flags)
__SPELLED_ORDERED(StreamAttachMemAsync, hipStream_t stream, void* pointer, size_t bytes __OR(0),
                  unsigned flags __OR(hipMemAttachSingle))
hipError_t hipHostMalloc(void** pointer, size_t bytes, unsigned flags __OR(0));
hipError_t hipExtMallocWithFlags(void** pointer, size_t bytes, unsigned flags);
hipError_t hipFree(void* pointer);
hipError_t hipHostFree(void* pointer) __asm__("hipFree");
hipError_t hipFreeHost(void* pointer) __asm__("hipFree");
hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* pointer);
hipError_t hipMemPrefetchAsync(const void* pointer, size_t bytes, int device,
                               hipStream_t stream __OR(0));
hipError_t hipMemAdvise(const void* pointer, size_t bytes, hipMemoryAdvise advice, int device);

__SAME(DeviceGetDefaultMemPool) __SAME(DeviceGetMemPool) __SAME(DeviceSetMemPool)
__SAME(MemPoolCreate) __SAME(MemPoolDestroy) __SAME(MemPoolGetAttribute) __SAME(MemPoolSetAttribute)
__SAME(MemPoolSetAccess) __SAME(MemPoolTrimTo)
__SPELLED_ORDERED(MallocFromPoolAsync, void** pointer, size_t bytes, hipMemPool_t pool,
                  hipStream_t stream)

// Copies and fills

#define __STREAM hipStream_t stream __OR(0)
__SAME_ORDERED(Memcpy) __SAME_ORDERED(Memcpy2D) __SAME_ORDERED(Memcpy3D) __SAME(MemcpyPeer)
__SAME_ORDERED(Memset) __SAME_ORDERED(Memset2D) __SAME_ORDERED(Memset3D)
__SPELLED_ORDERED(MemcpyAsync, void* to, const void* from, size_t bytes, hipMemcpyKind kind,
                  __STREAM)
__SPELLED_ORDERED(Memcpy2DAsync, void* to, size_t toPitch, const void* from, size_t fromPitch,
                  size_t width, size_t height, hipMemcpyKind kind, __STREAM)
__SPELLED_ORDERED(Memcpy3DAsync, const hipMemcpy3DParms* copy, __STREAM)
__SPELLED(MemcpyPeerAsync, void* to, int toDevice, const void* from, int fromDevice, size_t bytes,
          __STREAM)
__SPELLED_ORDERED(MemsetAsync, void* to, int value, size_t bytes, __STREAM)
__SPELLED_ORDERED(Memset2DAsync, void* to, size_t pitch, int value, size_t width, size_t height,
                  __STREAM)
__SPELLED_ORDERED(Memset3DAsync, hipPitchedPtr to, int value, hipExtent extent, __STREAM)
hipError_t hipMemcpyWithStream(void* to, const void* from, size_t bytes, hipMemcpyKind kind,
                               hipStream_t stream);

#define __DIRECTION(name)                                               \
  hipError_t hipMemcpy##name(void* to, const void* from, size_t bytes); \
  hipError_t hipMemcpy##name##Async(void* to, const void* from, size_t bytes, __STREAM);
#define __FILL(bits, T)                                                  \
  hipError_t hipMemsetD##bits(hipDeviceptr_t to, T value, size_t count); \
  hipError_t hipMemsetD##bits##Async(hipDeviceptr_t to, T value, size_t count, __STREAM);
__DIRECTION(HtoD) __DIRECTION(DtoH) __DIRECTION(DtoD)
__FILL(8, unsigned char) __FILL(16, unsigned short) __FILL(32, int)

// Symbols

__SPELLED(GetSymbolAddress, void** address, const void* symbol)
__SPELLED(GetSymbolSize, size_t* bytes, const void* symbol)
__SPELLED_ORDERED(MemcpyToSymbol, const void* symbol, const void* from, size_t bytes,
                  size_t offset __OR(0), hipMemcpyKind kind __OR(hipMemcpyHostToDevice))
__SPELLED_ORDERED(MemcpyToSymbolAsync, const void* symbol, const void* from, size_t bytes,
                  size_t offset, hipMemcpyKind kind, __STREAM)
__SPELLED_ORDERED(MemcpyFromSymbol, void* to, const void* symbol, size_t bytes,
                  size_t offset __OR(0), hipMemcpyKind kind __OR(hipMemcpyDeviceToHost))
__SPELLED_ORDERED(MemcpyFromSymbolAsync, void* to, const void* symbol, size_t bytes, size_t offset,
                  hipMemcpyKind kind, __STREAM)

// Streams and events

__SAME(StreamCreate) __SAME(StreamCreateWithFlags) __SAME(StreamCreateWithPriority)
__SAME(StreamDestroy) __SAME_ORDERED(StreamGetFlags) __SAME_ORDERED(StreamGetPriority)
__SAME_ORDERED(StreamGetDevice) __SAME(DeviceGetStreamPriorityRange) __SAME_ORDERED(StreamQuery)
__SAME_ORDERED(StreamSynchronize) __SAME_ORDERED(StreamAddCallback) __SAME_ORDERED(LaunchHostFunc)
__SAME(EventDestroy) __SAME(EventQuery) __SAME(EventSynchronize) __SAME(EventElapsedTime)
__SPELLED_ORDERED(StreamWaitEvent, hipStream_t stream, hipEvent_t event, unsigned flags __OR(0))
__SPELLED(EventCreate, hipEvent_t* event)
__SPELLED_ORDERED(EventRecord, hipEvent_t event, __STREAM)
__SPELLED_ORDERED(EventRecordWithFlags, hipEvent_t event, __STREAM, unsigned flags __OR(0))
hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags);

// Kernels

#define __LAUNCH const void* kernel, dim3 grid, dim3 block, void** arguments
__SAME_ORDERED(LaunchKernelExC)
__SPELLED_ORDERED(LaunchKernel, __LAUNCH, size_t sharedBytes __OR(0), __STREAM)
__SPELLED_ORDERED(LaunchCooperativeKernel, __LAUNCH, size_t sharedBytes __OR(0), __STREAM)
__SPELLED(FuncGetAttributes, hipFuncAttributes* attributes, const void* kernel)
__SPELLED(FuncSetAttribute, const void* kernel, hipFuncAttribute attribute, int value)
__SPELLED(FuncSetCacheConfig, const void* kernel, hipFuncCache_t config)
__SPELLED(FuncSetSharedMemConfig, const void* kernel, hipSharedMemConfig config)
__SPELLED(OccupancyMaxActiveBlocksPerMultiprocessor, int* blocks, const void* kernel, int threads,
          size_t sharedBytes)
__SPELLED(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags, int* blocks, const void* kernel,
          int threads, size_t sharedBytes, unsigned flags __OR(0))

// Graphs

#define __NODE_KIND(Kind, suffix)                                                 \
  __SAME(GraphAdd##Kind##Node##suffix) __SAME(Graph##Kind##NodeSetParams##suffix) \
  __SAME(GraphExec##Kind##NodeSetParams##suffix)
__NODE_KIND(Kernel, ) __NODE_KIND(Memset, ) __NODE_KIND(Host, ) __NODE_KIND(Memcpy, )
__NODE_KIND(Memcpy, 1D)
__SAME_ORDERED(StreamBeginCapture) __SAME_ORDERED(StreamEndCapture)
__SAME_ORDERED(StreamIsCapturing) __SAME(ThreadExchangeStreamCaptureMode) __SAME(GraphCreate)
__SAME(GraphClone) __SAME(GraphDestroy) __SAME(GraphGetNodes) __SAME(GraphGetRootNodes)
__SAME(GraphNodeGetType) __SAME(GraphNodeFindInClone) __SAME(GraphDestroyNode)
__SAME(GraphAddEmptyNode) __SAME(GraphAddChildGraphNode) __SAME(GraphAddEventRecordNode)
__SAME(GraphAddEventWaitNode) __SAME(GraphAddMemAllocNode) __SAME(GraphAddMemFreeNode)
__SAME(GraphKernelNodeGetParams) __SAME(GraphMemsetNodeGetParams) __SAME(GraphHostNodeGetParams)
__SAME(GraphInstantiateWithFlags) __SAME(GraphExecChildGraphNodeSetParams)
__SAME(GraphNodeSetEnabled) __SAME(GraphNodeGetEnabled) __SAME_ORDERED(GraphUpload)
__SAME_ORDERED(GraphLaunch) __SAME(GraphExecDestroy)
hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus* status,
                                   unsigned long long* id __OR(0));
hipError_t hipGraphInstantiate(hipGraphExec_t* executable, hipGraph_t graph,
                               hipGraphNode_t* culprit, char* log, size_t logBytes);
hipError_t hipGraphExecUpdate(hipGraphExec_t executable, hipGraph_t graph, hipGraphNode_t* culprit,
                              hipGraphExecUpdateResult* result);
hipError_t hipGraphGetEdges(hipGraph_t graph, hipGraphNode_t* from, hipGraphNode_t* to,
                            size_t* count);
hipError_t hipGraphAddDependencies(hipGraph_t graph, const hipGraphNode_t* from,
                                   const hipGraphNode_t* to, size_t count);
hipError_t hipGraphRemoveDependencies(hipGraph_t graph, const hipGraphNode_t* from,
                                      const hipGraphNode_t* to, size_t count);
hipError_t hipGraphNodeGetDependencies(hipGraphNode_t node, hipGraphNode_t* nodes, size_t* count);
hipError_t hipGraphNodeGetDependentNodes(hipGraphNode_t node, hipGraphNode_t* nodes, size_t* count);

// Arrays, textures and surfaces

__SAME(GetMipmappedArrayLevel) __SAME(FreeArray) __SAME(FreeMipmappedArray) __SAME(ArrayGetInfo)
__SAME(GetChannelDesc) __SAME_ORDERED(Memcpy2DToArray) __SAME_ORDERED(Memcpy2DToArrayAsync)
__SAME_ORDERED(Memcpy2DFromArray) __SAME_ORDERED(Memcpy2DFromArrayAsync)
__SAME_ORDERED(Memcpy2DArrayToArray) __SAME_ORDERED(MemcpyToArray) __SAME_ORDERED(MemcpyFromArray)
__SAME(CreateTextureObject) __SAME(DestroyTextureObject) __SAME(GetTextureObjectResourceDesc)
__SAME(GetTextureObjectTextureDesc) __SAME(CreateSurfaceObject) __SAME(DestroySurfaceObject)
__SPELLED(MallocArray, hipArray_t* array, const hipChannelFormatDesc* format, size_t width,
          size_t height __OR(0), unsigned flags __OR(0))
__SPELLED(Malloc3DArray, hipArray_t* array, const hipChannelFormatDesc* format, hipExtent extent,
          unsigned flags __OR(0))
__SPELLED(MallocMipmappedArray, hipMipmappedArray_t* array, const hipChannelFormatDesc* format,
          hipExtent extent, unsigned levels, unsigned flags __OR(0))
hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w, hipChannelFormatKind kind)
    __asm__("cudaCreateChannelDesc");

#ifdef __cplusplus
}
#endif

static __inline__ hipExtent make_hipExtent(size_t width, size_t height, size_t depth) {
  return make_cudaExtent(width, height, depth);
}
static __inline__ hipPos make_hipPos(size_t x, size_t y, size_t z) { return make_cudaPos(x, y, z); }
static __inline__ hipPitchedPtr make_hipPitchedPtr(void* pointer, size_t pitch, size_t width,
                                                   size_t height) {
  return make_cudaPitchedPtr(pointer, pitch, width, height);
}

#undef __OR
#undef __RENAMED
#undef __SAME
#undef __SPELLED
#undef __ORDERED_SYMBOL
#undef __SAME_ORDERED
#undef __SPELLED_ORDERED
#undef __STREAM
#undef __DIRECTION
#undef __FILL
#undef __LAUNCH
#undef __NODE_KIND
