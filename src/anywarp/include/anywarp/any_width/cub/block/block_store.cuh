// A transpose within warps needs whole warps, which the blocks of CUB's own kernels need not be.
// A direct store gives the same result. The choice is the same at every width, for the host's sake.
#pragma once
#pragma GCC system_header

#include <cub/block/block_exchange.cuh>

#define BlockStore BlockStoreOfWholeWarps
#define BlockStoreType BlockStoreTypeOfWholeWarps
#include_next <cub/block/block_store.cuh>
#undef BlockStore
#undef BlockStoreType

CUB_NAMESPACE_BEGIN
namespace detail {
constexpr BlockStoreAlgorithm possible_store(BlockStoreAlgorithm wanted, int threads) {
  const bool by_warps =
      wanted == BLOCK_STORE_WARP_TRANSPOSE || wanted == BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED;
  return by_warps && threads % 64 ? BLOCK_STORE_DIRECT : wanted;
}
}  // namespace detail

template <class T, int x, int items, BlockStoreAlgorithm wanted = BLOCK_STORE_DIRECT, int y = 1,
          int z = 1>
using BlockStore =
    BlockStoreOfWholeWarps<T, x, items, detail::possible_store(wanted, x * y * z), y, z>;

template <class Policy, class Iterator, class T = detail::it_value_t<Iterator>>
struct BlockStoreType {
  using type =
      BlockStore<T, Policy::BLOCK_THREADS, Policy::ITEMS_PER_THREAD, Policy::STORE_ALGORITHM>;
};
CUB_NAMESPACE_END
