// Every cudaError_t, with the text that cudaGetErrorString gives for it in CUDA 13.
// The includer defines __ANYWARP_ERROR(name, value, text), so there is no include guard.

__ANYWARP_ERROR(cudaSuccess, 0, "no error")
__ANYWARP_ERROR(cudaErrorInvalidValue, 1, "invalid argument")
__ANYWARP_ERROR(cudaErrorMemoryAllocation, 2, "out of memory")
__ANYWARP_ERROR(cudaErrorInitializationError, 3, "initialization error")
__ANYWARP_ERROR(cudaErrorCudartUnloading, 4, "driver shutting down")
__ANYWARP_ERROR(cudaErrorProfilerDisabled, 5,
                "profiler disabled while using external profiling tool")
__ANYWARP_ERROR(cudaErrorProfilerNotInitialized, 6,
                "profiler not initialized: call cudaProfilerInitialize()")
__ANYWARP_ERROR(cudaErrorProfilerAlreadyStarted, 7, "profiler already started")
__ANYWARP_ERROR(cudaErrorProfilerAlreadyStopped, 8, "profiler already stopped")
__ANYWARP_ERROR(cudaErrorInvalidConfiguration, 9, "invalid configuration argument")
__ANYWARP_ERROR(cudaErrorInvalidPitchValue, 12, "invalid pitch argument")
__ANYWARP_ERROR(cudaErrorInvalidSymbol, 13, "invalid device symbol")
__ANYWARP_ERROR(cudaErrorInvalidHostPointer, 16, "invalid host pointer")
__ANYWARP_ERROR(cudaErrorInvalidDevicePointer, 17, "invalid device pointer")
__ANYWARP_ERROR(cudaErrorInvalidTexture, 18, "invalid texture reference")
__ANYWARP_ERROR(cudaErrorInvalidTextureBinding, 19, "texture is not bound to a pointer")
__ANYWARP_ERROR(cudaErrorInvalidChannelDescriptor, 20, "invalid channel descriptor")
__ANYWARP_ERROR(cudaErrorInvalidMemcpyDirection, 21, "invalid copy direction for memcpy")
__ANYWARP_ERROR(cudaErrorAddressOfConstant, 22, "invalid address of constant")
__ANYWARP_ERROR(cudaErrorTextureFetchFailed, 23, "fetch from texture failed")
__ANYWARP_ERROR(cudaErrorTextureNotBound, 24, "cannot fetch from a texture that is not bound")
__ANYWARP_ERROR(cudaErrorSynchronizationError, 25, "incorrect use of __syncthreads()")
__ANYWARP_ERROR(cudaErrorInvalidFilterSetting, 26,
                "linear filtering not supported for non-float type")
__ANYWARP_ERROR(cudaErrorInvalidNormSetting, 27,
                "read as normalized float not supported for data type")
__ANYWARP_ERROR(cudaErrorMixedDeviceExecution, 28,
                "device emulation mode and device execution mode cannot be mixed")
__ANYWARP_ERROR(cudaErrorNotYetImplemented, 31, "feature not yet implemented")
__ANYWARP_ERROR(cudaErrorMemoryValueTooLarge, 32,
                "memory size or pointer value too large to fit in 32 bit")
__ANYWARP_ERROR(cudaErrorStubLibrary, 34, "CUDA driver is a stub library")
__ANYWARP_ERROR(cudaErrorInsufficientDriver, 35,
                "CUDA driver version is insufficient for CUDA runtime version")
__ANYWARP_ERROR(cudaErrorCallRequiresNewerDriver, 36,
                "API call is not supported in the installed CUDA driver")
__ANYWARP_ERROR(cudaErrorInvalidSurface, 37, "invalid surface reference")
__ANYWARP_ERROR(cudaErrorDuplicateVariableName, 43,
                "duplicate global variable looked up by string name")
__ANYWARP_ERROR(cudaErrorDuplicateTextureName, 44, "duplicate texture looked up by string name")
__ANYWARP_ERROR(cudaErrorDuplicateSurfaceName, 45, "duplicate surface looked up by string name")
__ANYWARP_ERROR(cudaErrorDevicesUnavailable, 46,
                "CUDA-capable device(s) is/are busy or unavailable")
