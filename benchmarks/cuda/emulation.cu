// What emulating a narrow warp costs. Each warp takes one of two equally long paths.
//
// together:    all warps of a block take the same path, as in most kernels.
// alternating: neighbouring warps take different paths. Natively that is free, but logical warps
//              that share a hardware warp then run one after the other.
#include "harness.h"

constexpr int kBlock = 256;
constexpr int kSteps = 64;

__device__ float mix(float x, float scale, int steps) {
    for (int step = 0; step < steps; ++step) {
        x = x * scale + __shfl_xor_sync(~cudaLaneMask_t(0), x, 1) * (1 - scale);
        for (int i = 0; i < 8; ++i) x = x * 0.5f + 0.25f;
    }
    return x;
}

__device__ float fold(float x, float scale, int steps) {
    for (int step = 0; step < steps; ++step) {
        x = x * scale - __shfl_xor_sync(~cudaLaneMask_t(0), x, 2) * (1 - scale);
        for (int i = 0; i < 8; ++i) x = x * -0.5f + 0.75f;
    }
    return x;
}

template <bool alternating>
__global__ void paths(float* values, float scale, int steps) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int chooser = alternating ? threadIdx.x / warpSize : blockIdx.x;
    values[i] = chooser % 2 ? mix(i, scale, steps) : fold(i, scale, steps);
}

int main() {
    cudaDeviceProp prop;
    check(cudaGetDeviceProperties(&prop, 0));
    const int blocks = 512 * prop.multiProcessorCount;
    std::vector<float> values(blocks * kBlock);
    float* d_values = upload(values);
    auto time = [&](const char* name, auto kernel) {
        double ms = best_time(d_values, values.size(), Output::Overwritten,
                              [&] { kernel<<<blocks, kBlock>>>(d_values, 0.75f, kSteps); });
        report(name, ms, d_values, values.size(), 0);
    };
    time("together", paths<false>);
    time("alternating", paths<true>);
}
