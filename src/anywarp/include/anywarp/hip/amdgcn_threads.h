// AMD's built-ins for a thread's place, for waiting, and for hints to its scheduler.
#pragma once

#include "../device.h"

#define __AXIS(axis)                                                                           \
  __ANYWARP_DEVICE unsigned __builtin_amdgcn_workitem_id_##axis() { return threadIdx.axis; }   \
  __ANYWARP_DEVICE unsigned __builtin_amdgcn_workgroup_id_##axis() { return blockIdx.axis; }   \
  __ANYWARP_DEVICE unsigned __builtin_amdgcn_workgroup_size_##axis() { return blockDim.axis; } \
  __ANYWARP_DEVICE unsigned __builtin_amdgcn_grid_size_##axis() {                              \
    return gridDim.axis * blockDim.axis;                                                       \
  }
__AXIS(x) __AXIS(y) __AXIS(z)
#undef __AXIS

__ANYWARP_DEVICE void __builtin_amdgcn_s_barrier() { __syncthreads(); }
__ANYWARP_DEVICE void __builtin_amdgcn_wave_barrier() { __syncwarp(); }
__ANYWARP_DEVICE void __builtin_amdgcn_s_sleep(int) { __anywarp_pause(); }
__ANYWARP_DEVICE unsigned long long __builtin_amdgcn_s_memtime() { return clock64(); }
__ANYWARP_DEVICE unsigned long long __builtin_amdgcn_s_memrealtime() { return clock64(); }

// The scope is "singlethread", "wavefront", "workgroup", "agent", or "" for the system.
template <class... Spaces>
__ANYWARP_DEVICE void __builtin_amdgcn_fence(int, const char* scope, Spaces...) {
  if (*scope == 's' || *scope == 'w') return __threadfence_block();
  *scope == 'a' ? __threadfence() : __threadfence_system();
}

__ANYWARP_DEVICE void __builtin_amdgcn_s_waitcnt(int) { __threadfence_block(); }
__ANYWARP_DEVICE void __builtin_amdgcn_s_setprio(short) {}
__ANYWARP_DEVICE void __builtin_amdgcn_sched_barrier(int) {}
__ANYWARP_DEVICE void __builtin_amdgcn_sched_group_barrier(int, int, int) {}
__ANYWARP_DEVICE void __builtin_amdgcn_iglp_opt(int) {}
