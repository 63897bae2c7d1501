// Two guards in a row around shuffles of the whole warp. Each warp takes each guard whole, but the
// compiler cannot know that.
#include "pairs.h"

constexpr int kN = 1 << 20;

__device__ __forceinline__ int exchange(int value, int first, int last) {
    for (int step = first; step <= last; step *= 2)
        value = max(value, __shfl_xor_sync(cudaLaneMask_t(-1), value, step)) + 1;
    return value;
}

__global__ void two_guards(const int* in, int* out, int groups, int whole_groups) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    int value = 0;
    if (i / 4 < groups) value = exchange(in[i], 1, 2);
    if (i / 4 < whole_groups) out[i] = exchange(value, 1, 16);
}

__global__ void one_guard(const int* in, int* out, int groups) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i / 4 < groups) out[i] = exchange(exchange(in[i], 1, 2), 1, 16);
}

int main() {
    int *in = managed<int>(kN), *out = managed<int>(kN), *expected = managed<int>(kN);
    for (int i = 0; i < kN; ++i) in[i] = hashed(i, 0) % 1000;
    compare("two guards", "one guard", 2,
            [&] { two_guards<<<kN / 128, 128>>>(in, out, kN / 4, kN / 4); },
            [&] { one_guard<<<kN / 128, 128>>>(in, expected, kN / 4); }, same(out, expected, kN));
}
