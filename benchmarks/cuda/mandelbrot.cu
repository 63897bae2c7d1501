// mandelbrot: escape-time counts. Neighbouring threads leave the loop at different times.
#include "harness.h"

constexpr int kWidth = 1536;
constexpr int kHeight = 1280;
constexpr int kMaxSteps = 256;
constexpr int kTile = 16;

__global__ void mandelbrot(int* steps, int width, int height, float pitch, int maxSteps) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    float cr = -2.0f + x * pitch, ci = -1.25f + y * pitch;
    float zr = 0.0f, zi = 0.0f;
    int n = 0;
    while (n < maxSteps && zr * zr + zi * zi <= 4.0f) {
        float next = zr * zr - zi * zi + cr;
        zi = 2.0f * zr * zi + ci;
        zr = next;
        ++n;
    }
    steps[y * width + x] = n;
}

int main() {
    const dim3 block(kTile, kTile);
    const dim3 grid((kWidth + kTile - 1) / kTile, (kHeight + kTile - 1) / kTile);

    std::vector<int> steps(kWidth * kHeight);
    auto* d_steps = upload(steps);

    double ms = best_time(d_steps, steps.size(), Output::Overwritten, [&] {
        mandelbrot<<<grid, block>>>(d_steps, kWidth, kHeight, 3.0f / kWidth, kMaxSteps);
    });
    // Positive weights: counts near the boundary depend on rounding (FMA or not).
    report("mandelbrot", ms, d_steps, steps.size(), 0.5);
}
