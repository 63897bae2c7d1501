// Dividing a group into smaller ones.
#pragma once

#include "coalesced.h"
#include "tile.h"

namespace __anywarp {
namespace groups {

template <class Parent> struct MostThreads { static constexpr unsigned value = 0; };
template <> struct MostThreads<cooperative_groups::thread_block> {
  static constexpr unsigned value = 1024;
};
template <unsigned Size, class Parent>
struct MostThreads<cooperative_groups::thread_block_tile<Size, Parent>> {
  static constexpr unsigned value = Size;
};

// The lanes of a group that is to be divided into coalesced ones.
__ANYWARP_DEVICE cudaLaneMask_t lanes_of(const cooperative_groups::coalesced_group& group) {
  return Access::mask(group);
}
template <unsigned Size>
__ANYWARP_DEVICE cudaLaneMask_t lanes_of(const cooperative_groups::thread_block_tile<Size>& tile) {
  static_assert(Size <= width, "a coalesced group lies within one warp, and this tile is wider: "
                               "use a smaller tile, or a device with wider warps");
  return Access::mask(tile);
}

__ANYWARP_DEVICE void check_tile_size(unsigned size) {
  if (size == 0 || size & (size - 1) || size > (width < 32 ? 32 : width))
    __assert_fail("a tile's size is a power of two, up to 32", __FILE__, __LINE__,
                  "cooperative_groups::tiled_partition");
}

// The members whose ranks lie in the caller's run of `size`.
__ANYWARP_DEVICE cudaLaneMask_t run_of_ranks(cudaLaneMask_t members, unsigned rank, unsigned size) {
  const unsigned first = rank & -size, end = first + size;
  const cudaLaneMask_t rest = members & ~below(lane_of(members, first));
  return end < count(members) ? rest & below(lane_of(members, end)) : rest;
}

}  // namespace groups
}  // namespace __anywarp

namespace cooperative_groups {

template <unsigned Size, class Parent>
__ANYWARP_DEVICE thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  static_assert(Size <= __anywarp::groups::MostThreads<Parent>::value,
                "a tile is part of a block, or of a tile that is no smaller");
  return __anywarp::groups::Access::make<thread_block_tile<Size, Parent>>(
      parent.thread_rank() / Size, (parent.size() + Size - 1) / Size);
}

__ANYWARP_DEVICE coalesced_group tiled_partition(const coalesced_group& parent, unsigned size) {
  using namespace __anywarp::groups;
  check_tile_size(size);
  return Access::make<coalesced_group>(run_of_ranks(lanes_of(parent), parent.thread_rank(), size),
                                       parent.thread_rank() / size,
                                       (parent.size() + size - 1) / size);
}

__ANYWARP_DEVICE thread_group tiled_partition(const thread_group& parent, unsigned size) {
  using namespace __anywarp::groups;
  check_tile_size(size);
  const bool in_warp = Access::kind(parent) == Kind::lanes;
  const bool in_grid = Access::kind(parent) == Kind::grid;
  const unsigned rank = in_grid ? rank_in_block() : parent.thread_rank();
  const unsigned left = (in_grid ? block_size() : parent.size()) - (rank & -size);
  if (Access::kind(parent) == Kind::warps) size = min(size, unsigned(parent.size()));
  const bool wide = __anywarp::width < 32 && !in_warp && size > __anywarp::width;
  return Access::make<thread_group>(
      wide ? Kind::warps : Kind::lanes, min(size, left), rank & (size - 1),
      in_warp ? run_of_ranks(Access::mask(parent), rank, size) : tile_mask(size));
}

template <class Parent>
__ANYWARP_DEVICE coalesced_group binary_partition(const Parent& parent, bool side) {
  using namespace __anywarp::groups;
  const cudaLaneMask_t yes = __ballot_sync(lanes_of(parent), side);
  const cudaLaneMask_t no = __ballot_sync(lanes_of(parent), !side);
  const bool divided = (yes != 0) & (no != 0);
  return Access::make<coalesced_group>(side ? yes : no, divided & side, 1 + divided);
}

// The parts are ranked in the order of their first lanes.
template <class Parent, class Label>
__ANYWARP_DEVICE coalesced_group labeled_partition(const Parent& parent, Label label) {
  using namespace __anywarp::groups;
  const cudaLaneMask_t peers = lanes_with(lanes_of(parent), label), first = peers & -peers;
  const cudaLaneMask_t firsts = __ballot_sync(lanes_of(parent), __anywarp::named_in(first));
  return Access::make<coalesced_group>(peers, count(firsts & (first - 1)), count(firsts));
}

// Where CUDA 11 had tiles of several warps.
namespace experimental {
using cooperative_groups::block_tile_memory;
using cooperative_groups::this_thread_block;
using cooperative_groups::tiled_partition;
}  // namespace experimental

}  // namespace cooperative_groups
