// A transpose within warps needs whole warps, which the blocks of CUB's own kernels need not be.
// A direct load gives the same result. The choice is the same at every width, for the host's sake.
#pragma once
#pragma GCC system_header

#include <cub/block/block_exchange.cuh>
#include <cub/iterator/cache_modified_input_iterator.cuh>

#define BlockLoad BlockLoadOfWholeWarps
#define BlockLoadType BlockLoadTypeOfWholeWarps
#include_next <cub/block/block_load.cuh>
#undef BlockLoad
#undef BlockLoadType

CUB_NAMESPACE_BEGIN
namespace detail {
constexpr BlockLoadAlgorithm possible_load(BlockLoadAlgorithm wanted, int threads) {
  const bool by_warps =
      wanted == BLOCK_LOAD_WARP_TRANSPOSE || wanted == BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED;
  return by_warps && threads % 64 ? BLOCK_LOAD_DIRECT : wanted;
}
}  // namespace detail

template <class T, int x, int items, BlockLoadAlgorithm wanted = BLOCK_LOAD_DIRECT, int y = 1,
          int z = 1>
using BlockLoad =
    BlockLoadOfWholeWarps<T, x, items, detail::possible_load(wanted, x * y * z), y, z>;

template <class Policy, class Iterator, class T = detail::it_value_t<Iterator>>
struct BlockLoadType {
  using type =
      BlockLoad<T, Policy::BLOCK_THREADS, Policy::ITEMS_PER_THREAD, Policy::LOAD_ALGORITHM>;
};
CUB_NAMESPACE_END
