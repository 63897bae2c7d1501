// Many lookups in small tables, as in S-boxes, palettes and quantisers.
#include "pairs.h"

constexpr int kN = 1 << 15;

template <class T>
__host__ __device__ void mix(const T* __restrict__ table, unsigned seed, unsigned char* out) {
    unsigned char state[8], next[8];
    for (int k = 0; k < 8; ++k) state[k] = seed >> 2 * k;
    for (int round = 0; round < 32; ++round) {
#pragma unroll
        for (int k = 0; k < 8; ++k)
            next[k] = table[state[k]] ^ table[256 + state[(k + 1) % 8]] ^
                      table[512 + state[(k + 3) % 8]] ^ table[768 + state[(k + 6) % 8]];
        for (int k = 0; k < 8; ++k) state[k] = next[k];
    }
    for (int k = 0; k < 8; ++k) out[k] = state[k];
}

template <class T>
__global__ void substitute(const T* __restrict__ table, unsigned char* __restrict__ out) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    mix(table, i, out + 8 * i);
}

int main() {
    auto *bytes = managed<unsigned char>(1024), *out = managed<unsigned char>(8 * kN),
         *expected = managed<unsigned char>(8 * kN);
    auto* words = managed<unsigned>(1024);
    for (int i = 0; i < 1024; ++i) words[i] = bytes[i] = hashed(i, 0) >> 24;
    auto on_host = [&] { for (int i = 0; i < kN; ++i) mix(bytes, i, expected + 8 * i); };
    compare("tables of bytes", "the host", 1.5, [&] { substitute<<<kN / 256, 256>>>(bytes, out); },
            on_host, same(out, expected, 8 * kN));
    compare("tables of words", "the host", 1.5, [&] { substitute<<<kN / 256, 256>>>(words, out); },
            on_host, same(out, expected, 8 * kN));
}
