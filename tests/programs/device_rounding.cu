// Arithmetic and conversions in every rounding mode, bit for bit.
#include "device_reals.h"

#define MODES(X, name, ...)                           \
  X(name##_rn(__VA_ARGS__)) X(name##_rz(__VA_ARGS__)) \
  X(name##_ru(__VA_ARGS__)) X(name##_rd(__VA_ARGS__))
#define ROWS(X)                                                                        \
  MODES(X, __fadd, f.a, f.b) MODES(X, __fsub, f.a, f.b) MODES(X, __fmul, f.a, f.b)     \
  MODES(X, __fdiv, f.a, f.b) MODES(X, __frcp, f.a) MODES(X, __fsqrt, f.a)              \
  MODES(X, __fmaf, f.a, f.b, f.c) X(__fmaf_ieee_rd(f.a, f.b, f.c)) X(__frsqrt_rn(f.a)) \
  MODES(X, __dadd, d.a, d.b) MODES(X, __dsub, d.a, d.b) MODES(X, __dmul, d.a, d.b)     \
  MODES(X, __ddiv, d.a, d.b) MODES(X, __drcp, d.a) MODES(X, __dsqrt, d.a)              \
  MODES(X, __fma, d.a, d.b, d.c) MODES(X, __double2float, d.a)                         \
  MODES(X, __float2int, f.a) MODES(X, __float2uint, f.a) MODES(X, __float2ll, f.a)     \
  MODES(X, __float2ull, f.a) MODES(X, __double2int, d.a) MODES(X, __double2uint, d.a)  \
  MODES(X, __double2ll, d.a) MODES(X, __double2ull, d.a)                               \
  MODES(X, __int2float, n) MODES(X, __uint2float, n) MODES(X, __ll2float, n)           \
  MODES(X, __ull2float, n) MODES(X, __ll2double, n) MODES(X, __ull2double, n)          \
  X(__int2double_rn(n)) X(__uint2double_rn(n))                                         \
  X(__fadd_rn(__fmul_rn(f.a, f.b), f.c)) X(__dmul_rn(d.a, d.b) + d.c) X(__fadd_rn(f.a * f.b, f.c))

__global__ void evaluate(const Reals* in, u64* out) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  const auto [f, d, n] = in[thread];
  out += thread;
  ROWS(STORE_ROW)
}

int main() { print_rows(evaluate, hard_reals(), {ROWS(NAME_ROW)}); }
