// AMD's extension for a launch between two events.
#pragma once

#include "hip_runtime.h"

#define hipExtAnyOrderLaunch 0x01

#ifdef __HIP__
template <class... Parameters, class... Arguments>
static void hipExtLaunchKernelGGL(void (*kernel)(Parameters...), const dim3& grid,
                                  const dim3& block, uint32_t sharedBytes, hipStream_t stream,
                                  hipEvent_t start, hipEvent_t stop, uint32_t flags,
                                  Arguments... arguments) {
  if (start) hipEventRecord(start, stream);
  kernel<<<grid, block, sharedBytes, stream>>>(arguments...);
  if (stop) hipEventRecord(stop, stream);
}
#endif