__ANYWARP_ERROR(cudaErrorIncompatibleDriverContext, 49, "incompatible driver context")
__ANYWARP_ERROR(cudaErrorMissingConfiguration, 52, "__global__ function call is not configured")
__ANYWARP_ERROR(cudaErrorPriorLaunchFailure, 53, "unspecified launch failure in prior launch")
__ANYWARP_ERROR(cudaErrorLaunchMaxDepthExceeded, 65,
                "launch would exceed maximum depth of nested launches")
__ANYWARP_ERROR(cudaErrorLaunchFileScopedTex, 66,
                "launch failed because kernel uses unsupported, file-scoped textures (texture "
                "objects are supported)")
__ANYWARP_ERROR(cudaErrorLaunchFileScopedSurf, 67,
                "launch failed because kernel uses unsupported, file-scoped surfaces (surface "
                "objects are supported)")
__ANYWARP_ERROR(cudaErrorSyncDepthExceeded, 68,
                "cudaDeviceSynchronize failed because caller's grid depth exceeds "
                "cudaLimitDevRuntimeSyncDepth")
__ANYWARP_ERROR(cudaErrorLaunchPendingCountExceeded, 69,
                "launch failed because launch would exceed cudaLimitDevRuntimePendingLaunchCount")
__ANYWARP_ERROR(cudaErrorInvalidDeviceFunction, 98, "invalid device function")
__ANYWARP_ERROR(cudaErrorNoDevice, 100, "no CUDA-capable device is detected")
__ANYWARP_ERROR(cudaErrorInvalidDevice, 101, "invalid device ordinal")
__ANYWARP_ERROR(cudaErrorDeviceNotLicensed, 102, "device doesn't have valid Grid license")
__ANYWARP_ERROR(cudaErrorSoftwareValidityNotEstablished, 103, "integrity checks failed")
__ANYWARP_ERROR(cudaErrorStartupFailure, 127, "startup failure in cuda runtime")
__ANYWARP_ERROR(cudaErrorInvalidKernelImage, 200, "device kernel image is invalid")
__ANYWARP_ERROR(cudaErrorDeviceUninitialized, 201, "invalid device context")
__ANYWARP_ERROR(cudaErrorMapBufferObjectFailed, 205, "mapping of buffer object failed")
__ANYWARP_ERROR(cudaErrorUnmapBufferObjectFailed, 206, "unmapping of buffer object failed")
__ANYWARP_ERROR(cudaErrorArrayIsMapped, 207, "array is mapped")
__ANYWARP_ERROR(cudaErrorAlreadyMapped, 208, "resource already mapped")
__ANYWARP_ERROR(cudaErrorNoKernelImageForDevice, 209,
                "no kernel image is available for execution on the device")
__ANYWARP_ERROR(cudaErrorAlreadyAcquired, 210, "resource already acquired")
__ANYWARP_ERROR(cudaErrorNotMapped, 211, "resource not mapped")
__ANYWARP_ERROR(cudaErrorNotMappedAsArray, 212, "resource not mapped as array")
__ANYWARP_ERROR(cudaErrorNotMappedAsPointer, 213, "resource not mapped as pointer")
__ANYWARP_ERROR(cudaErrorECCUncorrectable, 214, "uncorrectable ECC error encountered")
__ANYWARP_ERROR(cudaErrorUnsupportedLimit, 215, "limit is not supported on this architecture")
__ANYWARP_ERROR(cudaErrorDeviceAlreadyInUse, 216,
                "exclusive-thread device already in use by a different thread")
__ANYWARP_ERROR(cudaErrorPeerAccessUnsupported, 217,
                "peer access is not supported between these two devices")
__ANYWARP_ERROR(cudaErrorInvalidPtx, 218, "a PTX JIT compilation failed")
__ANYWARP_ERROR(cudaErrorInvalidGraphicsContext, 219, "invalid OpenGL or DirectX context")
__ANYWARP_ERROR(cudaErrorNvlinkUncorrectable, 220,
                "uncorrectable NVLink error detected during the execution")
