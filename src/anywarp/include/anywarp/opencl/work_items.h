// Where a work-item is, and barriers and fences. A work-group is a block.
#pragma once

#include "../../device_launch_parameters.h"
#include "../atomics.h"
#include "../warp.h"
#include "types.h"

namespace __anywarp {
namespace opencl {

template <class Triple> __ANYWARP_DEVICE ulong along(const Triple& xyz, uint axis, uint beyond) {
  const uint x = xyz.x, y = xyz.y, z = xyz.z;
  return axis == 0 ? x : axis == 1 ? y : axis == 2 ? z : beyond;
}

__ANYWARP_DEVICE ulong get_local_id(uint axis) { return along(threadIdx, axis, 0); }
__ANYWARP_DEVICE ulong get_group_id(uint axis) { return along(blockIdx, axis, 0); }
__ANYWARP_DEVICE ulong get_local_size(uint axis) { return along(blockDim, axis, 1); }
__ANYWARP_DEVICE ulong get_num_groups(uint axis) { return along(gridDim, axis, 1); }
__ANYWARP_DEVICE ulong get_enqueued_local_size(uint axis) { return get_local_size(axis); }
__ANYWARP_DEVICE ulong get_global_offset(uint) { return 0; }
__ANYWARP_DEVICE ulong get_global_size(uint axis) {
  return get_num_groups(axis) * get_local_size(axis);
}
__ANYWARP_DEVICE ulong get_global_id(uint axis) {
  return get_group_id(axis) * get_local_size(axis) + get_local_id(axis);
}
__ANYWARP_DEVICE uint get_work_dim() {
  return get_global_size(2) > 1 ? 3 : get_global_size(1) > 1 ? 2 : 1;
}
__ANYWARP_DEVICE ulong get_global_linear_id() {
  return (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) +
         get_global_id(0);
}
__ANYWARP_DEVICE uint get_local_linear_id() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
__ANYWARP_DEVICE uint work_items() { return blockDim.x * blockDim.y * blockDim.z; }

// As clang's header numbers them.
enum Fence : uint { local_fence = 1, global_fence = 2 };
enum Scope : int { work_group_scope = 1, device_scope = 2, all_devices_scope = 3 };

__ANYWARP_DEVICE void fence_beyond_group(uint spaces, memory_scope scope) {
  if (!(spaces & global_fence)) return;
  if (scope == device_scope) __threadfence();
  if (scope == all_devices_scope) __threadfence_system();
}
__ANYWARP_DEVICE void atomic_work_item_fence(uint spaces, memory_order order, memory_scope scope) {
  if (order == __ATOMIC_RELAXED) return;
  __threadfence_block();
  fence_beyond_group(spaces, scope);
}
// The standard asks only for the work-group's scope, but programs use these across groups.
__ANYWARP_DEVICE void mem_fence(uint spaces) {
  atomic_work_item_fence(spaces, __ATOMIC_ACQ_REL, device_scope);
}
__ANYWARP_DEVICE void read_mem_fence(uint spaces) { mem_fence(spaces); }
__ANYWARP_DEVICE void write_mem_fence(uint spaces) { mem_fence(spaces); }

__ANYWARP_DEVICE void barrier(uint) { __syncthreads(); }
__ANYWARP_DEVICE void work_group_barrier(uint) { __syncthreads(); }
__ANYWARP_DEVICE void work_group_barrier(uint spaces, memory_scope scope) {
  fence_beyond_group(spaces, scope);
  __syncthreads();
  fence_beyond_group(spaces, scope);
}

}  // namespace opencl
}  // namespace __anywarp
