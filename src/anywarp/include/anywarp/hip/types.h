// HIP's types and constants, as names for CUDA's. Part of c_api.h.

#ifdef __cplusplus
#define __CONSTANT(name, value) constexpr auto hip##name = value;
#else
#define __CONSTANT(name, value) enum { hip##name = value };
#endif
#define __RENAMED(name, other) __CONSTANT(name, cuda##other)
#define __VALUE(name) __RENAMED(name, name)
#define __TYPE(name) typedef cuda##name hip##name;
#define __ENUM(name) typedef enum cuda##name hip##name, cuda##name;
#define __STRUCT(name) typedef struct cuda##name hip##name, cuda##name;

// Errors

__TYPE(Error_t) __VALUE(Success)
#define __ANYWARP_HIP_ERROR(name, other) __RENAMED(Error##name, Error##other)
#include "errors.h"
#undef __ANYWARP_HIP_ERROR
__VALUE(ErrorMemoryAllocation) __VALUE(ErrorInitializationError) __VALUE(ErrorMapBufferObjectFailed)
__VALUE(ErrorInvalidResourceHandle)

// Devices

typedef int hipDevice_t;
typedef cudaUUID_t hipUUID;
typedef enum cudaLimit hipLimit_t;
__ENUM(ComputeMode)
__VALUE(CpuDeviceId) __VALUE(InvalidDeviceId) __VALUE(DeviceScheduleAuto)
__VALUE(DeviceScheduleSpin) __VALUE(DeviceScheduleYield) __VALUE(DeviceScheduleBlockingSync)
__VALUE(DeviceScheduleMask) __VALUE(DeviceMapHost) __VALUE(DeviceLmemResizeToMax)
__VALUE(LimitStackSize) __VALUE(LimitPrintfFifoSize) __VALUE(LimitMallocHeapSize)
__VALUE(ComputeModeDefault) __VALUE(ComputeModeExclusive) __VALUE(ComputeModeProhibited)
__VALUE(ComputeModeExclusiveProcess)

// Memory

typedef void* hipDeviceptr_t;
__ENUM(MemcpyKind) __ENUM(MemoryType) __ENUM(MemoryAdvise) __ENUM(MemLocationType)
__STRUCT(Extent) __STRUCT(Pos) __STRUCT(PitchedPtr) __STRUCT(Memcpy3DParms) __STRUCT(MemLocation)
__VALUE(MemcpyHostToHost) __VALUE(MemcpyHostToDevice) __VALUE(MemcpyDeviceToHost)
__VALUE(MemcpyDeviceToDevice) __VALUE(MemcpyDefault) __VALUE(HostAllocDefault)
__VALUE(HostAllocPortable) __VALUE(HostAllocMapped) __VALUE(HostAllocWriteCombined)
__VALUE(HostRegisterDefault) __VALUE(HostRegisterPortable) __VALUE(HostRegisterMapped)
__VALUE(HostRegisterIoMemory) __VALUE(HostRegisterReadOnly) __VALUE(MemAttachGlobal)
__VALUE(MemAttachHost) __VALUE(MemAttachSingle) __VALUE(MemoryTypeUnregistered)
__VALUE(MemoryTypeHost) __VALUE(MemoryTypeDevice) __VALUE(MemoryTypeManaged)
__VALUE(MemAdviseSetReadMostly) __VALUE(MemAdviseUnsetReadMostly)
__VALUE(MemAdviseSetPreferredLocation) __VALUE(MemAdviseUnsetPreferredLocation)
__VALUE(MemAdviseSetAccessedBy) __VALUE(MemAdviseUnsetAccessedBy) __VALUE(MemLocationTypeInvalid)
__VALUE(MemLocationTypeDevice) __VALUE(MemLocationTypeHost)
__RENAMED(HostMallocDefault, HostAllocDefault) __RENAMED(HostMallocPortable, HostAllocPortable)
__RENAMED(HostMallocMapped, HostAllocMapped)
__RENAMED(HostMallocWriteCombined, HostAllocWriteCombined)
__RENAMED(MemcpyDeviceToDeviceNoCU, MemcpyDeviceToDevice)

