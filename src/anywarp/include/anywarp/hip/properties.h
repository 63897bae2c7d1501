// What a HIP program can ask about its device. Part of c_api.h.

typedef struct hipDeviceArch_t {
  unsigned hasGlobalInt32Atomics : 1, hasGlobalInt64Atomics : 1, hasGlobalFloatAtomicExch : 1;
  unsigned hasSharedInt32Atomics : 1, hasSharedInt64Atomics : 1, hasSharedFloatAtomicExch : 1;
  unsigned hasFloatAtomicAdd : 1, hasDoubles : 1, hasFunnelShift : 1;
  unsigned hasWarpVote : 1, hasWarpBallot : 1, hasWarpShuffle : 1;
  unsigned hasThreadFenceSystem : 1, hasSyncThreadsExt : 1, hasSurfaceFuncs : 1;
  unsigned has3dGrid : 1, hasDynamicParallelism : 1;
} hipDeviceArch_t;

// It starts as a cudaDeviceProp. Programs hold its size, so new members come out of `reserved`.
typedef struct hipDeviceProp_t {
#include "../device_members.h"

  char gcnArchName[256];
  size_t maxSharedMemoryPerMultiProcessor;
  hipDeviceArch_t arch;
  int clockInstructionRate, isLargeBar, asicRevision;
  int reserved[32];
} hipDeviceProp_t;

typedef enum hipDeviceAttribute_t {
  hipDeviceAttributeVirtualMemoryManagementSupported,
  hipDeviceAttributeCanUseStreamWaitValue,
#define __ANYWARP_HIP_ATTRIBUTE(name, member) hipDeviceAttribute##name,
#include "attributes.h"
#undef __ANYWARP_HIP_ATTRIBUTE
} hipDeviceAttribute_t;

#ifdef __cplusplus
extern "C" {
#endif
// Adds HIP's part to CUDA's properties.
void __hipCompleteProperties(hipDeviceProp_t* properties);
hipError_t __hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device);
#ifdef __cplusplus
}
#endif

// These two are compiled into their caller, since the warp size follows the unit that asks.

static __inline__ hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  const hipError_t error = cudaGetDeviceProperties((struct cudaDeviceProp*)properties, device);
  if (error == cudaSuccess) __hipCompleteProperties(properties);
  return error;
}

static __inline__ hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute,
                                                   int device) {
  return attribute == hipDeviceAttributeWarpSize
             ? cudaDeviceGetAttribute(value, cudaDevAttrWarpSize, device)
             : __hipDeviceGetAttribute(value, attribute, device);
}
