// matmul: C = A * B through 16x16 shared-memory tiles, two barriers per tile.
#include "harness.h"

constexpr int kN = 960;  // a multiple of kTile
constexpr int kTile = 16;

__global__ void matmul(float* c, const float* a, const float* b, int n) {
    __shared__ float tileA[kTile][kTile];
    __shared__ float tileB[kTile][kTile];
    int tx = threadIdx.x, ty = threadIdx.y;
    int col = blockIdx.x * kTile + tx;
    int row = blockIdx.y * kTile + ty;
    float sum = 0.0f;
    for (int base = 0; base < n; base += kTile) {
        tileA[ty][tx] = a[row * n + base + tx];
        tileB[ty][tx] = b[(base + ty) * n + col];
        __syncthreads();
#pragma unroll
        for (int k = 0; k < kTile; ++k) sum += tileA[ty][k] * tileB[k][tx];
        __syncthreads();
    }
    c[row * n + col] = sum;
}

int main() {
    const dim3 block(kTile, kTile);
    const dim3 grid(kN / kTile, kN / kTile);

    std::vector<float> c(kN * kN), a(kN * kN), b(kN * kN);
    for (int i = 0; i < kN * kN; ++i) {
        a[i] = unit(i, 0) - 0.5f;
        b[i] = unit(i, 1) - 0.5f;
    }
    auto* d_c = upload(c);
    auto* d_a = upload(a);
    auto* d_b = upload(b);

    double ms = best_time(d_c, c.size(), Output::Overwritten, [&] {
        matmul<<<grid, block>>>(d_c, d_a, d_b, kN);
    });
    report("matmul", ms, d_c, c.size());
}