// These choose among kinds of coherence. All memory here has the strongest.
#define hipHostMallocNumaUser 0x20000000u
#define hipHostMallocCoherent 0x40000000u
#define hipHostMallocNonCoherent 0x80000000u
#define hipEventDisableSystemFence 0x20000000u
#define hipEventReleaseToDevice 0x40000000u
#define hipEventReleaseToSystem 0x80000000u
#define hipDeviceMallocDefault 0
#define hipDeviceMallocFinegrained 1
#define hipDeviceMallocUncached 3
__CONSTANT(MemAdviseSetCoarseGrain, cudaMemAdviseUnsetReadMostly)
__CONSTANT(MemAdviseUnsetCoarseGrain, cudaMemAdviseUnsetReadMostly)

typedef struct hipPointerAttribute_t {
  hipMemoryType type;
  int device;
  void *devicePointer, *hostPointer;
  int isManaged;
  unsigned allocationFlags;
} hipPointerAttribute_t;

// Pools

__TYPE(MemPool_t)
__ENUM(MemPoolAttr) __ENUM(MemAllocationType) __ENUM(MemAllocationHandleType) __ENUM(MemAccessFlags)
__STRUCT(MemAccessDesc) __STRUCT(MemPoolProps)
__VALUE(MemPoolReuseFollowEventDependencies) __VALUE(MemPoolReuseAllowOpportunistic)
__VALUE(MemPoolReuseAllowInternalDependencies) __VALUE(MemPoolAttrReleaseThreshold)
__VALUE(MemAllocationTypeInvalid) __VALUE(MemAllocationTypePinned) __VALUE(MemHandleTypeNone)
__VALUE(MemAccessFlagsProtNone) __VALUE(MemAccessFlagsProtRead) __VALUE(MemAccessFlagsProtReadWrite)

// Streams and events

__TYPE(Stream_t) __TYPE(Event_t) __TYPE(HostFn_t) __TYPE(StreamCallback_t)
__VALUE(StreamDefault) __VALUE(StreamNonBlocking) __VALUE(EventDefault) __VALUE(EventBlockingSync)
__VALUE(EventDisableTiming) __VALUE(EventInterprocess) __VALUE(EventRecordDefault)
__VALUE(EventRecordExternal)
#define hipStreamLegacy ((hipStream_t)1)
#define hipStreamPerThread ((hipStream_t)2)

// Kernels

typedef enum cudaFuncCache hipFuncCache_t;
__TYPE(LaunchConfig_t) __TYPE(LaunchAttribute) __TYPE(LaunchAttributeID)
__TYPE(LaunchAttributeValue)
__ENUM(FuncAttribute) __ENUM(SharedMemConfig) __STRUCT(FuncAttributes)
__VALUE(FuncCachePreferNone) __VALUE(FuncCachePreferShared) __VALUE(FuncCachePreferL1)
__VALUE(FuncCachePreferEqual) __VALUE(SharedMemBankSizeDefault) __VALUE(SharedMemBankSizeFourByte)
__VALUE(SharedMemBankSizeEightByte) __VALUE(FuncAttributeMaxDynamicSharedMemorySize)
__VALUE(FuncAttributePreferredSharedMemoryCarveout) __VALUE(LaunchAttributeCooperative)
__VALUE(LaunchAttributePriority) __VALUE(OccupancyDefault) __VALUE(OccupancyDisableCachingOverride)

// Graphs

