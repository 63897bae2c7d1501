// softmax: one warp for each row. Three passes over the row, two shuffle reductions.
#include "harness.h"

constexpr unsigned long long kFull = ~0ull;
constexpr int kRows = 32768;
constexpr int kCols = 512;
constexpr int kBlock = 256;

__global__ void softmax(float* out, const float* in, int rows, int cols) {
    int lane = threadIdx.x % warpSize;
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize;
    if (row >= rows) return;
    const float* x = in + row * cols;
    float* y = out + row * cols;

    float top = -3.0e38f;
    for (int c = lane; c < cols; c += warpSize) top = fmaxf(top, x[c]);
    for (int d = warpSize / 2; d > 0; d /= 2) top = fmaxf(top, __shfl_xor_sync(kFull, top, d));

    float sum = 0.0f;
    for (int c = lane; c < cols; c += warpSize) {
        float e = expf(x[c] - top);
        y[c] = e;
        sum += e;
    }
    for (int d = warpSize / 2; d > 0; d /= 2) sum += __shfl_xor_sync(kFull, sum, d);

    float scale = 1.0f / sum;
    for (int c = lane; c < cols; c += warpSize) y[c] *= scale;
}

int main() {
    cudaDeviceProp prop;
    check(cudaGetDeviceProperties(&prop, 0));
    const int rowsPerBlock = kBlock / prop.warpSize;
    const int blocks = (kRows + rowsPerBlock - 1) / rowsPerBlock;

    std::vector<float> out(kRows * kCols), in(kRows * kCols);
    for (int i = 0; i < kRows * kCols; ++i) in[i] = 8.0f * unit(i, 0) - 4.0f;
    auto* d_out = upload(out);
    auto* d_in = upload(in);

    double ms = best_time(d_out, out.size(), Output::Overwritten, [&] {
        softmax<<<blocks, kBlock>>>(d_out, d_in, kRows, kCols);
    });
    report("softmax", ms, d_out, out.size());
}
