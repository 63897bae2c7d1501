// The device, streams, events, kernels, pools and the driver's questions.
#include "fixture.h"

__global__ void with_shared(int* out) {
  __shared__ int values[1024];
  values[threadIdx.x] = *out;
  __syncthreads();
  *out = values[*out];
}

cudaError_t launch_with(int id, int value) {
  a.attribute.id = cudaLaunchAttributeID(id), a.attribute.val.cooperative = value;
  a.config.numAttrs = 1;
  return cudaLaunchKernelExC(&a.config, (void*)store, a.arguments);
}

// Gives what the limit became, and puts it back.
std::string set_limit(cudaLimit limit, size_t value) {
  cudaDeviceGetLimit(&a.m, limit);
  std::string result = std::to_string(value) + " " + Term(cudaDeviceSetLimit(limit, value)).text;
  if (!cudaPeekAtLastError()) cudaDeviceGetLimit(&a.n, limit), cudaDeviceSetLimit(limit, a.m);
  return result + " " + std::to_string(a.n);
}

constexpr auto kDynamic = cudaFuncAttributeMaxDynamicSharedMemorySize;
constexpr auto kCarveout = cudaFuncAttributePreferredSharedMemoryCarveout;
const void *const kNone = nullptr, *const kHost = (void*)not_a_kernel;

