// A group of any lanes of one warp, ranked in the order of their lanes.
#pragma once

#include "exchange.h"

namespace __anywarp {
namespace groups {

__ANYWARP_DEVICE unsigned count(cudaLaneMask_t mask) { return __builtin_popcountg(mask); }
__ANYWARP_DEVICE cudaLaneMask_t below(unsigned lane) { return (cudaLaneMask_t(1) << lane) - 1; }

// The lane that has `rank` members before it, by bisection.
__ANYWARP_DEVICE unsigned lane_of(cudaLaneMask_t members, unsigned rank) {
  unsigned found = 0;
  for (unsigned step = width / 2; step > 0; step /= 2)
    found += count(members & below(found + step)) <= rank ? step : 0;
  return found;
}

// Moves each member's bit of `lanes` down to its rank: Warren's "compress".
__ANYWARP_DEVICE cudaLaneMask_t as_ranks(cudaLaneMask_t members, cudaLaneMask_t lanes) {
  cudaLaneMask_t gaps = ~members << 1;
  for (unsigned distance = 1; distance < width; distance *= 2) {
    cudaLaneMask_t odd = gaps;
    for (unsigned step = 1; step < width; step *= 2) odd ^= odd << step;
    const cudaLaneMask_t moving = odd & members;
    members = (members ^ moving) | moving >> distance;
    lanes = (lanes & ~moving) | (lanes & moving) >> distance;
    gaps &= ~odd;
  }
  return lanes;
}

}  // namespace groups
}  // namespace __anywarp

namespace cooperative_groups {

class coalesced_group : public thread_group {
 public:
  __ANYWARP_MEMBER unsigned size() const { return size_; }
  __ANYWARP_MEMBER unsigned num_threads() const { return size_; }
  __ANYWARP_MEMBER unsigned thread_rank() const { return rank_; }
  __ANYWARP_MEMBER unsigned meta_group_rank() const { return meta_rank_; }
  __ANYWARP_MEMBER unsigned meta_group_size() const { return meta_size_; }
  __ANYWARP_MEMBER void sync() const { __syncwarp(mask_); }

  // A source outside the group is the caller itself.
  template <class T> __ANYWARP_MEMBER T shfl(T value, unsigned rank) const {
    return from_rank(__anywarp::shuffle_index, value, rank % __anywarp::width);
  }
  template <class T> __ANYWARP_MEMBER T shfl_up(T value, unsigned distance) const {
    return from_rank(__anywarp::shuffle_up, value, thread_rank() - distance);
  }
  template <class T> __ANYWARP_MEMBER T shfl_down(T value, unsigned distance) const {
    return from_rank(__anywarp::shuffle_down, value, thread_rank() + distance);
  }

  __ANYWARP_MEMBER int any(int vote) const { return __any_sync(mask_, vote); }
  __ANYWARP_MEMBER int all(int vote) const { return __all_sync(mask_, vote); }

  // Bit 0 of a mask is rank 0.
  __ANYWARP_MEMBER cudaLaneMask_t ballot(int vote) const {
    return __anywarp::groups::as_ranks(mask_, __ballot_sync(mask_, vote));
  }
  template <class T> __ANYWARP_MEMBER cudaLaneMask_t match_any(T value) const {
    return __anywarp::groups::as_ranks(mask_, __anywarp::groups::lanes_with(mask_, value));
  }
  template <class T> __ANYWARP_MEMBER cudaLaneMask_t match_all(T value, int& all_same) const {
    all_same = __anywarp::groups::lanes_with(mask_, value) == mask_;
    return all_same ? __anywarp::whole_warp >> (__anywarp::width - size()) : 0;
  }

 private:
  friend __anywarp::groups::Access;

  __ANYWARP_MEMBER coalesced_group(cudaLaneMask_t mask, unsigned meta_rank, unsigned meta_size)
      : thread_group(Kind::lanes, __anywarp::groups::count(mask),
                     __anywarp::groups::count(mask & __anywarp::groups::below(__anywarp::lane())),
                     mask),
        meta_rank_(meta_rank),
        meta_size_(meta_size) {}

  template <class T>
  __ANYWARP_MEMBER T from_rank(__anywarp::Shuffle kind, T value, unsigned rank) const {
    using namespace __anywarp::groups;
    return from_lane(kind, mask_, value, lane_of(mask_, rank < size() ? rank : thread_rank()));
  }

  unsigned meta_rank_, meta_size_;
};

__ANYWARP_DEVICE coalesced_group coalesced_threads() {
  return __anywarp::groups::Access::make<coalesced_group>(__activemask(), 0, 1);
}

}  // namespace cooperative_groups
