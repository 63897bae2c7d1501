// A thread's asynchronous copies into shared memory. Each is done on the spot, so there is never
// anything to wait for.
#pragma once

#include "cuda_runtime.h"

#ifdef __CUDA__
// The last `zeros` of the bytes are not read, and become zero.
__ANYWARP_DEVICE void __pipeline_memcpy_async(void* to, const void* from, size_t bytes,
                                              size_t zeros = 0) {
  __builtin_memcpy(to, from, bytes - zeros);
  __builtin_memset(static_cast<char*>(to) + (bytes - zeros), 0, zeros);
}
__ANYWARP_DEVICE void __pipeline_commit() {}
__ANYWARP_DEVICE void __pipeline_wait_prior(size_t) {}
#endif
