// triad: a = b + s * c. Pure streaming, with a bounds check.
#include "harness.h"

constexpr int kN = 40000003;  // not a multiple of the block size
constexpr int kBlock = 256;

__global__ void triad(float* a, const float* b, const float* c, float s, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) a[i] = b[i] + s * c[i];
}

int main() {
    std::vector<float> a(kN), b(kN), c(kN);
    for (int i = 0; i < kN; ++i) {
        b[i] = unit(i, 0);
        c[i] = unit(i, 1);
    }
    auto* d_a = upload(a);
    auto* d_b = upload(b);
    auto* d_c = upload(c);

    double ms = best_time(d_a, a.size(), Output::Overwritten, [&] {
        triad<<<(kN + kBlock - 1) / kBlock, kBlock>>>(d_a, d_b, d_c, 3.0f, kN);
    });
    report("triad", ms, d_a, a.size());
}
