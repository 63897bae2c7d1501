// Halves that are added eight at a time, through loads of 16 bytes whose address is spelled in
// several ways.
#include <cuda_fp16.h>

#include "pairs.h"

constexpr int kN = 1 << 20;

__device__ __forceinline__ float4 add_eight(float4 x, const float4 y) {
    for (int k = 0; k < 4; ++k)
        ((__half2*)&x)[k] = __hadd2(((__half2*)&x)[k], ((const __half2*)&y)[k]);
    return x;
}

__global__ void by_index(const __half* a, const __half* b, __half* sum) {
    const size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    ((float4*)sum)[i] = add_eight(((const float4*)a)[i], ((const float4*)b)[i]);
}

__global__ void by_product(const __half* a, const __half* b, __half* sum) {
    const size_t i = (size_t(blockIdx.x) * blockDim.x + threadIdx.x) * 8;
    *(float4*)(sum + i) = add_eight(*(const float4*)(a + i), *(const float4*)(b + i));
}

// A 32-bit offset from a 64-bit base.
__global__ void by_offset(const __half* a, const __half* b, __half* sum) {
    const size_t i = size_t(blockIdx.x) * blockDim.x * 8 + threadIdx.x * 8;
    *(float4*)(sum + i) = add_eight(*(const float4*)(a + i), *(const float4*)(b + i));
}

__global__ void in_place(const __half* a, const __half* b, __half* sum) {
    const size_t i = size_t(blockIdx.x) * blockDim.x * 8 + threadIdx.x * 8;
    float4 x = *(const float4*)(a + i);
    const float4 y = *(const float4*)(b + i);
    for (int k = 0; k < 4; ++k)
        ((__half2*)&x)[k] = __hadd2(((__half2*)&x)[k], ((const __half2*)&y)[k]);
    *(float4*)(sum + i) = x;
}

int main() {
    __half *a = managed<__half>(kN), *b = managed<__half>(kN), *sum = managed<__half>(kN),
           *twin_sum = managed<__half>(kN), *expected = managed<__half>(kN);
    for (int i = 0; i < kN; ++i)
        a[i] = float(i % 7), b[i] = float(i % 5), expected[i] = float(i % 7 + i % 5);
    auto measure = [&](const char* name, auto kernel) {
        compare(name, "a plain index", 1.5, [&] { kernel<<<kN / 2048, 256>>>(a, b, sum); },
                [&] { by_index<<<kN / 2048, 256>>>(a, b, twin_sum); },
                [&] { return same(sum, expected, kN)() && same(twin_sum, expected, kN)(); });
    };
    measure("halves by a product", by_product);
    measure("halves by an offset", by_offset);
    measure("halves in place", in_place);
}
