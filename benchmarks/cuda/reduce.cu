// reduce: one sum for each block. Grid-stride loop, warp shuffles, then shared memory.
#include "harness.h"

constexpr unsigned long long kFull = ~0ull;
constexpr int kN = 64000000;
constexpr int kBlock = 256;
constexpr int kBlocks = 1000;

__device__ float warpSum(float v) {
    for (int d = warpSize / 2; d > 0; d /= 2) v += __shfl_down_sync(kFull, v, d);
    return v;  // complete in lane 0
}

__global__ void reduce(float* sums, const float* in, int n) {
    __shared__ float partial[kBlock];  // one for each warp, whatever the warp size
    int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
    int warps = blockDim.x / warpSize;
    float v = 0.0f;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        v += in[i];
    v = warpSum(v);
    if (lane == 0) partial[warp] = v;
    __syncthreads();
    if (warp == 0) {
        v = 0.0f;
        for (int w = lane; w < warps; w += warpSize) v += partial[w];
        v = warpSum(v);
        if (lane == 0) sums[blockIdx.x] = v;
    }
}

int main() {
    std::vector<float> sums(kBlocks), in(kN);
    for (int i = 0; i < kN; ++i) in[i] = unit(i, 0) - 0.5f;
    auto* d_sums = upload(sums);
    auto* d_in = upload(in);

    double ms = best_time(d_sums, sums.size(), Output::Overwritten, [&] {
        reduce<<<kBlocks, kBlock>>>(d_sums, d_in, kN);
    });
    report("reduce", ms, d_sums, sums.size());
}
