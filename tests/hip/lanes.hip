// HIP's warp functions and AMD's lane built-ins, at any width. Each lane brings 100 + its number.
// A case is what the device computes, and then what the host expects of lane `l` among `w`.
#include <hip/hip_cooperative_groups.h>

#include "expect.h"

namespace cg = cooperative_groups;
using Mask = unsigned long long;

constexpr int kOld = 7;
#define FROM(lane) ((lane) >= 0 && (lane) < w ? 100 + (lane) : kOld)
#define OR_ZERO(lane) ((lane) < w ? 100 + (lane) : 0)
#define DPP(control) __builtin_amdgcn_update_dpp(kOld, v, control, 15, 15, false)

#define CASES(CASE)                                                                              \
  CASE(__shfl(v, 3), 103)                                                                        \
  CASE(__shfl(v, 5, 4), 100 + l / 4 * 4 + 1)                                                     \
  CASE(__shfl_down(v, 1), l + 1 < w ? 101 + l : 100 + l)                                         \
  CASE(__shfl_down(v, w + 1), 100 + l)                                                           \
  CASE(__shfl_up(v, w + 1), 100 + l)                                                             \
  CASE(__shfl_xor(v, w + 1), 100 + l)                                                            \
  CASE(__shfl_up(double(v), 2, 8), l % 8 < 2 ? 100 + l : 98 + l)                                 \
  CASE(__shfl_down_sync(~0ull, v, w), 100 + l)                                                   \
  CASE(cg::tiled_partition<4>(cg::this_thread_block()).shfl_down(v, 33), 100 + l)                \
  CASE(sizeof __ballot(1) + sizeof __activemask() + sizeof __ballot_sync(~0ull, 1), 24)          \
  CASE(sizeof cg::tiled_partition<4>(cg::this_thread_block()).ballot(1), 8)                      \
  CASE(__ballot(l % 2), 0xaaaaaaaaaaaaaaaa & all)                                                \
  CASE(l % 4 ? 0 : __ballot(1), l % 4 ? 0 : 0x1111111111111111 & all)                            \
  CASE(2 * __any(l == w - 1) + __all(l < w - 1), 2)                                              \
  CASE(__match_any(l / 2), 3ull << l / 2 * 2)                                                    \
  CASE(__lane_id(), l)                                                                           \
  CASE(__lanemask_lt(), (1ull << l) - 1)                                                         \
  CASE(__lanemask_gt(), all >> l >> 1 << l << 1)                                                 \
  CASE(__AMDGCN_WAVEFRONT_SIZE__ + __builtin_amdgcn_wavefrontsize(), 2 * w)                      \
  CASE(__builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)), l)                     \
  CASE(__builtin_amdgcn_mbcnt_hi(0x55555555, __builtin_amdgcn_mbcnt_lo(0x55555555, 1)),          \
       1 + (l + 1) / 2)                                                                          \
  CASE(__builtin_amdgcn_uicmp(l, 3, 36), 7)                                                      \
  CASE(__builtin_amdgcn_sicmp(l - 2, 0, 40), 3)                                                  \
  CASE(__builtin_amdgcn_readlane(v, 6), 106)                                                     \
  CASE(l < 3 ? 0 : __builtin_amdgcn_readfirstlane(v), l < 3 ? 0 : 103)                           \
  CASE(__builtin_amdgcn_ds_bpermute(4 * (l + 3), v), 100 + (l + 3) % w)                          \
  CASE(l % 2 ? 1 : __builtin_amdgcn_ds_bpermute(4, v), l % 2)                                    \
  CASE(__builtin_amdgcn_ds_permute(4 * (l + 3), v), 100 + (l + w - 3) % w)                       \
  CASE(__builtin_amdgcn_ds_permute(4 * (l / 2), v), l < w / 2 ? 101 + 2 * l : 0)                 \
  CASE(__builtin_amdgcn_ds_swizzle(v, 0x041f), 100 + (l ^ 1))                                    \
  CASE(__builtin_amdgcn_ds_swizzle(v, 0x401f), OR_ZERO(l ^ 16))                                  \
  CASE(__builtin_amdgcn_ds_swizzle(v, 0x00b8), 100 + l / 8 * 8 + 5)                              \
  CASE(__builtin_amdgcn_ds_swizzle(v, 0x801b), 100 + (l ^ 3))                                    \
  CASE(__builtin_amdgcn_ds_swizzle(v, 0xc020), OR_ZERO(l / 32 * 32 + (l + 1) % 32))              \
  CASE(DPP(0xb1), 100 + (l ^ 1))                                                                 \
  CASE(DPP(0x102), l % 16 < 14 ? FROM(l + 2) : kOld)                                             \
  CASE(DPP(0x113), l % 16 >= 3 ? 97 + l : kOld)                                                  \
  CASE(DPP(0x121), FROM(l % 16 ? l - 1 : l + 15))                                                \
  CASE(DPP(0x130), FROM(l + 1))                                                                  \
  CASE(DPP(0x13c), 100 + (l + w - 1) % w)                                                        \
  CASE(DPP(0x140), FROM(l / 16 * 16 + 15 - l % 16))                                              \
  CASE(DPP(0x141), 100 + l / 8 * 8 + 7 - l % 8)                                                  \
  CASE(DPP(0x142), FROM(l / 16 * 16 - 1))                                                        \
  CASE(DPP(0x143), l >= 32 ? 131 : kOld)                                                         \
  CASE(DPP(0x155), 100 + l / 16 * 16 + 5)                                                        \
  CASE(DPP(0x162), 100 + (l ^ 2))                                                                \
  CASE(__builtin_amdgcn_update_dpp(kOld, v, 0x111, 0x5, 0x3, true),                              \
       l / 16 % 2 || l % 16 >= 8 ? kOld : l % 16 ? 99 + l : 0)                                   \
  CASE(__builtin_amdgcn_mov_dpp(v + 0.5f, 0x4e, 15, 15, true) * 2, 201 + 2 * (l ^ 2))            \
  CASE(__builtin_amdgcn_mov_dpp8(v, 001234567), 100 + (l ^ 7))                                   \
  CASE(__builtin_amdgcn_permlane16(kOld, v, 0x89abcdef, 0x01234567, false, false), FROM(l ^ 15)) \
  CASE(__builtin_amdgcn_permlanex16(kOld, v, 0x76543210, 0xfedcba98, false, false), FROM(l ^ 16))

constexpr int kThreads = 128;

__global__ void compute(Mask* results) {
  const int w = warpSize, l = threadIdx.x % w, v = 100 + l;
  results += threadIdx.x;
#define COMPUTE(computed, expected) *results = (computed), results += kThreads;
  CASES(COMPUTE)
}

int main() {
  int w;
  hipDeviceGetAttribute(&w, hipDeviceAttributeWarpSize, 0);
  const Mask all = ~0ull >> (64 - w);
  Mask* results = shared_with_device<Mask>(100 * kThreads);
  hipLaunchKernelGGL(compute, 1, kThreads, 0, 0, results);
  hipDeviceSynchronize();
#define COMPARE(computed, expected)                            \
  ++expectations;                                              \
  for (int t = 0, l = 0; t < kThreads; ++results, l = ++t % w) \
    if (*results != Mask(expected)) printf("%s: %llu in %d\n", #computed, *results, t);
  CASES(COMPARE)
  return finish();
}
