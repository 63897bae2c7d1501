// What has to be declared before any standard header. Plain C and C++ get only the keywords.
#pragma once

#include "base.h"

#ifdef __CUDA__
#include "math/standard.h"

// clang's <new> builds the device's operator new on these.
extern "C" {
__device__ void* malloc(__SIZE_TYPE__ bytes) noexcept __attribute__((malloc));
__device__ void free(void* pointer) noexcept;
}

namespace __anywarp {
// The driver wraps an object in this to put off looking into its class (`dialect/templates.py`).
template <__SIZE_TYPE__, class T> __host__ __device__ constexpr T&& dependent(T&& object) {
  return static_cast<T&&>(object);
}
}  // namespace __anywarp
#endif
