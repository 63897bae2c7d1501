// Ways of waiting, each beside the same work with the plainest way, or with none.
#include <cooperative_groups.h>

#include "pairs.h"

constexpr int kN = 1 << 20;
constexpr int kBlock = 256;

__device__ __forceinline__ unsigned work(unsigned x) {
    for (int round = 0; round < 8; ++round) x = (x ^ (x >> 15)) * 0x9E3779B1u;
    return x;
}

// One thread of each block waits until the block before has raised its flag for this launch.
template <bool waits>
__global__ void in_turn(const unsigned* in, unsigned* out, volatile int* flags, int launch) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (waits && threadIdx.x == 0 && blockIdx.x > 0)
        while (flags[blockIdx.x - 1] != launch) {}
    __syncthreads();
    out[i] = work(in[i]);
    __syncthreads();
    if (threadIdx.x == 0) flags[blockIdx.x] = launch;
}

// Each result comes from the other end of the array, and so from another block.
__device__ __forceinline__ void mirror(const unsigned* in, unsigned* out, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        out[i] = work(in[n - 1 - i]);
}

__global__ void one_pass(const unsigned* in, unsigned* out, int n) { mirror(in, out, n); }

__global__ void two_passes(const unsigned* in, unsigned* middle, unsigned* out, int n) {
    mirror(in, middle, n);
    cooperative_groups::this_grid().sync();
    mirror(middle, out, n);
}

// Each half of the block trades values within itself.
template <bool named>
__global__ void trade(const unsigned* in, unsigned* out) {
    __shared__ unsigned cells[kBlock];
    const auto barrier = [] {
        if (named)
            asm volatile("bar.sync %0, %1;" ::"r"(1 + threadIdx.x / (kBlock / 2)), "n"(kBlock / 2)
                         : "memory");
        else
            __syncthreads();
    };
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned value = in[i];
    for (int round = 0; round < 4; ++round) {
        cells[threadIdx.x] = work(value);
        barrier();
        value += cells[threadIdx.x ^ kBlock / 4];
        barrier();
    }
    out[i] = value;
}

int main() {
    unsigned *in = managed<unsigned>(kN), *middle = managed<unsigned>(kN),
             *out = managed<unsigned>(kN), *expected = managed<unsigned>(kN);
    for (int i = 0; i < kN; ++i) in[i] = i;

    int *flags = managed<int>(kN / kBlock), launch = 0;
    compare("a wait for a flag", "no wait", 2,
            [&] { in_turn<true><<<kN / kBlock, kBlock>>>(in, out, flags, ++launch); },
            [&] { in_turn<false><<<kN / kBlock, kBlock>>>(in, expected, flags, ++launch); },
            same(out, expected, kN));

    int each, processors, n = kN;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, two_passes, kBlock, 0));
    check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
    const int blocks = each * processors;
    void* arguments[] = {&in, &middle, &out, &n};
    compare(
        "a grid sync", "two launches", 2,
        [&] { check(cudaLaunchCooperativeKernel((void*)two_passes, blocks, kBlock, arguments)); },
        [&, own = managed<unsigned>(kN)] {
            one_pass<<<blocks, kBlock>>>(in, own, n);
            one_pass<<<blocks, kBlock>>>(own, expected, n);
        },
        same(out, expected, kN));

    compare("named barriers", "__syncthreads", 2,
            [&] { trade<true><<<kN / kBlock, kBlock>>>(in, out); },
            [&] { trade<false><<<kN / kBlock, kBlock>>>(in, expected); }, same(out, expected, kN));
}