void cases() {
  PROBE(cudaGetErrorName(cudaError_t(9999)), cudaGetErrorString(cudaError_t(9999)))
  PROBE(cudaDriverGetVersion(nullptr), cudaRuntimeGetVersion(nullptr), cudaGetDeviceCount(nullptr),
        cudaGetDevice(nullptr))
  PROBE(cudaSetDevice(1), cudaSetDevice(-1), cudaInitDevice(1, 0, 0))
  PROBE(cudaInitDevice(0, 3, 0), cudaInitDevice(0, 3, 1), cudaInitDevice(0, 0, 2))
  PROBE(cudaChooseDevice(nullptr, &a.properties), cudaChooseDevice(&a.i, nullptr),
        cudaGetDeviceFlags(nullptr))
  for (unsigned flags : {1, 2, 3, 4, 7, 8, 16, 32, 64, 128, 256, 0}) {
    heading = "flags " + std::to_string(flags) + ": ";
    PROBE(cudaSetDeviceFlags(flags), cudaGetDeviceFlags(&a.u), a.u & ~cudaDeviceLmemResizeToMax)
    PROBE(cudaStreamCreateWithFlags(&a.stream, flags), cudaEventCreateWithFlags(&a.event, flags))
    PROBE(cudaEventRecordWithFlags(event, stream, flags), cudaStreamWaitEvent(stream, event, flags))
  }
  heading = "";
  PROBE(cudaGetDeviceProperties(nullptr, 0), cudaGetDeviceProperties(&a.properties, 1),
        cudaGetDeviceProperties(nullptr, 1))
  PROBE(cudaDeviceGetAttribute(nullptr, cudaDevAttrWarpSize, 0),
        cudaDeviceGetAttribute(&a.i, cudaDevAttrWarpSize, 1))
  PROBE(cudaDeviceGetAttribute(&a.i, cudaDeviceAttr(0), 0),
        cudaDeviceGetAttribute(&a.i, cudaDeviceAttr(255), 0))
  PROBE(cudaDeviceGetPCIBusId(nullptr, 64, 0), cudaDeviceGetPCIBusId(a.text, 0, 0),
        cudaDeviceGetPCIBusId(a.text, -1, 0), cudaDeviceGetPCIBusId(a.text, 64, 1))
  PROBE(cudaDeviceGetPCIBusId(a.text, 4, 0), strlen(a.text), cudaDeviceGetPCIBusId(a.text, 12, 0),
        cudaDeviceGetPCIBusId(a.text, 13, 0), strlen(a.text))
  PROBE(cudaDeviceGetLimit(nullptr, cudaLimitStackSize))
  for (int limit : {0, 1, 2, 3, 4, 5, 99}) {
    heading = "limit " + std::to_string(limit) + ": ";
    for (size_t value : {0, 33, 128, 3001, 524289}) {
      PROBE(set_limit(cudaLimit(limit), value))
    }
  }
  heading = "";
  PROBE(set_limit(cudaLimitPrintfFifoSize, kHuge), set_limit(cudaLimitMallocHeapSize, 5000001),
        set_limit(cudaLimitPersistingL2CacheSize, 0))
  PROBE(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, kHuge),
        cudaDeviceGetLimit(&a.n, cudaLimitStackSize), a.n,
        cudaDeviceGetLimit(&a.n, cudaLimitMallocHeapSize), a.n)
  PROBE(BEHIND(other, cudaDeviceSetLimit(cudaLimitStackSize, 2048)),
        cudaDeviceSetLimit(cudaLimitStackSize, 1024))
  heading = "";
  PROBE(cudaDeviceGetCacheConfig(nullptr))
  PROBE(cudaDeviceGetSharedMemConfig(nullptr))
  PROBE(cudaDeviceSetCacheConfig(cudaFuncCache(4)), cudaDeviceSetCacheConfig(cudaFuncCachePreferL1),
        cudaDeviceGetCacheConfig(&a.cache), a.cache,
        cudaDeviceSetCacheConfig(cudaFuncCachePreferNone))
  PROBE(cudaDeviceSetSharedMemConfig(cudaSharedMemConfig(3)),
        cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeEightByte),
        cudaDeviceGetSharedMemConfig(&a.banks), a.banks)
  PROBE(cudaDeviceCanAccessPeer(&a.i, 0, 0), a.i, cudaDeviceCanAccessPeer(&a.i, 0, 1),
        cudaDeviceCanAccessPeer(&a.i, -1, 0))
  PROBE(cudaDeviceEnablePeerAccess(1, 0), cudaDeviceEnablePeerAccess(0, 1),
        cudaDeviceDisablePeerAccess(1))
  PROBE_AND_RESTART(cudaSetDevice(1), cudaDeviceReset(), cudaPeekAtLastError(), cudaFree(device),
                    cudaHostUnregister(registered), keeps_fixture = true)
  PROBE_AND_RESTART(cudaDeviceSetLimit(cudaLimitStackSize, 4096), cudaSetDeviceFlags(4),
                    cudaDeviceReset(), cudaDeviceGetLimit(&a.n, cudaLimitStackSize), a.n,
                    cudaGetDeviceFlags(&a.u), a.u, keeps_fixture = true)
  PROBE_AND_RESTART(cudaStreamBeginCapture(stream, GLOBAL), cudaDeviceReset(), cudaMalloc(&a.p, 64),
                    keeps_fixture = true)

  PROBE(cudaStreamCreate(nullptr), cudaEventCreate(nullptr), cudaEventCreateWithFlags(&a.event, 6))
  for (int priority : {-99, -3, 5}) {
    PROBE(priority, cudaStreamCreateWithPriority(&a.stream, 1, priority),
          cudaStreamGetPriority(a.stream, &a.i), a.i)
  }
  PROBE(cudaDeviceGetStreamPriorityRange(nullptr, nullptr),
        cudaDeviceGetStreamPriorityRange(&a.i, &a.j), a.i, a.j)
  PROBE(cudaStreamGetFlags(stream, nullptr), cudaStreamGetPriority(stream, nullptr))
  PROBE(cudaStreamGetDevice(stream, nullptr))
  PROBE(cudaStreamGetId(stream, nullptr))
  for (cudaStream_t special : {cudaStream_t(0), cudaStreamLegacy, cudaStreamPerThread}) {
    heading = "stream " + std::to_string(uintptr_t(special)) + ": ";
    PROBE(cudaStreamGetFlags(special, &a.u), a.u, cudaStreamGetPriority(special, &a.i), a.i,
          cudaStreamGetDevice(special, &a.i), a.i)
    PROBE(cudaStreamDestroy(special))
    PROBE(cudaStreamBeginCapture(special, GLOBAL), finish(special))
    PROBE(BEHIND(stream, cudaStreamQuery(special)))
    PROBE(BEHIND(stream, cudaStreamSynchronize(special)))
    PROBE(BEHIND(special, cudaStreamQuery(stream)))
    PROBE(BEHIND(special, cudaStreamSynchronize(stream)))
    PROBE(BEHIND(special, cudaStreamSynchronize(other)))
    PROBE(BEHIND(special, cudaStreamSynchronize(cudaStreamPerThread)))
    PROBE(BEHIND(special, cudaStreamSynchronize(cudaStreamLegacy)))
    PROBE(BEHIND(special, ON_THREAD(cudaStreamSynchronize(special))))
    PROBE(BEHIND(special, (cudaEventRecord(untimed, stream), cudaEventSynchronize(untimed))))
  }
  heading = "";
  PROBE(BEHIND(stream, cudaStreamDestroy(take(stream))))
  PROBE(cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, nullptr))
  PROBE(cudaStreamSetAttribute(stream, cudaLaunchAttributeCooperative, &a.window),
        cudaStreamSetAttribute(stream, cudaLaunchAttributeIgnore, &a.window))
  PROBE(a.window.priority = -2,
        cudaStreamSetAttribute(other, cudaLaunchAttributePriority, &a.window),
        cudaStreamGetPriority(take(other), &a.i), a.i)
  PROBE(a.window.accessPolicyWindow.hitRatio = 2,
        cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &a.window))
  PROBE(a.window.accessPolicyWindow.missProp = cudaAccessPropertyPersisting,
        cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &a.window))
  PROBE(cudaStreamAddCallback(stream, nullptr, nullptr, 0),
        cudaStreamAddCallback(stream, callback, pageable, 1))
  PROBE(cudaLaunchHostFunc(stream, nullptr, nullptr))
  PROBE(cudaStreamWaitEvent(stream, nullptr), cudaEventRecord(nullptr), cudaEventQuery(nullptr),
        cudaEventSynchronize(nullptr), cudaEventDestroy(nullptr))
  PROBE(cudaEventElapsedTime(nullptr, event, event), cudaEventElapsedTime(&a.ms, nullptr, event),
        cudaEventElapsedTime(&a.ms, event, nullptr))
  PROBE(cudaEventElapsedTime(&a.ms, event, unrecorded), cudaEventElapsedTime(&a.ms, untimed, event),
        a.ms, cudaEventElapsedTime(&a.ms, event, event), a.ms)
  PROBE(BEHIND(stream, (cudaEventRecord(unrecorded, stream), cudaEventElapsedTime(&a.ms, event, unrecorded))))
  PROBE(BEHIND(stream, (cudaEventRecord(untimed, stream), cudaEventElapsedTime(&a.ms, event, untimed))))
  PROBE(BEHIND(stream, (cudaEventRecord(event, stream), cudaEventDestroy(take(event)))))

  PROBE(LAUNCH(nothing, dim3(1, 65536), 1), LAUNCH(nothing, 1u << 31, 1))
  PROBE(LAUNCH(nothing, 1, 0))
  PROBE(LAUNCH(nothing, 1, 1025))
  PROBE(LAUNCH(nothing, 1, dim3(1, 1, 65)))
  PROBE(LAUNCH(nothing, 1, dim3(32, 33)))
  PROBE(LAUNCH(nothing, 1, 1, 49152), LAUNCH(nothing, 1, 1, 49153))
  PROBE(LAUNCH(nothing, 1, 1, SIZE_MAX))
  PROBE(cudaLaunchKernel(kNone, 1, 1, nullptr, 0, 0),
        cudaLaunchCooperativeKernel(kNone, 1, 1, nullptr, 0, 0),
        cudaLaunchKernelExC(&a.config, kNone, nullptr))
  PROBE(cudaLaunchKernel(kHost, 0, 1, nullptr, 0, 0),
        cudaLaunchCooperativeKernel(kHost, 1, 1, nullptr, 0, 0),
        cudaLaunchKernelExC(&a.config, kHost, nullptr))
  PROBE(cudaLaunchKernel((void*)store, 1, 1, nullptr, 0, 0),
        cudaLaunchKernel((void*)nothing, 1, 1, nullptr, 0, 0))
  PROBE(cudaLaunchCooperativeKernel((void*)nothing, 0, 1, nullptr, 0, 0),
        cudaLaunchCooperativeKernel((void*)bounded, 1, 256, nullptr, 0, 0),
        cudaLaunchCooperativeKernel((void*)nothing, 1, 1, nullptr, 49153, 0))
  PROBE(cudaLaunchKernelExC(nullptr, (void*)nothing, nullptr))
  PROBE(a.config.gridDim.x = 0, cudaLaunchKernelExC(&a.config, (void*)nothing, nullptr))
  PROBE(launch_with(0, 1), launch_with(2, 1), launch_with(6, 1), launch_with(8, -99),
        launch_with(14, 50))
  PROBE(launch_with(14, 101))
  PROBE(launch_with(99, 0))
  PROBE(a.attribute.val.clusterDim.y = a.attribute.val.clusterDim.z = 1, launch_with(4, 1),
        launch_with(4, 0))
  PROBE(cudaFuncGetAttributes(nullptr, store), cudaFuncGetName(nullptr, store),
        cudaFuncGetName(&a.name, store), a.name)
  for (const void* wrong : {kNone, kHost}) {
    heading = wrong ? "a host function: " : "null: ";
    PROBE(cudaFuncGetAttributes(&a.function, wrong), cudaFuncGetName(&a.name, wrong),
          cudaFuncSetAttribute(wrong, kDynamic, 0))
    PROBE(cudaFuncSetCacheConfig(wrong, cudaFuncCachePreferNone),
          cudaFuncSetSharedMemConfig(wrong, cudaSharedMemBankSizeDefault))
    PROBE(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&a.i, wrong, 64, 0),
          cudaOccupancyAvailableDynamicSMemPerBlock(&a.n, wrong, 1, 64))
  }
  heading = "";
  PROBE(cudaFuncGetAttributes(&a.function, with_shared), a.function.sharedSizeBytes,
        a.function.maxDynamicSharedSizeBytes, a.function.preferredShmemCarveout)
  PROBE(cudaFuncSetAttribute(with_shared, kDynamic, 228352),
        cudaFuncSetAttribute(with_shared, kDynamic, -1),
        cudaFuncSetAttribute(with_shared, kDynamic, 228353))
  PROBE(cudaSetDevice(1), cudaFuncSetAttribute(with_shared, kDynamic, 1024), cudaPeekAtLastError())
  PROBE(cudaSetDevice(1), cudaFuncGetAttributes(&a.function, store),
        cudaFuncSetCacheConfig(bounded, cudaFuncCachePreferNone), cudaPeekAtLastError())
  for (int blocks : {1, 2, 7}) {
    PROBE(blocks, cudaFuncSetAttribute(with_shared, kDynamic, 200000),
          cudaOccupancyAvailableDynamicSMemPerBlock(&a.n, with_shared, blocks, 64), a.n)
  }
  PROBE(cudaFuncSetAttribute(increment, kDynamic, 16),
        cudaLaunchKernel((void*)increment, 1, 1, a.arguments, 17, 0),
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&a.i, increment, 64, 17), a.i)
  PROBE(cudaFuncSetAttribute(bounded, kCarveout, -2), cudaFuncSetAttribute(bounded, kCarveout, 101),
        cudaFuncSetAttribute(bounded, cudaFuncAttribute(0), 1))
  PROBE(cudaFuncSetCacheConfig(bounded, cudaFuncCache(4)),
        cudaFuncSetSharedMemConfig(bounded, cudaSharedMemConfig(3)))
  PROBE(cudaOccupancyMaxActiveBlocksPerMultiprocessor(nullptr, store, 64, 0),
        cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&a.i, store, 64, 0, 2))
  for (int threads : {-1, 0, 1, 129, 1024, 1025}) {
    heading = std::to_string(threads) + " threads: ";
    PROBE(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&a.i, bounded, threads, 0), a.i,
          cudaOccupancyMaxActiveBlocksPerMultiprocessor(&a.i, store, threads, 49153), a.i)
    PROBE(cudaOccupancyMaxPotentialBlockSize(&a.i, &a.j, bounded, 0, threads), a.j)
    for (int blocks : {0, 1, 5, 33}) {
      PROBE(blocks, cudaOccupancyAvailableDynamicSMemPerBlock(&a.n, store, blocks, threads), a.n)
    }
  }
  heading = "";
  PROBE(cudaOccupancyAvailableDynamicSMemPerBlock(nullptr, store, 1, 64))

  PROBE(cudaDeviceGetDefaultMemPool(nullptr, 0), cudaDeviceGetDefaultMemPool(&a.pool, 1),
        cudaDeviceGetMemPool(nullptr, 0), cudaDeviceGetMemPool(&a.pool, 1))
  PROBE(cudaDeviceSetMemPool(0, nullptr), cudaDeviceSetMemPool(1, pool))
  PROBE(cudaDeviceSetMemPool(0, pool), cudaMemPoolDestroy(take(pool)),
        cudaMallocAsync(&a.p, 64, stream))
  PROBE(cudaDeviceGetDefaultMemPool(&a.pool, 0), cudaMemPoolDestroy(a.pool),
        cudaMemPoolDestroy(nullptr))
  PROBE(cudaMemPoolCreate(nullptr, &a.props), cudaMemPoolCreate(&a.pool, nullptr))
  PROBE(a.props.allocType = cudaMemAllocationTypeInvalid, cudaMemPoolCreate(&a.pool, &a.props))
  PROBE(a.props.location.id = 1, cudaMemPoolCreate(&a.pool, &a.props))
  PROBE(a.props.location.type = cudaMemLocationTypeInvalid, cudaMemPoolCreate(&a.pool, &a.props))
  for (int number : {0, 1, 2, 3, 4, 15}) {
    const auto attribute = cudaMemPoolAttr(number);
    heading = "attribute " + std::to_string(number) + ": ";
    PROBE(cudaMemPoolCreate(&a.pool, &a.props), cudaMemPoolGetAttribute(a.pool, attribute, &a.id),
          a.id, a.n = 2, cudaMemPoolSetAttribute(a.pool, attribute, &a.n),
          cudaMemPoolGetAttribute(a.pool, attribute, &a.id), a.id, a.n = 0,
          cudaMemPoolSetAttribute(a.pool, attribute, &a.n), cudaMemPoolDestroy(a.pool))
  }
  heading = "";
  PROBE(cudaMemPoolGetAttribute(nullptr, cudaMemPoolAttrReleaseThreshold, &a.id))
  PROBE(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, nullptr))
  PROBE(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, nullptr))
  PROBE(cudaMemPoolSetAccess(nullptr, &a.access, 1), cudaMemPoolSetAccess(pool, nullptr, 0),
        cudaMemPoolTrimTo(nullptr, 0))
  PROBE(cudaMemPoolSetAccess(pool, nullptr, 1))
  PROBE(a.access.flags = cudaMemAccessFlagsProtNone, cudaMemPoolSetAccess(pool, &a.access, 1),
        a.access.flags = cudaMemAccessFlagsProtRead, cudaMemPoolSetAccess(pool, &a.access, 1))
  PROBE(a.access.location.id = 1, cudaMemPoolSetAccess(pool, &a.access, 1),
        (a.access.location = cpu).id, cudaMemPoolSetAccess(pool, &a.access, 1))
  PROBE(cudaMallocFromPoolAsync(&a.p, 64, nullptr, stream),
        cudaMallocFromPoolAsync(&a.p, 0, pool, stream), a.p)
  PROBE(cudaMallocFromPoolAsync(&a.p, 64, pool, stream), cudaMemPoolDestroy(take(pool)),
        cudaMemsetAsync(a.p, 0, 64, stream), cudaFreeAsync(a.p, stream))

  PROBE(cuInit(1), cuDriverGetVersion(nullptr), cuDeviceGetCount(nullptr), cuDeviceGet(nullptr, 0),
        cuDeviceGet(&a.i, 1), cuDeviceGet(&a.i, -1))
  PROBE(cuGetErrorName(CUresult(998), &a.name), a.name, cuGetErrorString(CUresult(998), &a.name),
        a.name)
  PROBE(cuGetErrorString(CUDA_ERROR_INVALID_VALUE, &a.name), a.name,
        cuGetErrorString(CUDA_ERROR_INVALID_CONTEXT, &a.name), a.name)
  PROBE(cuDeviceGetName(nullptr, 64, 0))
  PROBE(cuDeviceGetName(a.text, 0, 0))
  PROBE(cuDeviceGetName(a.text, 64, 1), cuDeviceGetName(a.text, 4, 0), strlen(a.text))
  PROBE(cuDeviceGetUuid(nullptr, 0), cuDeviceGetUuid(&a.uuid, 1),
        cuDeviceGetPCIBusId(a.text, 64, 1), cuDeviceTotalMem(nullptr, 0), cuDeviceTotalMem(&a.n, 1))
  PROBE(cuDeviceComputeCapability(nullptr, &a.j, 0), cuDeviceComputeCapability(&a.i, &a.j, 1),
        cuDeviceCanAccessPeer(&a.i, 0, 1))
  PROBE(cuDeviceGetAttribute(nullptr, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0),
        cuDeviceGetAttribute(&a.i, CUdevice_attribute(0), 0),
        cuDeviceGetAttribute(&a.i, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 1))
  PROBE(cuMemGetInfo(nullptr, nullptr), cuCtxGetCurrent(nullptr), cuCtxGetDevice(nullptr))
  PROBE(cuDevicePrimaryCtxRetain(nullptr, 0), cuDevicePrimaryCtxRetain(&a.context, 1),
        cuDevicePrimaryCtxRelease(1))
  PROBE(cuDevicePrimaryCtxGetState(0, &a.u, &a.i), a.u, a.i,
        cuDevicePrimaryCtxGetState(1, &a.u, &a.i), cuDevicePrimaryCtxGetState(0, nullptr, &a.i))
  PROBE(cuCtxSetCurrent(nullptr), cuCtxGetCurrent(&a.context), a.context, cuCtxGetDevice(&a.i),
        cudaFree(nullptr), cuCtxGetCurrent(&a.context), a.context)
}
