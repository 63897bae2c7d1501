// NVTX's names for CUDA objects. No tool is attached to read them.
#pragma once

#include "driver_types.h"
#include "nvToolsExt.h"

static __inline__ void nvtxNameCudaDeviceA(int device, const char* name) {}
static __inline__ void nvtxNameCudaDeviceW(int device, const wchar_t* name) {}
static __inline__ void nvtxNameCudaStreamA(cudaStream_t stream, const char* name) {}
static __inline__ void nvtxNameCudaStreamW(cudaStream_t stream, const wchar_t* name) {}
static __inline__ void nvtxNameCudaEventA(cudaEvent_t event, const char* name) {}
static __inline__ void nvtxNameCudaEventW(cudaEvent_t event, const wchar_t* name) {}
