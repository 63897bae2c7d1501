// The group of any kind, the block and the grid.
#pragma once

#include "../../cuda_runtime.h"

#define __ANYWARP_MEMBER __device__ __forceinline__

namespace __anywarp {
namespace groups {

using Count = unsigned long long;
enum class Kind { lanes, warps, block, grid };

// The library's way to what users of a group may not touch.
struct Access {
  template <class Group, class... Parts> __ANYWARP_DEVICE Group make(Parts... parts) {
    return Group(parts...);
  }
  template <class Group> __ANYWARP_DEVICE cudaLaneMask_t mask(const Group& g) { return g.mask_; }
  template <class Group> __ANYWARP_DEVICE Kind kind(const Group& g) { return g.kind_; }
};

__ANYWARP_DEVICE unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }
__ANYWARP_DEVICE unsigned rank_in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
__ANYWARP_DEVICE Count block_count() { return Count(gridDim.x) * gridDim.y * gridDim.z; }
__ANYWARP_DEVICE Count block_rank() {
  return (Count(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

// The lanes of this warp in the caller's run of `size` threads.
__ANYWARP_DEVICE cudaLaneMask_t tile_mask(unsigned size) {
  return size >= width ? whole_warp : whole_warp >> (width - size) << (lane() & -size);
}

// For a run of threads that is wider than the warp.
__ANYWARP_DEVICE void sync_warps(unsigned size) {
  __anywarp_barrier(__ANYWARP_TILE_BARRIER, size, 0, 1);
}

// The launch's counter only grows, so each block can tell from its ticket what to wait for.
__ANYWARP_SCOPE(device) __ANYWARP_DEVICE Count arrive_in_grid() {
  if (!__anywarp_grid_arrivals())
    __assert_fail("a grid can be synchronised only under cudaLaunchCooperativeKernel", __FILE__,
                  __LINE__, "cooperative_groups::grid_group::sync");
  __syncthreads();
  if (rank_in_block() != 0) return 0;
  const Count ticket = __atomic_fetch_add(__anywarp_grid_arrivals(), 1, __ATOMIC_ACQ_REL);
  return (ticket / block_count() + 1) * block_count();
}
__ANYWARP_SCOPE(device) __ANYWARP_DEVICE void wait_in_grid(Count arrivals) {
  if (arrivals != 0)
    while (__atomic_load_n(__anywarp_grid_arrivals(), __ATOMIC_ACQUIRE) < arrivals) {}
  __syncthreads();
}

}  // namespace groups
}  // namespace __anywarp

namespace cooperative_groups {

// Every group converts to this. Inlining makes the kind a constant, so the choice costs nothing.
class thread_group {
 public:
  __ANYWARP_MEMBER unsigned long long size() const { return size_; }
  __ANYWARP_MEMBER unsigned long long num_threads() const { return size_; }
  __ANYWARP_MEMBER unsigned long long thread_rank() const { return rank_; }
  __ANYWARP_MEMBER void sync() const {
    using namespace __anywarp::groups;
    switch (kind_) {
      case Kind::lanes: return __syncwarp(mask_);
      case Kind::warps: return sync_warps(size_);
      case Kind::block: return __syncthreads();
      case Kind::grid: return wait_in_grid(arrive_in_grid());
    }
  }

 protected:
  friend __anywarp::groups::Access;
  using Kind = __anywarp::groups::Kind;

  __ANYWARP_MEMBER thread_group(Kind kind, unsigned long long size, unsigned long long rank,
                                cudaLaneMask_t mask)
      : kind_(kind), mask_(mask), size_(size), rank_(rank) {}

  Kind kind_;
  cudaLaneMask_t mask_;  // the members in the caller's warp
  unsigned long long size_, rank_;
};

class thread_block : public thread_group {
 public:
  struct arrival_token {};

  __ANYWARP_DEVICE unsigned size() { return __anywarp::groups::block_size(); }
  __ANYWARP_DEVICE unsigned num_threads() { return size(); }
  __ANYWARP_DEVICE unsigned thread_rank() { return __anywarp::groups::rank_in_block(); }
  __ANYWARP_DEVICE dim3 group_index() { return blockIdx; }
  __ANYWARP_DEVICE dim3 thread_index() { return threadIdx; }
  __ANYWARP_DEVICE dim3 group_dim() { return {blockDim.x, blockDim.y, blockDim.z}; }
  __ANYWARP_DEVICE dim3 dim_threads() { return group_dim(); }
  __ANYWARP_DEVICE void sync() { __syncthreads(); }
  __ANYWARP_MEMBER arrival_token barrier_arrive() const { return {}; }
  __ANYWARP_MEMBER void barrier_wait(arrival_token&&) const { sync(); }

 private:
  friend __anywarp::groups::Access;
  __ANYWARP_MEMBER thread_block()
      : thread_group(Kind::block, size(), thread_rank(), __anywarp::whole_warp) {}
};

class grid_group : public thread_group {
 public:
  using arrival_token = unsigned long long;

  __ANYWARP_MEMBER bool is_valid() const { return __anywarp_grid_arrivals(); }
  __ANYWARP_DEVICE unsigned long long num_blocks() { return __anywarp::groups::block_count(); }
  __ANYWARP_DEVICE unsigned long long block_rank() { return __anywarp::groups::block_rank(); }
  __ANYWARP_DEVICE unsigned long long size() { return num_blocks() * thread_block::size(); }
  __ANYWARP_DEVICE unsigned long long num_threads() { return size(); }
  __ANYWARP_DEVICE unsigned long long thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
  __ANYWARP_DEVICE dim3 dim_blocks() { return {gridDim.x, gridDim.y, gridDim.z}; }
  __ANYWARP_DEVICE dim3 group_dim() { return dim_blocks(); }
  __ANYWARP_DEVICE dim3 block_index() { return blockIdx; }
  __ANYWARP_DEVICE dim3 dim_threads() {
    return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
  }
  __ANYWARP_DEVICE dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }
  __ANYWARP_MEMBER void sync() const { barrier_wait(barrier_arrive()); }
  __ANYWARP_MEMBER arrival_token barrier_arrive() const {
    return __anywarp::groups::arrive_in_grid();
  }
  __ANYWARP_MEMBER void barrier_wait(arrival_token&& token) const {
    __anywarp::groups::wait_in_grid(token);
  }

 private:
  friend __anywarp::groups::Access;
  __ANYWARP_MEMBER grid_group()
      : thread_group(Kind::grid, size(), thread_rank(), __anywarp::whole_warp) {}
};

// Older GPUs need this for tiles of several warps. Ours bring their own memory.
template <unsigned... limits> struct block_tile_memory {};

__ANYWARP_DEVICE grid_group this_grid() { return __anywarp::groups::Access::make<grid_group>(); }
__ANYWARP_DEVICE thread_block this_thread_block() {
  return __anywarp::groups::Access::make<thread_block>();
}
template <unsigned... limits>
__ANYWARP_DEVICE thread_block this_thread_block(block_tile_memory<limits...>&) {
  return this_thread_block();
}

template <class Group> __ANYWARP_DEVICE void sync(const Group& group) { group.sync(); }
template <class Group>
__ANYWARP_DEVICE auto thread_rank(const Group& group) -> decltype(group.thread_rank()) {
  return group.thread_rank();
}
template <class Group>
__ANYWARP_DEVICE auto group_size(const Group& group) -> decltype(group.size()) {
  return group.size();
}

template <class Group, class Function, class... Arguments>
__ANYWARP_DEVICE void invoke_one(const Group& group, Function&& function,
                                 Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}

template <class Group, class Function, class... Arguments>
__ANYWARP_DEVICE auto invoke_one_broadcast(const Group& group, Function&& function,
                                           Arguments&&... arguments)
    -> __decay(decltype(function(static_cast<Arguments&&>(arguments)...))) {
  __decay(decltype(function(static_cast<Arguments&&>(arguments)...))) result = {};
  if (group.thread_rank() == 0) result = function(static_cast<Arguments&&>(arguments)...);
  return group.shfl(result, 0);
}

}  // namespace cooperative_groups
