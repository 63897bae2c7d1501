// Inline PTX: ldmatrix, stmatrix, movmatrix and mma. The floats are small, so every sum is exact.
#include "ptx_rows.h"

enum Kind { bits, large, f16, bf16, f32, tf32, e4m3, e5m2 };

// A word of elements between -4 and 4, in halves.
template <Kind kind> __device__ u32 word(u32 seed) {
  const float x = int(mix(seed) % 16) * 0.5f - 4, y = int(mix(~seed) % 16) * 0.5f - 4;
  u32 result = kind == f32 ? __float_as_uint(x) : mix(seed);
  u16 pair = 0;
  if (kind == large) result = 0x7fffc000 + result % 0x8000;  // so that sums overflow either way
  if (kind == tf32) result = __float_as_uint(x) | (x ? result & 0x1fff : 0);  // bits that are ignored
  if (kind == f16) asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(result) : "f"(x), "f"(y));
  if (kind == bf16) asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(result) : "f"(x), "f"(y));
  if (kind == e4m3) asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(x), "f"(y));
  if (kind == e5m2) asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(x), "f"(y));
  return kind >= e4m3 ? pair * 0x10001u ^ (seed & 0x80) : result;
}

#define D2 " {%0, %1}, "
#define D4 " {%0, %1, %2, %3}, "
#define A1 "{%4}, "
#define A2 "{%4, %5}, "
#define A4 "{%4, %5, %6, %7}, "
#define B1 "{%8}, "
#define B2 "{%8, %9}, "
#define C2 "{%0, %1};"
#define C4 "{%0, %1, %2, %3};"
#define MMA(a, b, c, text)                                                                  \
  {                                                                                         \
    u32 d[4] = {word<c>(s), word<c>(s + 1), word<c>(s + 2), word<c>(s + 3)};                \
    asm volatile("mma.sync.aligned." text : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])  \
                 : "r"(word<a>(s + 4)), "r"(word<a>(s + 5)), "r"(word<a>(s + 6)),           \
                   "r"(word<a>(s + 7)), "r"(word<b>(s + 8)), "r"(word<b>(s + 9)));          \
    out.put((u64(d[0]) << 32 | d[1]) * 3 + (u64(d[2]) << 32 | d[3]));                       \
  }

__global__ void products(Rows* rows) {
  Writer out{rows};
  const u32 s = threadIdx.x * 16;
  MMA(f16, f16, f32, "m16n8k16.row.col.f32.f16.f16.f32" D4 A4 B2 C4)
  MMA(f16, f16, f16, "m16n8k16.row.col.f16.f16.f16.f16" D2 A4 B2 C2)
  MMA(f16, f16, f32, "m16n8k8.row.col.f32.f16.f16.f32" D4 A2 B1 C4)
  MMA(bf16, bf16, f32, "m16n8k16.row.col.f32.bf16.bf16.f32" D4 A4 B2 C4)
  MMA(f32, f32, f32, "m16n8k8.row.col.f32.tf32.tf32.f32" D4 A4 B2 C4)
  MMA(f32, f32, f32, "m16n8k4.row.col.f32.tf32.tf32.f32" D4 A2 B1 C4)
  MMA(e4m3, e5m2, f32, "m16n8k32.row.col.f32.e4m3.e5m2.f32" D4 A4 B2 C4)
  MMA(bits, bits, bits, "m16n8k32.row.col.s32.s8.u8.s32" D4 A4 B2 C4)
  MMA(bits, bits, bits, "m16n8k32.row.col.s32.s8.s8.s32" D4 A4 B2 C4)
  MMA(bits, bits, bits, "m16n8k16.row.col.s32.s8.s8.s32" D4 A2 B1 C4)
  MMA(bits, bits, large, "m16n8k16.row.col.satfinite.s32.s8.s8.s32" D4 A2 B1 C4)
  MMA(bits, bits, large, "m8n8k16.row.col.s32.s8.s8.s32" D2 A1 B1 C2)
  MMA(tf32, tf32, f32, "m16n8k8.row.col.f32.tf32.tf32.f32" D4 A4 B2 C4)
  MMA(bits, bits, bits, "m8n8k16.row.col.satfinite.s32.u8.s8.s32" D2 A1 B1 C2)
  MMA(bits, bits, bits, "m16n8k32.row.col.s32.s4.u4.s32" D4 A2 B1 C4)
  MMA(bits, bits, bits, "m16n8k256.row.col.s32.b1.b1.s32.and.popc" D4 A4 B2 C4)
  double d0 = mix(s) % 9, d1 = 0.25;
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
               : "+d"(d0), "+d"(d1) : "d"(double(mix(s) % 999)), "d"(double(mix(~s) % 999)));
  out.put(__double_as_longlong(d0 * 4096 + d1));
}

#define LOAD(text)                                                                   \
  {                                                                                  \
    u32 d[4] = {};                                                                   \
    asm volatile("ldmatrix.sync.aligned.m8n8." text "[%4];"                          \
                 : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3]) : "r"(row) : "memory"); \
    out.put((u64(d[0]) << 32 | d[1]) * 3 + (u64(d[2]) << 32 | d[3]));                \
  }

__global__ void transfers(Rows* rows) {
  __shared__ uint4 tile[N];
  Writer out{rows};
  const u32 t = threadIdx.x, row = __cvta_generic_to_shared(tile + t * 37 % N);
  tile[t] = {mix(t), mix(t + N), mix(~t), mix(t * 77)};
  __syncthreads();
  LOAD("x1.shared.b16 {%0}, ") LOAD("x2.trans.shared.b16" D2)
  LOAD("x4.shared.b16" D4) LOAD("x4.trans.shared::cta.b16" D4)
  u32 d;
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.b16 {%0}, [%1];" : "=r"(d) : "l"(tile + t) : "memory");
  out.put(d);
  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(d) : "r"(mix(t)));
  out.put(d);
  __syncthreads();
  asm volatile("stmatrix.sync.aligned.m8n8.x2.trans.shared.b16 [%0], {%1, %2};" :: "r"(row), "r"(d), "r"(t) : "memory");
  __syncthreads();
  out.put((u64(tile[t].x) << 32 | tile[t].y) * 3 + (u64(tile[t].z) << 32 | tile[t].w));
}

int main() {
  run("products", products);
  run("transfers", transfers);
}
