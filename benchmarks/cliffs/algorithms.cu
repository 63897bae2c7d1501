// CUB's device-wide algorithms, whose blocks wait for earlier blocks.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <numeric>

#include "pairs.h"

constexpr int kN = 1 << 20;

struct IsSmall {
    __host__ __device__ bool operator()(unsigned x) const { return x < 1u << 31; }
};

int main() {
    unsigned *in = managed<unsigned>(kN), *out = managed<unsigned>(kN),
             *host = managed<unsigned>(kN);
    for (int i = 0; i < kN; ++i) in[i] = hashed(i, 0);
    size_t bytes = 32 << 20;
    char* scratch = managed<char>(bytes);

    compare("exclusive scan", "std::exclusive_scan", 4,
            [&] { check(cub::DeviceScan::ExclusiveSum(scratch, bytes, in, out, kN)); },
            [&] { std::exclusive_scan(in, in + kN, host, 0u); }, same(out, host, kN));
    compare("inclusive scan", "std::inclusive_scan", 4,
            [&] { check(cub::DeviceScan::InclusiveSum(scratch, bytes, in, out, kN)); },
            [&] { std::inclusive_scan(in, in + kN, host); }, same(out, host, kN));

    int *kept = managed<int>(1), host_kept = 0;
    compare("selection", "std::copy_if", 1.5,
            [&] { check(cub::DeviceSelect::If(scratch, bytes, in, out, kept, kN, IsSmall())); },
            [&] { host_kept = std::copy_if(in, in + kN, host, IsSmall()) - host; },
            [&] { return *kept == host_kept && same(out, host, host_kept)(); });

    compare("sort of keys", "std::sort", 1.5,
            [&] { check(cub::DeviceRadixSort::SortKeys(scratch, bytes, in, out, kN)); },
            [&] { std::sort(host, std::copy_n(in, kN, host)); }, same(out, host, kN));

    // The values rise, so sorting whole pairs gives the order of a stable sort by key.
    int *values = managed<int>(kN), *moved = managed<int>(kN);
    std::iota(values, values + kN, 0);
    std::vector<std::pair<unsigned, int>> pairs(kN);
    compare(
        "sort of pairs", "std::sort", 1.5,
        [&] { check(cub::DeviceRadixSort::SortPairs(scratch, bytes, in, out, values, moved, kN)); },
        [&] {
            for (int i = 0; i < kN; ++i) pairs[i] = {in[i], values[i]};
            std::sort(pairs.begin(), pairs.end());
        },
        [&] {
            for (int i = 0; i < kN; ++i)
                if (pairs[i] != std::pair(out[i], moved[i])) return false;
            return true;
        });
}
