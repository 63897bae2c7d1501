// One list of operations for half and bfloat16. The includer defines T, T2, NAME(before, after)
// and the EDGES of its format.
#pragma once

#include "device_rows.h"

struct Operands {
  unsigned short a, b, c;
  float f;
  double d;
  long long n;
};

__host__ __device__ unsigned bits(T x) { return __hisnan(x) ? 0x7fff : NAME(, _as_ushort)(x); }
__host__ __device__ unsigned bits(T2 x) { return bits(x.y) << 16 | bits(x.x); }

#define MODES(before, operand) \
  u64(bits(NAME(before, _rn)(operand))) << 48 | u64(bits(NAME(before, _rz)(operand))) << 32 | \
      bits(NAME(before, _ru)(operand)) << 16 | bits(NAME(before, _rd)(operand))
#define WHOLE(name) \
  NAME(, name##_rn)(a) + 3ull * NAME(, name##_rz)(a) + 5ull * NAME(, name##_ru)(a) + 7ull * NAME(, name##_rd)(a)
#define COMPARE(name) \
  __h##name(a, b) | __hb##name##2(p, q) << 1 | (__h##name##2_mask(p, q) & ~3u) | u64(bits(__h##name##2(p, q))) << 32

// What the host can compute too.
#define PORTABLE(X) \
  X(float(a)) X(bits(T(f))) X(bits(T(d))) X(bits(T(n))) X(bits(T(unsigned(n)))) X(bits(NAME(double2, )(d))) \
  X(MODES(float2, f)) \
  X(int(a)) X((unsigned long long)a) X((short)a) X((unsigned char)a) X((signed char)a) X(bool(a)) \
  X(bits(a + b)) X(bits(a - c)) X(bits(a * b)) X(bits(-a)) X(bits(__habs(a))) X(bits(a / T(4))) \
  X(bits(__hadd_sat(a, b))) X(bits(__hsub_sat(a, b))) X(bits(__hmul_sat(a, c))) \
  X(bits(__hmax(a, b))) X(bits(__hmin(a, b))) X(bits(__hmax_nan(a, b))) X(bits(__hmin_nan(a, b))) \
  X((a == b) | (a != b) << 1 | (a < b) << 2 | (a <= b) << 3 | (a > b) << 4 | (a >= b) << 5) X(__hisinf(a))

#define ROWS(X) \
  PORTABLE(X) \
  X(MODES(int2, int(n))) X(MODES(uint2, unsigned(n))) X(MODES(ll2, n)) X(MODES(ull2, u64(n))) \
  X(MODES(short2, short(n))) X(MODES(ushort2, (unsigned short)n)) \
  X(WHOLE(2int)) X(WHOLE(2uint)) X(WHOLE(2short)) X(WHOLE(2ushort)) X(WHOLE(2ll)) X(WHOLE(2ull)) \
  X(bits(__hfma(a, b, c))) X(bits(__hfma_sat(a, b, c))) X(bits(__hfma_relu(a, b, c))) X(bits(__hcmadd(p, q, r))) \
  X(bits(__hadd_rn(__hmul_rn(b, c), a))) X(bits(__hfma2_relu(p, q, r))) X(bits(__hmax2(p, q))) \
  X(bits(hceil(a))) X(bits(hfloor(a))) X(bits(hrint(a))) X(bits(h2trunc(p))) X(bits(hsqrt(a))) X(bits(hrcp(a))) \
  X(bits(a / b)) X(bits(__hisnan2(p))) X(bits(__lowhigh2highlow(p))) X(bits(NAME(lows2, 2)(p, q))) \
  X((p == q) | (p != q) << 1 | (p < q) << 2 | (p >= q) << 3) X(bits(++r)) X(bits(p -= q)) \
  X(COMPARE(eq)) X(COMPARE(ne)) X(COMPARE(le)) X(COMPARE(gt)) X(COMPARE(equ)) X(COMPARE(neu)) X(COMPARE(ltu)) X(COMPARE(geu)) \
  X(bits(__shfl_up_sync(-1, a, 3, 8))) X(bits(__shfl_sync(-1, q, 5))) X(bits(__ldg((const T2*)(operands + t)))) \
  OWN_ROWS(X)

#define UNPACK(in) \
  T a = NAME(ushort_as_, )(in.a), b = NAME(ushort_as_, )(in.b), c = NAME(ushort_as_, )(in.c); \
  float f = in.f; double d = in.d; long long n = in.n;

__global__ void evaluate(const Operands* operands, u64* out) {
  const int t = blockIdx.x * blockDim.x + threadIdx.x;
  UNPACK(operands[t])
  T2 p(a, c), q(b, a), r(c, b);
  out += t;
  ROWS(STORE_ROW)
}

template <class V> u64 host_pattern(V value) {
  u64 result = 0;
  memcpy(&result, &value, sizeof value);
  return value == value ? result : ~0ull;
}

int main() {
  const std::vector<unsigned short> edges = {EDGES};
  std::vector<Operands> operands(2048);
  for (size_t i = 0; i < operands.size(); i++) {
    Operands& in = operands[i];
    auto near_one = [] { return (unsigned short)((random_bits() & 0x83ff) + NAME(, _as_ushort)(T(0.5f))); };
    const bool is_edge = i < edges.size() * edges.size();
    in.a = is_edge ? edges[i % edges.size()] : i % 2 ? near_one() : random_bits();
    in.b = is_edge ? edges[i / edges.size()] : i % 2 ? near_one() : random_bits();
    in.c = i % 4 == 0 ? edges[random_bits() % edges.size()] : i % 4 == 1 ? near_one() : random_bits();
    // Halfway between two neighbours, or just off it.
    const double low = float(NAME(ushort_as_, )(in.a)), high = float(NAME(ushort_as_, )(in.a + 1));
    const double tie = high - high == 0 ? (low + high) / 2 : low * (1 + i % 7 / 1024.0);
    in.f = i % 5 ? tie * (1 + (int(i % 3) - 1) * 0x1p-22) : low * (i % 2 ? 1 : 3);
    in.d = tie * (1 + (int(i % 3) - 1) * 0x1p-45);
    in.n = (long long)(random_bits() >> 52 << 52) >> i % 64;
    in.n += int(i / 64 % 3) - 1;
  }
  print_rows(evaluate, operands, {ROWS(NAME_ROW)});

  u64 hash = 0;
  for (const Operands& in : operands) {
    // NVIDIA's host code orders two bfloat16 zeros otherwise than its documents and its GPUs do.
    if (((in.a | in.b) & 0x7fff) == 0) continue;
    UNPACK(in)
#define HASH_ROW(...) hash = (hash ^ host_pattern((__VA_ARGS__))) * 0x9e3779b97f4a7c15ull + 1, hash ^= hash >> 32;
    PORTABLE(HASH_ROW)
  }
  printf("%016llx on the host\n", hash);
}
