// Under HIP, CUB's namespace is `hipcub`. `cub` is an alias, which a port may declare again.
#pragma once
#pragma GCC system_header

#ifdef __HIP__
#pragma push_macro("cub")
#define cub hipcub
#include_next <cub/util_namespace.cuh>
#undef cub
namespace cub = hipcub;
#pragma pop_macro("cub")

#define CUB_NAMESPACE_BEGIN namespace hipcub { CUB_DETAIL_MAGIC_NS_BEGIN
#define CUB_NAMESPACE_END CUB_DETAIL_MAGIC_NS_END }

// CUB's operators call these four, which HIP lacks.
CUB_NAMESPACE_BEGIN
namespace internal {
#define __ANYWARP_BY_HALVES(name, Half, beats)                                   \
  __ANYWARP_HOST_DEVICE unsigned name(unsigned a, unsigned b) {                  \
    return ((Half)a beats (Half)b ? a : b) & 0xffff |                            \
           ((Half)(a >> 16) beats (Half)(b >> 16) ? a : b) & 0xffff0000;         \
  }
__ANYWARP_BY_HALVES(__vmins2, short, <)
__ANYWARP_BY_HALVES(__vminu2, unsigned short, <)
__ANYWARP_BY_HALVES(__vmaxs2, short, >)
__ANYWARP_BY_HALVES(__vmaxu2, unsigned short, >)
#undef __ANYWARP_BY_HALVES
}  // namespace internal
CUB_NAMESPACE_END
#else
#include_next <cub/util_namespace.cuh>
#endif
