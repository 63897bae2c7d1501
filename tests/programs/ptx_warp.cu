// Inline PTX: votes, matches and reductions, and state that passes between asm statements.
#include "ptx_rows.h"

// %1 is a small number, %2 any number, and %3 names this half of the warp.
#define WARP(text)                                                                   \
  {                                                                                  \
    u32 d;                                                                           \
    asm volatile("{ .reg .pred p, q; .reg .b64 l; setp.ne.u32 q, %1, 0; " text "; }" \
                 : "=r"(d) : "r"(small), "r"(mix(t)), "r"(0xffffu << (t & 16)));     \
    out.put(d);                                                                      \
  }
#define P "; selp.u32 %0, 1, 0, p"

__global__ void collectives(Rows* rows) {
  Writer out{rows};
  const u32 t = threadIdx.x, small = t < 48 ? mix(t) % 3 : t / 16 % 2;
  WARP("vote.sync.ballot.b32 %0, q, %3") WARP("vote.ballot.sync.b32 %0, !q, 0xffffffff")
  WARP("vote.sync.all.pred p, q, %3" P) WARP("vote.sync.any.pred p, !q, %3" P)
  WARP("vote.sync.uni.pred p, q, %3" P) WARP("match.any.sync.b32 %0, %1, -1")
  WARP("mov.b64 l, {%3, %1}; match.any.sync.b64 %0, l, -1")
  WARP("match.all.sync.b32 %0|p, %1, %3; @!p mov.u32 %0, 7")
  WARP("redux.sync.add.s32 %0, %2, %3") WARP("redux.sync.min.s32 %0, %2, -1")
  WARP("redux.sync.max.u32 %0, %2, %3") WARP("redux.sync.xor.b32 %0, %2, -1")
  WARP("redux.sync.or.b32 %0, %1, %3") WARP("elect.sync %0|p, -1; @p add.u32 %0, %0, 64")
  WARP("bar.warp.sync -1; activemask.b32 %0")
  WARP("shfl.sync.bfly.b32 %0, %2, 5, ((WARP_SZ - 8) << 8) | 31, -1")
}

__device__ __forceinline__ u32 add_cc(u32 a, u32 b) {
  asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
  return a;
}
__device__ __forceinline__ u32 addc(u32 a, u32 b) {
  asm volatile("addc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
  return a;
}

__global__ void statements(Rows* rows) {
  Writer out{rows};
  u32 t = threadIdx.x, d;
  const u32 low = add_cc(mix(t), mix(~t));
  out.put(u64(addc(t, 1)) << 32 | low);

  asm volatile("{ .reg .u32 kept; .reg .pred odd;");
  asm volatile("mov.u32 kept, %0; setp.ne.u32 odd, %1, 0;" :: "r"(mix(t)), "r"(t & 1));
  for (u32 i = 0; i < t % 5; i++) asm volatile("@odd add.u32 kept, kept, %0;" :: "r"(i));
  asm volatile("mov.u32 %0, kept; }" : "=r"(d));
  out.put(d);

  // nvcc lets a register's name have a single percent sign.
  asm("mov.u32 %0, %laneid;" : "=r"(d));
  out.put(d);
  asm("{ .reg .pred %p; .reg .u32 %temp<2>;"
      "  mov.u32 %temp1, %tid.x; setp.gt.u32 %p, %temp1, %1; selp.u32 %0, %temp1, %2, %p; }"
      : "=r"(d) : "n"(40), "n"(-3));
  out.put(d);
  asm("add.u32 %0, %1, %2 * 4 + 1;" : "=r"(d) : "r"(t), "n"(6));
  out.put(d);
  asm volatile("" : "+r"(d));
  out.put(d);
}

int main() {
  run("collectives", collectives);
  run("statements", statements);
}
