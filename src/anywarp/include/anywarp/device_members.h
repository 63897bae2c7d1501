// The members of cudaDeviceProp, with which hipDeviceProp_t starts too. There is no include guard.

// Identity
char name[256];
cudaUUID_t uuid;
char luid[8];
unsigned int luidDeviceNodeMask;
int major, minor;
int pciBusID, pciDeviceID, pciDomainID;
unsigned int gpuPciDeviceID, gpuPciSubsystemID;
int integrated, tccDriver, isMultiGpuBoard, multiGpuBoardGroupID;
int deviceNumaConfig, deviceNumaId, hostNumaId;

// Execution
#ifdef __ANYWARP_CHECKS__
__attribute__((annotate("anywarp.width")))  // `diff` wants to know whether the host reads it
#endif
int warpSize;
int multiProcessorCount;
int maxThreadsPerBlock;
int maxThreadsDim[3];
int maxGridSize[3];
int maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor;
int regsPerBlock, regsPerMultiprocessor;
int concurrentKernels, asyncEngineCount, streamPrioritiesSupported;
int computePreemptionSupported, cooperativeLaunch, clusterLaunch;
int unifiedFunctionPointers, mpsEnabled;

// Memory
size_t totalGlobalMem, totalConstMem, memPitch;
size_t sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor;
size_t reservedSharedMemPerBlock;
int memoryBusWidth, ECCEnabled;
int l2CacheSize, persistingL2CacheMaxSize, accessPolicyMaxWindowSize;
int globalL1CacheSupported, localL1CacheSupported;
int unifiedAddressing, canMapHostMemory, hostNativeAtomicSupported;
int managedMemory, concurrentManagedAccess, directManagedMemAccessFromHost;
int pageableMemoryAccess, pageableMemoryAccessUsesHostPageTables;
int hostRegisterSupported, hostRegisterReadOnlySupported, canUseHostPointerForRegisteredMem;
int memoryPoolsSupported;
unsigned int memoryPoolSupportedHandleTypes;

// Textures and surfaces
size_t textureAlignment, texturePitchAlignment, surfaceAlignment;
int maxTexture1D, maxTexture1DMipmap, maxTexture1DLayered[2];
int maxTexture2D[2], maxTexture2DMipmap[2], maxTexture2DLinear[3], maxTexture2DGather[2];
int maxTexture2DLayered[3];
int maxTexture3D[3], maxTexture3DAlt[3];
int maxTextureCubemap, maxTextureCubemapLayered[2];
int maxSurface1D, maxSurface1DLayered[2];
int maxSurface2D[2], maxSurface2DLayered[3];
int maxSurface3D[3];
int maxSurfaceCubemap, maxSurfaceCubemapLayered[2];
int sparseCudaArraySupported, deferredMappingCudaArraySupported;

// Sharing with other processes and devices
int ipcEventSupported, timelineSemaphoreInteropSupported, hostNumaMultinodeIpcSupported;
int gpuDirectRDMASupported, gpuDirectRDMAWritesOrdering;
unsigned int gpuDirectRDMAFlushWritesOptions;

// CUDA 13 dropped these, but much code still reads them.
int clockRate, memoryClockRate;
int computeMode, deviceOverlap, kernelExecTimeoutEnabled;
int maxTexture1DLinear, singleToDoublePrecisionPerfRatio, cooperativeMultiDeviceLaunch;
