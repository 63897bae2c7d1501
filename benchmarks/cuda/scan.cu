// scan: running sums within each block, by doubling steps through shared memory.
#include "harness.h"

constexpr int kN = 8192000;
constexpr int kBlock = 256;

__global__ void scan(int* out, const int* in) {
    __shared__ int sums[kBlock];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    sums[t] = in[i];
    for (int step = 1; step < kBlock; step *= 2) {
        __syncthreads();
        int before = t >= step ? sums[t - step] : 0;
        __syncthreads();
        sums[t] += before;
    }
    out[i] = sums[t];
}

int main() {
    std::vector<int> out(kN), in(kN);
    for (int i = 0; i < kN; ++i) in[i] = hashed(i, 0) >> 24;
    auto* d_out = upload(out);
    auto* d_in = upload(in);

    double ms = best_time(d_out, out.size(), Output::Overwritten,
                          [&] { scan<<<kN / kBlock, kBlock>>>(d_out, d_in); });
    report("scan", ms, d_out, out.size(), 0.5);
}
