#pragma once

#ifdef __CUDA_ARCH__
#define EITHER __device__
#else
#define EITHER
#endif
#define BOTH __host__ __device__

namespace outer {
template <class T> struct Walker {
  T position;
  BOTH Walker(T start);
  BOTH ~Walker();
  BOTH Walker& operator+=(T steps);
  __device__ const T* where() const;
};
}  // namespace outer

__device__ int declared_for_device(int);
int defined_for_device(int);
__host__ int one_each(int);
