// In place of CUB's tunings, which rank by matches, one that counts digits for each thread.
#pragma once
#pragma GCC system_header

#include <cub/agent/agent_radix_sort_downsweep.cuh>
#include <cub/agent/agent_radix_sort_histogram.cuh>
#include <cub/agent/agent_radix_sort_onesweep.cuh>
#include <cub/agent/agent_radix_sort_upsweep.cuh>
#include <cub/agent/agent_scan.cuh>
#include <cub/util_device.cuh>

CUB_NAMESPACE_BEGIN
namespace detail::radix {

template <class Key, class Value, class Offset> struct any_width_policies {
  struct Tile {
    static constexpr int bytes = sizeof(Key) > sizeof(Value) ? sizeof(Key) : sizeof(Value);
    static constexpr int BLOCK_THREADS = 128;
    static constexpr int ITEMS_PER_THREAD = bytes <= 4 ? 16 : bytes <= 64 ? 64 / bytes : 1;
  };
  template <int bits> using Up = AgentRadixSortUpsweepPolicy<0, 0, Key, LOAD_DEFAULT, bits, Tile>;
  template <int bits>
  using Down = AgentRadixSortDownsweepPolicy<0, 0, Key, BLOCK_LOAD_TRANSPOSE, LOAD_DEFAULT,
                                             RADIX_RANK_BASIC, BLOCK_SCAN_WARP_SCANS, bits, Tile>;

  struct MaxPolicy : ChainedPolicy<500, MaxPolicy, MaxPolicy> {
    static constexpr bool ONESWEEP = false;
    using UpsweepPolicy = Up<5>;
    using AltUpsweepPolicy = Up<4>;
    using DownsweepPolicy = Down<5>;
    using AltDownsweepPolicy = Down<4>;
    using SingleTilePolicy = DownsweepPolicy;
    using SegmentedPolicy = DownsweepPolicy;
    using AltSegmentedPolicy = AltDownsweepPolicy;
    using ScanPolicy = AgentScanPolicy<128, 8, Offset, BLOCK_LOAD_DIRECT, LOAD_DEFAULT,
                                       BLOCK_STORE_DIRECT, BLOCK_SCAN_WARP_SCANS>;
  };
};

template <class Key, class Value, class Offset>
using policy_hub = any_width_policies<Key, Value, Offset>;

}  // namespace detail::radix
CUB_NAMESPACE_END
