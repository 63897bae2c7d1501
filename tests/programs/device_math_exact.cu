// The math functions whose results are exact, bit for bit.
#include "device_reals.h"

#define OF(X, v, s)                                                                            \
  X(floor##s(v.a)) X(ceil##s(v.a)) X(trunc##s(v.a)) X(round##s(v.a)) X(rint##s(v.a))           \
  X(nearbyint##s(v.a)) X(lrint##s(v.a)) X(llrint##s(v.a)) X(lround##s(v.a)) X(llround##s(v.a)) \
  X(fabs##s(v.a)) X(sqrt##s(v.a)) X(fma##s(v.a, v.b, v.c)) X(fdim##s(v.a, v.b))                \
  X(fmin##s(v.a, v.b) + 0) X(fmax##s(v.a, v.b) + 0) X(min(v.a, v.b) + 0) X(max(v.a, v.b) + 0)  \
  X(copysign##s(v.a, v.b == v.b ? v.b : 1)) X(nextafter##s(v.a, v.b))                          \
  X(fmod##s(v.a, v.b)) X(remainder##s(v.a, v.b)) X(remquo##s(v.a, v.b, &whole))                \
  X(isnan(remquo##s(v.a, v.b, &whole)) ? 0 : whole % 8)                                        \
  X(ldexp##s(v.a, int(n % 4400) - 2200)) X(scalbn##s(v.a, int(n))) X(scalbln##s(v.a, n))       \
  X(frexp##s(v.a, &whole)) X(frexp##s(v.a, &whole), isfinite(v.a) ? whole : 0)                 \
  X(modf##s(v.a, &v##_part)) X(+v##_part) X(logb##s(v.a)) X(ilogb##s(v.a))                     \
  X(bool(isnan(v.a))) X(bool(isinf(v.a))) X(bool(isfinite(v.a))) X(v.a == v.a && signbit(v.a))
#define ROWS(X) OF(X, f, f) OF(X, d, ) X(__saturatef(f.a))

__global__ void evaluate(const Reals* in, u64* out) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  const auto [f, d, n] = in[thread];
  int whole;
  float f_part;
  double d_part;
  out += thread;
  ROWS(STORE_ROW)
}

int main() { print_rows(evaluate, hard_reals(), {ROWS(NAME_ROW)}); }
