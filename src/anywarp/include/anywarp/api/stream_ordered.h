// The functions that take a stream or use the default one, each with its number of parameters.
// Define __ANYWARP_ORDERED(name, count) first. It may be included again.
//
// cudaMemcpyPeer and its Async form are left out: on a GPU their stream 0 is always the legacy one.

#define __CUDA_ORDERED(name, count) __ANYWARP_ORDERED(cuda##name, count)
#define __HIP_ORDERED(name, count) __ANYWARP_ORDERED(hip##name, count)
// One in the default stream, and one with a stream as its last parameter.
#define __BOTH(API, name, count, with_stream) API(name, count) API(name##Async, with_stream)

__BOTH(__CUDA_ORDERED, Memcpy, 4, 5)
__BOTH(__CUDA_ORDERED, Memcpy2D, 7, 8)
__BOTH(__CUDA_ORDERED, Memcpy3D, 1, 2)
__BOTH(__CUDA_ORDERED, Memcpy3DPeer, 1, 2)
__BOTH(__CUDA_ORDERED, MemcpyToSymbol, 5, 6)
__BOTH(__CUDA_ORDERED, MemcpyFromSymbol, 5, 6)
__BOTH(__CUDA_ORDERED, MemcpyToArray, 6, 7)
__BOTH(__CUDA_ORDERED, MemcpyFromArray, 6, 7)
__BOTH(__CUDA_ORDERED, Memcpy2DToArray, 8, 9)
__BOTH(__CUDA_ORDERED, Memcpy2DFromArray, 8, 9)
__BOTH(__CUDA_ORDERED, Memset, 3, 4)
__BOTH(__CUDA_ORDERED, Memset2D, 5, 6)
__BOTH(__CUDA_ORDERED, Memset3D, 3, 4)
__CUDA_ORDERED(MemcpyArrayToArray, 8)
__CUDA_ORDERED(Memcpy2DArrayToArray, 9)
__CUDA_ORDERED(MallocAsync, 3)
__CUDA_ORDERED(MallocFromPoolAsync, 4)
__CUDA_ORDERED(FreeAsync, 2)
__CUDA_ORDERED(MemPrefetchAsync, 5)

__CUDA_ORDERED(StreamAttachMemAsync, 4)
__CUDA_ORDERED(StreamGetFlags, 2)
__CUDA_ORDERED(StreamGetPriority, 2)
__CUDA_ORDERED(StreamGetDevice, 2)
__CUDA_ORDERED(StreamGetId, 2)
__CUDA_ORDERED(StreamSetAttribute, 3)
__CUDA_ORDERED(StreamQuery, 1)
__CUDA_ORDERED(StreamSynchronize, 1)
__CUDA_ORDERED(StreamWaitEvent, 3)
__CUDA_ORDERED(StreamAddCallback, 4)
__CUDA_ORDERED(StreamBeginCapture, 2)
__CUDA_ORDERED(StreamEndCapture, 2)
__CUDA_ORDERED(StreamIsCapturing, 2)
__CUDA_ORDERED(StreamGetCaptureInfo, 7)
__CUDA_ORDERED(EventRecord, 2)
__CUDA_ORDERED(EventRecordWithFlags, 3)
__CUDA_ORDERED(GraphUpload, 2)
__CUDA_ORDERED(GraphLaunch, 2)
__CUDA_ORDERED(LaunchHostFunc, 3)
__CUDA_ORDERED(LaunchKernel, 6)
__CUDA_ORDERED(LaunchCooperativeKernel, 6)
__CUDA_ORDERED(LaunchKernelExC, 3)
__ANYWARP_ORDERED(__cudaPushCallConfiguration, 4)

// The rest of HIP's are bound to the symbols of CUDA's.
__BOTH(__HIP_ORDERED, MemcpyHtoD, 3, 4)
__BOTH(__HIP_ORDERED, MemcpyDtoH, 3, 4)
__BOTH(__HIP_ORDERED, MemcpyDtoD, 3, 4)
__BOTH(__HIP_ORDERED, MemsetD8, 3, 4)
__BOTH(__HIP_ORDERED, MemsetD16, 3, 4)
__BOTH(__HIP_ORDERED, MemsetD32, 3, 4)
__HIP_ORDERED(MemcpyWithStream, 5)
__HIP_ORDERED(MemPrefetchAsync, 4)
__HIP_ORDERED(StreamGetCaptureInfo, 3)

#undef __CUDA_ORDERED
#undef __HIP_ORDERED
#undef __BOTH
