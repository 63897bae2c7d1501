// Runs rows of PTX on edge cases and random operands, and prints a digest of each row.
// The expected digests were recorded on an NVIDIA H200 (CUDA 13.0, nvcc -O2 -arch=sm_90).
// A program defines `rows`, which computes on the device and prints on the host.
// With any argument, every result is printed.
#include <cstdio>
#include <cstring>

using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;
constexpr int kEdges = 32, kThreads = 2 * kEdges * kEdges, kMostRows = 320;

template <class T> struct Operands { T a, b, c; };

struct Inputs {
  Operands<u16> i16, f16, bf16;
  Operands<u32> i32, f16x2, bf16x2;
  Operands<u64> i64;
  Operands<float> f32;
  Operands<double> f64;
  u32 m, n;  // bit counts, some of them too large
};

struct Results {
  u64* next;
  bool verbose;

  template <class T> __device__ void put(T value) {
    u64 bits = 0;
    memcpy(&bits, &value, sizeof value);
    *next = value == value ? bits : ~0ull;
    next += kThreads;
  }
  void print(const char* text) {
    u32 digest = 2166136261u;
    for (int t = 0; t < kThreads; t++) {
      if (verbose) printf("%llx ", next[t]);
      for (int byte = 0; byte < 8; byte++) digest = (digest ^ (next[t] >> 8 * byte & 255)) * 16777619u;
    }
    printf("%08x %s\n", digest, text);
    next += kThreads;
  }
};

#define IN_i16 "h"
#define IN_f16 "h"
#define IN_bf16 "h"
#define IN_i32 "r"
#define IN_f16x2 "r"
#define IN_bf16x2 "r"
#define IN_i64 "l"
#define IN_f32 "f"
#define IN_f64 "d"
#define OUT_u16 "=h"
#define OUT_u32 "=r"
#define OUT_u64 "=l"
#define OUT_float "=f"
#define OUT_double "=d"

// %0 is the result, %1 to %3 come from `set`, and %4 and %5 are bit counts.
#ifdef __CUDA_ARCH__
#define ROW(Result, set, text)                                                             \
  {                                                                                        \
    Result d;                                                                              \
    asm("{ .reg .pred p, q; .reg .b32 x, y; .reg .b16 h; " text "; }" : OUT_##Result(d)    \
        : IN_##set(in.set.a), IN_##set(in.set.b), IN_##set(in.set.c), "r"(in.m), "r"(in.n)); \
    out.put(d);                                                                            \
  }
#else
#define ROW(Result, set, text) out.print(text);
#endif
#define A " %0, %1"
#define AB " %0, %1, %2"
#define ABC " %0, %1, %2, %3"

__host__ __device__ void rows(const Inputs& in, Results& out);

__global__ void sweep(const Inputs* inputs, u64* results) {
  const int t = blockIdx.x * blockDim.x + threadIdx.x;
  const Inputs in = inputs[t];
  Results out{results + t};
  rows(in, out);
}

inline u64 random_bits() {
  static u64 state = 1;
  u64 x = state += 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

inline u64 integer(int edge, int width) {
  const u64 top = 1ull << (width - 1);
  const u64 edges[kEdges / 2] = {0,   1,     2,       7,       31,  32,      127,     128,
                                 255, 32767, 0x80ff7f, 1 << 24, top, top / 2, top - 1, top / 3};
  if (edge >= 0) return edge % 2 ? ~edges[edge / 2] : edges[edge / 2];
  const u64 bits = random_bits();
  return bits % 3 ? random_bits() : u64((long long)random_bits() >> (bits >> 58));
}

// The bits of a float with so many bits of exponent and fraction.
inline u64 real(int edge, int exponent, int fraction) {
  const u64 unit = 1ull << fraction, one = ((1ull << (exponent - 1)) - 1) * unit;
  const u64 sign = unit << exponent, infinity = sign - unit, wide = exponent > 5;
  const u64 edges[kEdges / 2] = {
      0, 1, unit - 1, unit, one - unit, one - 1, one, one + 1, one + unit / 2, one + unit + unit / 4,
      one + 8 * unit - unit / 256, one + 16 * unit - 1, one + (wide ? 31 : 7) * unit,
      infinity - 1, infinity, sign - 1};
  if (edge >= 0) return edges[edge / 2] | edge % 2 * sign;
  const u64 bits = random_bits(), spread = wide ? 8 << bits % 5 : 8 << bits % 2;
  const u64 power = one + (random_bits() % spread - spread / 2) * unit;
  const u64 digits = random_bits() % unit & ~0ull << (bits & 64 ? (bits >> 8) % fraction : 0);
  return bits % 7 ? (bits & 128 ? sign : 0) | power | digits : random_bits();
}

// The first half of the threads take every pair of edge cases.
template <class T, class Make> void fill(Operands<T>& operands, int t, Make make) {
  const int edges[3] = {t % kEdges, t / kEdges, (t * 7 + t / kEdges * 3) % kEdges};
  for (int i = 0; i < 3; i++) {
    const u64 bits = make(t < kEdges * kEdges ? edges[i] : -1);
    memcpy(&operands.a + i, &bits, sizeof(T));
  }
}

int main(int argc, char**) {
  Inputs* inputs;
  u64* results;
  cudaMallocManaged(&inputs, kThreads * sizeof *inputs);
  cudaMallocManaged(&results, kMostRows * kThreads * sizeof *results);
  for (int t = 0; t < kThreads; t++) {
    Inputs& in = inputs[t];
    fill(in.i16, t, [](int edge) { return integer(edge, 16); });
    fill(in.i32, t, [](int edge) { return integer(edge, 32); });
    fill(in.i64, t, [](int edge) { return integer(edge, 64); });
    fill(in.f16, t, [](int edge) { return real(edge, 5, 10); });
    fill(in.bf16, t, [](int edge) { return real(edge, 8, 7); });
    fill(in.f32, t, [](int edge) { return real(edge, 8, 23); });
    fill(in.f64, t, [](int edge) { return real(edge, 11, 52); });
    fill(in.f16x2, t, [](int edge) { u64 low = u16(real(edge, 5, 10)); return real(-1, 5, 10) << 16 | low; });
    fill(in.bf16x2, t, [](int edge) { u64 low = u16(real(-1, 8, 7)); return real(edge, 8, 7) << 16 | low; });
    in.m = random_bits() % (t % 4 ? 36 : 70) + (t % 61 == 0) * 256;
    in.n = random_bits() % (t % 3 ? 36 : 70) + (t % 67 == 0) * 256;
    if (argc > 1) {
      for (size_t i = 0; i < sizeof in; i++) printf("%02x", ((unsigned char*)&in)[i]);
      printf(t + 1 < kThreads ? " " : "\n");
    }
  }
  sweep<<<kThreads / 128, 128>>>(inputs, results);
  printf("status %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  Results out{results, argc > 1};
  rows(inputs[0], out);
}