__ANYWARP_ERROR(cudaErrorJitCompilerNotFound, 221, "PTX JIT compiler library not found")
__ANYWARP_ERROR(cudaErrorUnsupportedPtxVersion, 222,
                "the provided PTX was compiled with an unsupported toolchain.")
__ANYWARP_ERROR(cudaErrorJitCompilationDisabled, 223, "PTX JIT compilation was disabled")
__ANYWARP_ERROR(cudaErrorUnsupportedExecAffinity, 224,
                "the provided execution affinity is not supported")
__ANYWARP_ERROR(cudaErrorUnsupportedDevSideSync, 225,
                "the provided PTX contains unsupported call to cudaDeviceSynchronize")
__ANYWARP_ERROR(cudaErrorContained, 226,
                "Invalid access of peer GPU memory over nvlink or a hardware error")
__ANYWARP_ERROR(cudaErrorInvalidSource, 300, "device kernel image is invalid")
__ANYWARP_ERROR(cudaErrorFileNotFound, 301, "file not found")
__ANYWARP_ERROR(cudaErrorSharedObjectSymbolNotFound, 302, "shared object symbol not found")
__ANYWARP_ERROR(cudaErrorSharedObjectInitFailed, 303, "shared object initialization failed")
__ANYWARP_ERROR(cudaErrorOperatingSystem, 304,
                "OS call failed or operation not supported on this OS")
__ANYWARP_ERROR(cudaErrorInvalidResourceHandle, 400, "invalid resource handle")
__ANYWARP_ERROR(cudaErrorIllegalState, 401,
                "the operation cannot be performed in the present state")
__ANYWARP_ERROR(cudaErrorLossyQuery, 402, "attempted introspection would be semantically lossy")
__ANYWARP_ERROR(cudaErrorSymbolNotFound, 500, "named symbol not found")
__ANYWARP_ERROR(cudaErrorNotReady, 600, "device not ready")
__ANYWARP_ERROR(cudaErrorIllegalAddress, 700, "an illegal memory access was encountered")
__ANYWARP_ERROR(cudaErrorLaunchOutOfResources, 701, "too many resources requested for launch")
__ANYWARP_ERROR(cudaErrorLaunchTimeout, 702, "the launch timed out and was terminated")
__ANYWARP_ERROR(cudaErrorLaunchIncompatibleTexturing, 703,
                "launch uses incompatible texturing mode")
__ANYWARP_ERROR(cudaErrorPeerAccessAlreadyEnabled, 704, "peer access is already enabled")
__ANYWARP_ERROR(cudaErrorPeerAccessNotEnabled, 705, "peer access has not been enabled")
__ANYWARP_ERROR(cudaErrorSetOnActiveProcess, 708,
                "cannot set while device is active in this process")
__ANYWARP_ERROR(cudaErrorContextIsDestroyed, 709, "context is destroyed")
__ANYWARP_ERROR(cudaErrorAssert, 710, "device-side assert triggered")
__ANYWARP_ERROR(cudaErrorTooManyPeers, 711, "peer mapping resources exhausted")
__ANYWARP_ERROR(cudaErrorHostMemoryAlreadyRegistered, 712,
                "part or all of the requested memory range is already mapped")
__ANYWARP_ERROR(cudaErrorHostMemoryNotRegistered, 713,
                "pointer does not correspond to a registered memory region")
__ANYWARP_ERROR(cudaErrorHardwareStackError, 714, "hardware stack error")
__ANYWARP_ERROR(cudaErrorIllegalInstruction, 715, "an illegal instruction was encountered")
__ANYWARP_ERROR(cudaErrorMisalignedAddress, 716, "misaligned address")
__ANYWARP_ERROR(cudaErrorInvalidAddressSpace, 717,
                "operation not supported on global/shared address space")
__ANYWARP_ERROR(cudaErrorInvalidPc, 718, "invalid program counter")
__ANYWARP_ERROR(cudaErrorLaunchFailure, 719, "unspecified launch failure")
__ANYWARP_ERROR(cudaErrorCooperativeLaunchTooLarge, 720, "too many blocks in cooperative launch")
__ANYWARP_ERROR(cudaErrorTensorMemoryLeak, 721, "tensor memory not completely freed")
__ANYWARP_ERROR(cudaErrorNotPermitted, 800, "operation not permitted")
__ANYWARP_ERROR(cudaErrorNotSupported, 801, "operation not supported")
__ANYWARP_ERROR(cudaErrorSystemNotReady, 802, "system not yet initialized")
__ANYWARP_ERROR(cudaErrorSystemDriverMismatch, 803,
                "system has unsupported display driver / cuda driver combination")
