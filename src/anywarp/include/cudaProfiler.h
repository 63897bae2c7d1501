// The driver API's switches for a profiler. None is attached.
#pragma once

#include "cuda.h"

static __inline__ CUresult cuProfilerStart(void) { return CUDA_SUCCESS; }
static __inline__ CUresult cuProfilerStop(void) { return CUDA_SUCCESS; }
