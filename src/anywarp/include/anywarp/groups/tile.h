// Tiles: aligned runs of a block's threads. One that fits a warp uses the warp's operations. A
// wider one goes through shared memory, so that a tile means the same at every warp size.
#pragma once

#include "exchange.h"

namespace __anywarp {
namespace groups {

template <bool wide> struct TileMask : Same<unsigned> {};
template <> struct TileMask<true> : Same<unsigned long long> {};

}  // namespace groups
}  // namespace __anywarp

namespace cooperative_groups {

template <unsigned Size, class Parent = void> class thread_block_tile;

template <unsigned Size> class thread_block_tile<Size, void> : public thread_group {
  static_assert(Size != 0 && (Size & (Size - 1)) == 0 && Size <= 1024,
                "a tile's size is a power of two, up to 1024");
  static constexpr bool fits_warp = Size <= __anywarp::width;
  using Mask = typename __anywarp::groups::TileMask<(Size > 32 || __anywarp::is_hip)>::Type;

 public:
  __ANYWARP_DEVICE constexpr unsigned size() { return Size; }
  __ANYWARP_DEVICE constexpr unsigned num_threads() { return Size; }
  __ANYWARP_DEVICE unsigned thread_rank() {
    return (fits_warp ? __anywarp::lane() : thread_block::thread_rank()) % Size;
  }
  __ANYWARP_MEMBER unsigned meta_group_rank() const { return meta_rank_; }
  __ANYWARP_MEMBER unsigned meta_group_size() const { return meta_size_; }

  __ANYWARP_MEMBER void sync() const {
    fits_warp ? __syncwarp(lanes()) : __anywarp::groups::sync_warps(Size);
  }

  // A source outside the tile is the caller itself.
  template <class T> __ANYWARP_MEMBER T shfl(T value, int rank) const {
    return from_rank(__anywarp::shuffle_index, value, rank & (Size - 1));
  }
  template <class T> __ANYWARP_MEMBER T shfl_up(T value, unsigned distance) const {
    return from_rank(__anywarp::shuffle_up, value, or_self(thread_rank() - wrap(distance)));
  }
  template <class T> __ANYWARP_MEMBER T shfl_down(T value, unsigned distance) const {
    return from_rank(__anywarp::shuffle_down, value, or_self(thread_rank() + wrap(distance)));
  }
  template <class T> __ANYWARP_MEMBER T shfl_xor(T value, unsigned bits) const {
    return from_rank(__anywarp::shuffle_xor, value, or_self(thread_rank() ^ wrap(bits)));
  }

  __ANYWARP_MEMBER int any(int vote) const {
    return fits_warp ? __any_sync(lanes(), vote) : __anywarp::groups::union_of(Size, vote != 0);
  }
  __ANYWARP_MEMBER int all(int vote) const { return !any(!vote); }

  // Bit 0 of a mask is rank 0.
  __ANYWARP_MEMBER Mask ballot(int vote) const {
    if (fits_warp) return as_ranks(__ballot_sync(lanes(), vote));
    static_assert(Size <= 64, "a tile of over 64 threads has no masks");
    const unsigned long long own = (unsigned long long)(vote != 0) << thread_rank();
    const unsigned long long high = Size > 32 ? __anywarp::groups::union_of(Size, own >> 32) : 0;
    return high << 32 | __anywarp::groups::union_of(Size, own);
  }
  template <class T> __ANYWARP_MEMBER Mask match_any(T value) const {
    if (fits_warp) return as_ranks(__anywarp::groups::lanes_with(lanes(), value));
    Mask same = ballot(1);
    __anywarp::groups::by_words(value, [&](unsigned word) { return same = keep(same, word); });
    return same;
  }
  template <class T> __ANYWARP_MEMBER Mask match_all(T value, int& all_same) const {
    const Mask same = match_any(value), present = ballot(1);
    return (all_same = same == present) ? present : 0;
  }

 protected:
  friend __anywarp::groups::Access;

  __ANYWARP_MEMBER thread_block_tile(unsigned meta_rank, unsigned meta_size)
      : thread_group(fits_warp ? Kind::lanes : Kind::warps, Size, thread_rank(), lanes()),
        meta_rank_(meta_rank),
        meta_size_(meta_size) {}

 private:
  __ANYWARP_DEVICE cudaLaneMask_t lanes() { return __anywarp::groups::tile_mask(Size); }
  __ANYWARP_DEVICE unsigned first_lane() { return __anywarp::lane() & -Size; }
  __ANYWARP_DEVICE unsigned or_self(unsigned rank) { return rank < Size ? rank : thread_rank(); }
  // PTX reads five bits of a shuffle's operand, and HIP all of them.
  __ANYWARP_DEVICE unsigned wrap(unsigned operand) {
    return __anywarp::is_hip ? operand : operand % (Size < 32 ? 32 : Size);
  }
  __ANYWARP_DEVICE Mask as_ranks(cudaLaneMask_t mask) { return mask >> first_lane(); }

  template <class T> __ANYWARP_DEVICE T from_rank(__anywarp::Shuffle kind, T value, unsigned rank) {
    using namespace __anywarp::groups;
    if (fits_warp) return from_lane(kind, lanes(), value, first_lane() + rank);
    return by_words(value, [=](unsigned word) { return from_thread(Size, word, rank); });
  }

  // Those of `ranks` that bring the caller's word.
  __ANYWARP_DEVICE Mask keep(Mask ranks, unsigned word) {
    return __anywarp::groups::post(Size, word, [=](unsigned* words) {
      Mask kept = 0;
      for (unsigned rank = 0; rank < Size; rank++)
        if (ranks >> rank & 1 && words[rank] == word) kept |= Mask(1) << rank;
      return kept;
    });
  }

  unsigned meta_rank_, meta_size_;
};

template <unsigned Size, class Parent> class thread_block_tile : public thread_block_tile<Size> {
  friend __anywarp::groups::Access;
  __ANYWARP_MEMBER thread_block_tile(unsigned meta_rank, unsigned meta_size)
      : thread_block_tile<Size>(meta_rank, meta_size) {}
};

__ANYWARP_DEVICE thread_block_tile<1> this_thread() {
  return __anywarp::groups::Access::make<thread_block_tile<1>>(0, 1);
}

}  // namespace cooperative_groups
