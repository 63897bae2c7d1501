// How much longer ten times the problem takes. Even the smaller one is too large for the caches.
#include "../cuda/harness.h"

constexpr int kSmaller = 24000000;
constexpr int kBlock = 256;

__global__ void stream(float* out, const float* in) {
    int i = blockIdx.x * kBlock + threadIdx.x;
    out[i] = 2 * in[i] + 1;
}

__global__ void compute(float* out, const float* in) {
    int i = blockIdx.x * kBlock + threadIdx.x;
    out[i] = expf(in[i] + sinf(threadIdx.x));
}

__global__ void barriers(float* out, const float* in) {
    __shared__ float sums[kBlock];
    sums[threadIdx.x] = in[blockIdx.x * kBlock + threadIdx.x];
    for (int half = kBlock / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}

int main() {
    float *out, *in;
    for (float** array : {&out, &in}) {
        check(cudaMalloc(array, 10 * sizeof(float) * kSmaller));
        check(cudaMemset(*array, 0, 10 * sizeof(float) * kSmaller));
    }
    auto compare = [&](const char* name, auto kernel) {
        auto time = [&](int n) {
            return best_time(out, n, Output::Overwritten,
                             [&] { kernel<<<n / kBlock, kBlock>>>(out, in); });
        };
        std::printf("%s: %.1f\n", name, time(10 * kSmaller) / time(kSmaller));
    };
    compare("stream", stream);
    compare("compute", compute);
    compare("barriers", barriers);
}
