// The look-back of every device-wide scan, by a whole warp of any size.
#pragma once
#pragma GCC system_header

#include <cub/detail/strong_load.cuh>
#include <cub/detail/strong_store.cuh>
#include <cub/detail/uninitialized_copy.cuh>
#include <cub/thread/thread_load.cuh>
#include <cub/thread/thread_store.cuh>
#include <cub/util_temporary_storage.cuh>
#include <cub/warp/warp_reduce.cuh>

CUB_NAMESPACE_BEGIN
namespace detail {
template <class T, int> using WholeWarpReduce = WarpReduce<T>;

// The host makes room for the widest, so that it asks for the same storage at every width.
#ifdef __CUDA_ARCH__
constexpr int look_back_threads = warp_threads;
#else
constexpr int look_back_threads = 64;
#endif

__device__ __forceinline__ bool any_in_look_back(bool yes) {
  if (blockDim.x < __anywarp::width)
    __assert_fail("a scan's block holds a whole warp; build with --warp-size 32", __FILE__,
                  __LINE__, __func__);
  return __anywarp::WholeWarp::ballot(yes);
}
}  // namespace detail
CUB_NAMESPACE_END

#define WarpReduce detail::WholeWarpReduce
#define warp_threads look_back_threads
#pragma push_macro("__any_sync")
#define __any_sync(mask, yes) detail::any_in_look_back(yes)
#pragma push_macro("__all_sync")
#define __all_sync(mask, yes) !detail::any_in_look_back(!(yes))
#include_next <cub/agent/single_pass_scan_operators.cuh>
#undef WarpReduce
#undef warp_threads
#pragma pop_macro("__any_sync")
#pragma pop_macro("__all_sync")