__ANYWARP_ERROR(cudaErrorCompatNotSupportedOnDevice, 804,
                "forward compatibility was attempted on non supported HW")
__ANYWARP_ERROR(cudaErrorMpsConnectionFailed, 805,
                "MPS client failed to connect to the MPS control daemon or the MPS server")
__ANYWARP_ERROR(cudaErrorMpsRpcFailure, 806,
                "the remote procedural call between the MPS server and the MPS client failed")
__ANYWARP_ERROR(cudaErrorMpsServerNotReady, 807,
                "MPS server is not ready to accept new MPS client requests")
__ANYWARP_ERROR(cudaErrorMpsMaxClientsReached, 808,
                "the hardware resources required to create MPS client have been exhausted")
__ANYWARP_ERROR(cudaErrorMpsMaxConnectionsReached, 809,
                "the hardware resources required to support device connections have been "
                "exhausted")
__ANYWARP_ERROR(cudaErrorMpsClientTerminated, 810,
                "the MPS client has been terminated by the server")
__ANYWARP_ERROR(cudaErrorCdpNotSupported, 811,
                "is using CUDA Dynamic Parallelism, but the current configuration, like MPS, "
                "does not support it")
__ANYWARP_ERROR(cudaErrorCdpVersionMismatch, 812,
                "unsupported interaction between different versions of CUDA Dynamic Parallelism")
__ANYWARP_ERROR(cudaErrorStreamCaptureUnsupported, 900,
                "operation not permitted when stream is capturing")
__ANYWARP_ERROR(cudaErrorStreamCaptureInvalidated, 901,
                "operation failed due to a previous error during capture")
__ANYWARP_ERROR(cudaErrorStreamCaptureMerge, 902,
                "operation would result in a merge of separate capture sequences")
__ANYWARP_ERROR(cudaErrorStreamCaptureUnmatched, 903,
                "capture was not ended in the same stream as it began")
__ANYWARP_ERROR(cudaErrorStreamCaptureUnjoined, 904, "capturing stream has unjoined work")
__ANYWARP_ERROR(cudaErrorStreamCaptureIsolation, 905,
                "dependency created on uncaptured work in another stream")
__ANYWARP_ERROR(cudaErrorStreamCaptureImplicit, 906,
                "operation would make the legacy stream depend on a capturing blocking stream")
__ANYWARP_ERROR(cudaErrorCapturedEvent, 907,
                "operation not permitted on an event last recorded in a capturing stream")
__ANYWARP_ERROR(cudaErrorStreamCaptureWrongThread, 908,
                "attempt to terminate a thread-local capture sequence from another thread")
__ANYWARP_ERROR(cudaErrorTimeout, 909, "wait operation timed out")
__ANYWARP_ERROR(cudaErrorGraphExecUpdateFailure, 910,
                "the graph update was not performed because it included changes which violated "
                "constraints specific to instantiated graph update")
__ANYWARP_ERROR(cudaErrorExternalDevice, 911,
                "an async error has occured in external entity outside of CUDA")
__ANYWARP_ERROR(cudaErrorInvalidClusterSize, 912,
                "a kernel launch error has occurred due to cluster misconfiguration")
__ANYWARP_ERROR(cudaErrorFunctionNotLoaded, 913,
                "the function handle is not loaded when calling an API that requires a loaded "
                "function")
__ANYWARP_ERROR(cudaErrorInvalidResourceType, 914,
                "one or more resources passed in are not valid resource types for the operation")
__ANYWARP_ERROR(cudaErrorInvalidResourceConfiguration, 915,
                "one or more resources are insufficient or non-applicable for the operation")
__ANYWARP_ERROR(cudaErrorUnknown, 999, "unknown error")
__ANYWARP_ERROR(cudaErrorApiFailureBase, 10000, "api failure base")
