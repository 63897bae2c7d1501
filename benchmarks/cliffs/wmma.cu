// A product of half matrices by fragments, beside one thread for each result.
#include <mma.h>

#include "pairs.h"

using namespace nvcuda::wmma;

constexpr int kN = 256;

__global__ void by_fragments(const half* a, const half* b, float* c) {
    fragment<matrix_a, 16, 16, 16, half, row_major> left;
    fragment<matrix_b, 16, 16, 16, half, row_major> right;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 0.0f);
    for (int k = 0; k < kN; k += 16) {
        load_matrix_sync(left, a + blockIdx.y * 16 * kN + k, kN);
        load_matrix_sync(right, b + k * kN + blockIdx.x * 16, kN);
        mma_sync(sum, left, right, sum);
    }
    store_matrix_sync(c + blockIdx.y * 16 * kN + blockIdx.x * 16, sum, kN, mem_row_major);
}

__global__ void naive(const half* a, const half* b, float* c) {
    float sum = 0;
    for (int k = 0; k < kN; ++k)
        sum += float(a[blockIdx.x * kN + k]) * float(b[k * kN + threadIdx.x]);
    c[blockIdx.x * kN + threadIdx.x] = sum;
}

int main() {
    int warp;
    check(cudaDeviceGetAttribute(&warp, cudaDevAttrWarpSize, 0));
    half *a = managed<half>(kN * kN), *b = managed<half>(kN * kN);
    float *c = managed<float>(kN * kN), *expected = managed<float>(kN * kN);
    for (int i = 0; i < kN * kN; ++i) a[i] = float(i % 7), b[i] = float(i % 5);
#ifdef FAST_MATH
    const auto [name, goal] = std::pair("wmma with fast math", 1);
#else
    const auto [name, goal] = std::pair("wmma", 2);
#endif
    compare(name, "the naive kernel", goal,
            [&] { by_fragments<<<dim3(kN / 16, kN / 16), warp>>>(a, b, c); },
            [&] { naive<<<kN, kN>>>(a, b, expected); }, same(c, expected, kN * kN));
}
