// A program prints each expectation that fails, and then how many it had.
#pragma once

#include <hip/hip_runtime.h>

static int expectations;
#define EXPECT(...) \
  (++expectations, (__VA_ARGS__) ? 0 : printf("line %d: %s\n", __LINE__, #__VA_ARGS__))

inline int finish() {
  EXPECT(hipDeviceSynchronize() == hipSuccess);
  printf("%d expectations\n", expectations);
  return 0;
}

template <class T> T* shared_with_device(size_t count) {
  T* pointer;
  hipMallocManaged(&pointer, count * sizeof(T));
  return pointer;
}
