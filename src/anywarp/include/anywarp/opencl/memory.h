// Loads and stores of vectors and halves, copies by a work-group, and a pointer's address space.
#pragma once

#include "../spaces.h"
#include "conversions.h"
#include "work_items.h"

namespace __anywarp {
namespace opencl {

template <int step, class V, class T> __ANYWARP_DEVICE V vload(ulong offset, const T* start) {
  return generate<V>([=](int lane) { return start[offset * step + lane]; });
}
template <int step, math::Rounding mode, class V, class T>
__ANYWARP_DEVICE void vstore(V data, ulong offset, T* start) {
  each_lane<V>([=](int lane) { start[offset * step + lane] = convert<T, mode>(at(data, lane)); });
}

// Each work-item copies its share at once, so waiting for any event is a barrier.
__ANYWARP_GENERIC void copy_share(T* to, ulong to_step, const T* from, ulong from_step,
                                  ulong count) {
  for (ulong n = get_local_linear_id(); n < count; n += work_items())
    to[n * to_step] = from[n * from_step];
}
__ANYWARP_GENERIC ocl_event async_work_group_copy(T* to, const T* from, ulong count,
                                                  ocl_event event) {
  copy_share(to, 1, from, 1, count);
  return event;
}
// The stride is that of the global side. `inwards` says that this is the source.
template <bool inwards, class T>
__ANYWARP_DEVICE ocl_event async_work_group_strided_copy(T* to, const T* from, ulong count,
                                                         ulong stride, ocl_event event) {
  copy_share(to, inwards ? 1 : stride, from, inwards ? stride : 1, count);
  return event;
}
__ANYWARP_DEVICE void wait_group_events(int, ocl_event*) { __syncthreads(); }
__ANYWARP_DEVICE void prefetch(const void*, ulong) {}

__ANYWARP_DEVICE void* to_global(void* pointer) { return __isGlobal(pointer) ? pointer : nullptr; }
__ANYWARP_DEVICE void* to_local(void* pointer) { return __isShared(pointer) ? pointer : nullptr; }
__ANYWARP_DEVICE void* to_private(void* pointer) { return __isLocal(pointer) ? pointer : nullptr; }
__ANYWARP_DEVICE uint get_fence(void* pointer) {
  return __isShared(pointer) ? local_fence : global_fence;
}

}  // namespace opencl
}  // namespace __anywarp
