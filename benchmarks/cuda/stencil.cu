// stencil: one step of heat diffusion on a grid, with the edges clamped.
#include "harness.h"

constexpr int kWidth = 4001, kHeight = 3000;

__global__ void stencil(float* out, const float* in, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    float sum = 0.0f;
    for (int dy = -1; dy <= 1; ++dy)
        for (int dx = -1; dx <= 1; ++dx) {
            int row = min(max(y + dy, 0), height - 1), col = min(max(x + dx, 0), width - 1);
            sum += in[row * width + col] * (dx == 0 && dy == 0 ? 0.2f : 0.1f);
        }
    out[y * width + x] = sum;
}

int main() {
    const dim3 block(32, 8), grid((kWidth + 31) / 32, (kHeight + 7) / 8);
    std::vector<float> out(kWidth * kHeight), in(out.size());
    for (size_t i = 0; i < in.size(); ++i) in[i] = unit(i, 0);
    auto* d_out = upload(out);
    auto* d_in = upload(in);

    double ms = best_time(d_out, out.size(), Output::Overwritten, [&] {
        stencil<<<grid, block>>>(d_out, d_in, kWidth, kHeight);
    });
    report("stencil", ms, d_out, out.size(), 0.5);
}
