// transpose: 32x8 blocks move 32x32 tiles through padded shared memory.
#include "harness.h"

constexpr int kWidth = 4800;  // both multiples of kTile
constexpr int kHeight = 4000;
constexpr int kTile = 32;
constexpr int kBlockRows = 8;

__global__ void transpose(float* out, const float* in, int width, int height) {
    __shared__ float tile[kTile][kTile + 1];
    int tx = threadIdx.x, ty = threadIdx.y;
    int x0 = blockIdx.x * kTile, y0 = blockIdx.y * kTile;
#pragma unroll
    for (int r = 0; r < kTile; r += kBlockRows)
        tile[ty + r][tx] = in[(y0 + ty + r) * width + x0 + tx];
    __syncthreads();
#pragma unroll
    for (int r = 0; r < kTile; r += kBlockRows)
        out[(x0 + ty + r) * height + y0 + tx] = tile[tx][ty + r];
}

int main() {
    const dim3 block(kTile, kBlockRows);
    const dim3 grid(kWidth / kTile, kHeight / kTile);

    std::vector<float> out(kWidth * kHeight), in(kWidth * kHeight);
    for (int i = 0; i < kWidth * kHeight; ++i) in[i] = unit(i, 0);
    auto* d_out = upload(out);
    auto* d_in = upload(in);

    double ms = best_time(d_out, out.size(), Output::Overwritten, [&] {
        transpose<<<grid, block>>>(d_out, d_in, kWidth, kHeight);
    });
    report("transpose", ms, d_out, out.size());
}
