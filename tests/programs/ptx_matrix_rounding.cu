// Inline PTX: mma on floats whose sums round, overflow, underflow or are not numbers.
#include "ptx_rows.h"

enum Values { alike, spread, tiny, huge, largest_fractions, sparse, any_bits, kinds_of_values };

// The bits of one number in a format.
template <int exponent_bits, int fraction_bits> __device__ u64 number(int values, u32 seed) {
  constexpr int bias = (1 << (exponent_bits - 1)) - 1, most = 2 * bias;
  const u64 bits = u64(mix(seed)) << 32 | mix(~seed), fractions = (1ull << fraction_bits) - 1;
  const int roll = mix(seed * 3 + 1) >> 8;
  u64 sign = bits >> 63, fraction = bits & fractions, exponent = bias - roll % 3;
  if (values == spread) exponent = bias - 6 + roll % 13;
  if (values == tiny)
    exponent = seed >> 18 & 1 ? roll % 4 : bias / 2 - roll % 4 - (seed >> 12 & 15) % (bias / 2 - 2);
  if (values == huge) exponent = min(most, bias + bias / 2 - 2 + roll % 4);
  if (values == largest_fractions) sign = 0, exponent = bias, fraction = fractions - roll % 2;
  if (values == sparse && roll % 5) fraction = 0, exponent = roll % 400 == 1 ? most + 1 : 0;
  if (values == any_bits) exponent = roll % (most + 2);
  return (sign << exponent_bits | exponent) << fraction_bits | fraction;
}

template <int exponent_bits, int fraction_bits> struct Format {
  static constexpr int bits = 1 + exponent_bits + fraction_bits;
  static __device__ u32 word(int values, u32 seed) {
    u32 all = 0;
    for (int at = 0; at < 32; at += bits)
      all |= number<exponent_bits, fraction_bits>(values, seed + at) << at;
    return all;
  }
};
using f16 = Format<5, 10>;
using bf16 = Format<8, 7>;
using f32 = Format<8, 23>;
using e4m3 = Format<4, 3>;
using e5m2 = Format<5, 2>;

// A NaN's payload is not promised.
template <class Sums> __device__ u32 plain(u32 word) {
  if (Sums::bits == 32) return word << 1 > 0xff000000 ? 1 : word;
  const u32 low = word & 0xffff, high = word >> 16;
  return ((low & 0x7fff) > 0x7c00 ? 1 : low) | ((high & 0x7fff) > 0x7c00 ? 1 : high) << 16;
}

#define D2 " {%0, %1}, "
#define D4 " {%0, %1, %2, %3}, "
#define AB2 "{%4, %5}, {%8}, "
#define AB4 "{%4, %5, %6, %7}, {%8, %9}, "
#define C2 "{%0, %1};"
#define C4 "{%0, %1, %2, %3};"
#define EACH_KIND(...)                                            \
  _Pragma("unroll 1") for (int v = 0; v < kinds_of_values; v++) { \
    u64 hash = 0;                                                 \
    _Pragma("unroll 1") for (u32 round = 0; round < 8; round++) { \
      const u32 s = (round * N + threadIdx.x) * 512;              \
      __VA_ARGS__                                                 \
    }                                                             \
    out.put(hash);                                                \
  }
// The sums are of the same kind as the factors, or zero, or of the next kind.
#define MMA(A, B, Sums, text)                                                                     \
  EACH_KIND(                                                                                      \
    u32 d[4];                                                                                     \
    const int of_sums = (v + (round % 4 == 2)) % kinds_of_values;                                 \
    for (int i = 0; i < 4; i++)                                                                   \
      d[i] = round % 4 == 1 ? 0 : Sums::word(of_sums, s + 32 * i);                                \
    asm volatile("mma.sync.aligned." text : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])        \
                 : "r"(A::word(v, s + 128)), "r"(A::word(v, s + 160)), "r"(A::word(v, s + 192)),  \
                   "r"(A::word(v, s + 224)), "r"(B::word(v, s + 256)), "r"(B::word(v, s + 288))); \
    for (u32 word : d) hash = (hash ^ plain<Sums>(word)) * 0x9e3779b97f4a7c15 + 1;)

__global__ void halves(Rows* rows) {
  Writer out{rows};
  MMA(f16, f16, f32, "m16n8k16.row.col.f32.f16.f16.f32" D4 AB4 C4)
  MMA(f16, f16, f16, "m16n8k16.row.col.f16.f16.f16.f16" D2 AB4 C2)
  MMA(f16, f16, f32, "m16n8k8.row.col.f32.f16.f16.f32" D4 AB2 C4)
  MMA(f16, f16, f16, "m16n8k8.row.col.f16.f16.f16.f16" D2 AB2 C2)
  MMA(e4m3, e5m2, f32, "m16n8k32.row.col.f32.e4m3.e5m2.f32" D4 AB4 C4)
}

__global__ void wide_exponents(Rows* rows) {
  Writer out{rows};
  MMA(bf16, bf16, f32, "m16n8k16.row.col.f32.bf16.bf16.f32" D4 AB4 C4)
  MMA(bf16, bf16, f32, "m16n8k8.row.col.f32.bf16.bf16.f32" D4 AB2 C4)
  MMA(f32, f32, f32, "m16n8k8.row.col.f32.tf32.tf32.f32" D4 AB4 C4)
  MMA(f32, f32, f32, "m16n8k4.row.col.f32.tf32.tf32.f32" D4 AB2 C4)
}

#define DOUBLE(n) __longlong_as_double(number<11, 52>(v, s + n))
#define DOUBLES(text)                                                                      \
  EACH_KIND(                                                                               \
    double d[4] = {DOUBLE(0), DOUBLE(1), DOUBLE(2), DOUBLE(3)};                            \
    asm volatile("mma.sync.aligned." text : "+d"(d[0]), "+d"(d[1]), "+d"(d[2]), "+d"(d[3]) \
                 : "d"(DOUBLE(4)), "d"(DOUBLE(5)), "d"(DOUBLE(6)), "d"(DOUBLE(7)),         \
                   "d"(DOUBLE(8)), "d"(DOUBLE(9)));                                        \
    for (double x : d)                                                                     \
      hash = (hash ^ (x == x ? __double_as_longlong(x) : 1)) * 0x9e3779b97f4a7c15 + 1;)

__global__ void doubles(Rows* rows) {
  Writer out{rows};
  DOUBLES("m8n8k4.row.col.f64.f64.f64.f64" D2 "{%4}, {%8}, " C2)
  DOUBLES("m16n8k8.row.col.f64.f64.f64.f64" D4 AB4 C4)
}

// A tie at half the least half, and a product of 2^-44 to 2^-48 that may or may not break it.
__global__ void least_alignment(Rows* rows) {
  Writer out{rows};
  for (u32 small = 16; small; small /= 2) {
    const u32 a = threadIdx.x % 4 ? 0 : 0x00010400, b = threadIdx.x % 4 ? 0 : small << 16 | 0x1000;
    u32 d[2] = {};
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16" D2 "{%2, %2}, {%3}, " C2
                 : "+r"(d[0]), "+r"(d[1]) : "r"(a), "r"(b));
    out.put(d[0]);
  }
}

int main() {
  run("halves", halves);
  run("wide exponents", wide_exponents);
  run("doubles", doubles);
  run("least alignment", least_alignment);
}
