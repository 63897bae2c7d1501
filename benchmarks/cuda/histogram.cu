// histogram: 256 bins of bytes. Shared atomics in a grid-stride loop, then global atomics.
#include "harness.h"

constexpr int kN = 32000000;
constexpr int kBins = 256;
constexpr int kBlock = 256;
constexpr int kBlocks = 1000;

__global__ void histogram(unsigned* bins, const unsigned char* data, int n) {
    __shared__ unsigned counts[kBins];
    for (int b = threadIdx.x; b < kBins; b += blockDim.x) counts[b] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&counts[data[i]], 1u);
    __syncthreads();
    for (int b = threadIdx.x; b < kBins; b += blockDim.x) atomicAdd(&bins[b], counts[b]);
}

int main() {
    std::vector<unsigned> bins(kBins);
    std::vector<unsigned char> data(kN);
    for (int i = 0; i < kN; ++i) data[i] = (hashed(i, 0) >> 24) * (hashed(i, 1) >> 24) / 255;
    auto* d_bins = upload(bins);
    auto* d_data = upload(data);

    double ms = best_time(d_bins, bins.size(), Output::Accumulated, [&] {
        histogram<<<kBlocks, kBlock>>>(d_bins, d_data, kN);
    });
    report("histogram", ms, d_bins, bins.size());
}