__TYPE(Graph_t) __TYPE(GraphNode_t) __TYPE(GraphExec_t)
__ENUM(StreamCaptureMode) __ENUM(StreamCaptureStatus) __ENUM(GraphNodeType)
__ENUM(GraphExecUpdateResult)
__STRUCT(KernelNodeParams) __STRUCT(MemsetParams) __STRUCT(HostNodeParams)
__STRUCT(MemAllocNodeParams)
__VALUE(StreamCaptureModeGlobal) __VALUE(StreamCaptureModeThreadLocal)
__VALUE(StreamCaptureModeRelaxed) __VALUE(StreamCaptureStatusNone)
__VALUE(StreamCaptureStatusActive) __VALUE(StreamCaptureStatusInvalidated)
__VALUE(GraphNodeTypeKernel) __VALUE(GraphNodeTypeMemcpy) __VALUE(GraphNodeTypeMemset)
__VALUE(GraphNodeTypeHost) __VALUE(GraphNodeTypeGraph) __VALUE(GraphNodeTypeEmpty)
__VALUE(GraphNodeTypeWaitEvent) __VALUE(GraphNodeTypeEventRecord) __VALUE(GraphNodeTypeMemAlloc)
__VALUE(GraphNodeTypeMemFree) __VALUE(GraphExecUpdateSuccess) __VALUE(GraphExecUpdateError)
__VALUE(GraphExecUpdateErrorTopologyChanged) __VALUE(GraphExecUpdateErrorNodeTypeChanged)
__VALUE(GraphExecUpdateErrorFunctionChanged) __VALUE(GraphExecUpdateErrorParametersChanged)
__VALUE(GraphExecUpdateErrorNotSupported) __VALUE(GraphExecUpdateErrorUnsupportedFunctionChange)
__VALUE(GraphInstantiateFlagAutoFreeOnLaunch) __VALUE(GraphInstantiateFlagUseNodePriority)

// Arrays, textures and surfaces

__TYPE(Array_t) __TYPE(Array_const_t) __TYPE(MipmappedArray_t) __TYPE(MipmappedArray_const_t)
__TYPE(TextureObject_t) __TYPE(SurfaceObject_t)
__ENUM(ChannelFormatKind) __ENUM(ResourceType) __ENUM(TextureAddressMode) __ENUM(TextureFilterMode)
__ENUM(TextureReadMode) __ENUM(SurfaceBoundaryMode)
__STRUCT(Array) __STRUCT(ChannelFormatDesc) __STRUCT(ResourceDesc) __STRUCT(ResourceViewDesc)
__STRUCT(TextureDesc)
__VALUE(ArrayDefault) __VALUE(ArrayLayered) __VALUE(ArraySurfaceLoadStore) __VALUE(ArrayCubemap)
__VALUE(ArrayTextureGather) __VALUE(ChannelFormatKindSigned) __VALUE(ChannelFormatKindUnsigned)
__VALUE(ChannelFormatKindFloat) __VALUE(ChannelFormatKindNone) __VALUE(ResourceTypeArray)
__VALUE(ResourceTypeMipmappedArray) __VALUE(ResourceTypeLinear) __VALUE(ResourceTypePitch2D)
__VALUE(AddressModeWrap) __VALUE(AddressModeClamp) __VALUE(AddressModeMirror)
__VALUE(AddressModeBorder) __VALUE(FilterModePoint) __VALUE(FilterModeLinear)
__VALUE(ReadModeElementType) __VALUE(ReadModeNormalizedFloat) __VALUE(BoundaryModeZero)
__VALUE(BoundaryModeClamp) __VALUE(BoundaryModeTrap)

// Only a macro can follow `struct`, `enum` or an enum's scope. Where a port has defined CUDA's name
// as HIP's, the two cancel out and the declaration above serves.
#define hipArray cudaArray
#define hipChannelFormatDesc cudaChannelFormatDesc
#define hipExtent cudaExtent
#define hipFuncAttributes cudaFuncAttributes
#define hipMemcpy3DParms cudaMemcpy3DParms
#define hipMemcpyKind cudaMemcpyKind
#define hipPitchedPtr cudaPitchedPtr
#define hipPos cudaPos
#define hipResourceDesc cudaResourceDesc
#define hipTextureDesc cudaTextureDesc
#define hipSuccess cudaSuccess
#define hipMemcpyHostToHost cudaMemcpyHostToHost
#define hipMemcpyHostToDevice cudaMemcpyHostToDevice
#define hipMemcpyDeviceToHost cudaMemcpyDeviceToHost
#define hipMemcpyDeviceToDevice cudaMemcpyDeviceToDevice
#define hipMemcpyDefault cudaMemcpyDefault

#undef __CONSTANT
#undef __RENAMED
#undef __VALUE
#undef __TYPE
#undef __ENUM
#undef __STRUCT
