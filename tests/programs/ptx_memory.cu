// Inline PTX: loads, stores, address spaces, atomics, asynchronous copies and mbarriers.
#include "ptx_rows.h"

__device__ uint4 cells[N];
__constant__ u32 table[4] = {11, 22, 33, 44};

__device__ uint4 pattern(u32 t) { return {mix(t), mix(t + N), mix(~t), mix(t * 77)}; }
__device__ u64 digest(uint4 v) { return (u64(v.x) << 32 | v.y) * 3 + (u64(v.z) << 32 | v.w); }
__device__ u32 in_shared(const void* pointer) { return __cvta_generic_to_shared(pointer); }

// %1 is the address of the thread's cell in global memory, and %2 that of one in shared memory.
#define ACCESS(text)                                                                    \
  {                                                                                     \
    u64 d = 0;                                                                          \
    cells[t] = near[t] = pattern(t);                                                    \
    asm volatile("{ .reg .b32 x, y, z, w; .reg .b16 g, h; .reg .b64 l; .reg .b128 q;"   \
                 "  mov.b64 {x, y}, %3; mov.b32 {g, h}, y; " text "; }"                 \
                 : "+l"(d) : "l"(cells + t), "r"(in_shared(near + t)), "l"(operand) : "memory"); \
    out.put(d + 5 * digest(cells[t]) + 7 * digest(near[t]));                            \
  }
#define XY "; mov.b64 %0, {x, y}"

__global__ void accesses(Rows* rows) {
  __shared__ uint4 near[N];
  Writer out{rows};
  const u32 t = threadIdx.x;
  const u64 operand = digest(pattern(t % 2 ? t : t + 999)) >> t % 3 * 20;
  ACCESS("ld.global.s8 %0, [%1+3]") ACCESS("ld.u16 %0, [%1+6]") ACCESS("ld.shared.s32 %0, [%2+4]")
  ACCESS("ld.global.cs.L2::128B.v2.u32 {y, x}, [%1+8]" XY)
  ACCESS("ld.volatile.shared::cta.v4.b32 {x, _, _, y}, [%2]" XY)
  ACCESS("ld.relaxed.gpu.v4.s16 {x, z, w, y}, [%1]" XY)
  ACCESS("ld.acquire.sys.global.v2.u64 {l, %0}, [%1]") ACCESS("ld.cg.v4.u8 {z, x, w, y}, [%1]" XY)
  ACCESS("ld.relaxed.cta.b128 q, [%1]; mov.b128 {_, %0}, q")
  ACCESS("add.u32 z, %2, 16; ld.shared.u64 %0, [z+-8]")
  ACCESS("createpolicy.fractional.L2::evict_last.b64 l, 1.0; prefetch.global.L2 [%1];"
         "ld.global.L1::no_allocate.L2::cache_hint.u64 %0, [%1], l")
  ACCESS("st.global.wt.u8 [%1+1], x") ACCESS("st.shared.v2.u16 [%2+4], {h, g}")
  ACCESS("st.release.gpu.v4.u32 [%1], {x, 7, y, x}") ACCESS("st.volatile.v2.f32 [%1], {x, 1.5}")
  ACCESS("cvt.u64.u32 l, %2; cvta.shared.u64 l, l; st.u64 [l+8], %3")
  ACCESS("cvta.to.global.u64 l, %1; fence.acq_rel.gpu; st.global.u64 [l], %3; membar.cta")
  ACCESS(".local .align 8 .b8 spill[16]; st.local.u64 [spill+8], %3; ld.local.u32 %0, [spill+12]")
  ACCESS("atom.add.u64 %0, [%1], %3") ACCESS("atom.shared.min.s32 x, [%2], x" XY)
  ACCESS("atom.global.acq_rel.gpu.max.u64 %0, [%1+8], %3") ACCESS("red.max.s64 [%1], %3")
  ACCESS("atom.inc.u32 x, [%1], x; atom.shared.dec.u32 y, [%2], y" XY)
  ACCESS("atom.and.b32 x, [%1], x; red.shared.or.b32 [%2], y; red.xor.b64 [%1+8], %3" XY)
  ACCESS("atom.exch.relaxed.cta.b64 %0, [%1], %3")
  ACCESS("ld.u32 z, [%1]; and.b32 w, x, 1; add.u32 z, z, w; atom.cas.b32 x, [%1], z, y" XY)
  ACCESS("ld.u16 g, [%1+2]; atom.cas.b16 g, [%1+2], g, h; cvt.u64.u16 %0, g")
  ACCESS("mov.b128 q, {%3, %3}; atom.exch.b128 q, [%1], q; mov.b128 {%0, _}, q")
  ACCESS(".reg .b128 r; ld.b128 r, [%1]; mov.b128 q, {%3, %3}; atom.cas.b128 q, [%1], r, q")
  ACCESS("cvt.rn.f32.s32 x, x; st.f32 [%1], 1e9; atom.add.f32 x, [%1], x" XY)
  ACCESS("cvt.rn.f64.s32 l, x; st.shared.f64 [%2], 0.1; red.shared.add.f64 [%2], l")
  ACCESS("atom.add.noftz.f16 g, [%1+2], g; cvt.u64.u16 %0, g")
  ACCESS("red.add.noftz.f16x2 [%1], x; red.global.add.noftz.bf16x2 [%1+4], y")
  ACCESS("red.global.max.noftz.v2.f16 [%1], {g, h}")
  ACCESS("st.shared.u32 [%2+4], 0; cp.async.cg.shared.global [%2], [%1], 16; cp.async.wait_all")
  ACCESS("and.b32 x, x, 15; cp.async.ca.shared.global [%2], [%1], 16, x;"
         "cp.async.commit_group; cp.async.wait_group 0")
  ACCESS(".reg .pred p; setp.lt.s32 p, x, 0; cp.async.ca.shared.global [%2], [%1+8], 8, p;"
         "cp.async.wait_all")
}

__device__ __noinline__ u32 spaces_of(const void* p) {
  return __isGlobal(p) | __isShared(p) << 4 | __isConstant(p) << 8 | __isLocal(p) << 12;
}
__device__ u32 spaces_from_depth(const void* p, int depth) {
  const u32 own = depth;
  return depth ? spaces_from_depth(depth == 2 ? &own : p, depth - 1) * 3 + depth : spaces_of(p);
}

__global__ void spaces(Rows* rows) {
  __shared__ u32 fixed[N];
  extern __shared__ u32 dynamic[];
  Writer out{rows};
  const u32 t = threadIdx.x;
  u32 mine[4] = {t, t + 1, t + 2, t + 3}, value;
  fixed[t] = mix(t), dynamic[t % 64] = t % 64;
  __syncthreads();
  const u32* places[] = {&cells[t].x, fixed + t, dynamic + 63, table + t % 4, mine + t % 4};
  for (int i = 0; i < 5; i++) out.put(spaces_of(places[(t + i) % 5]));
  out.put(spaces_of(table));
  out.put(spaces_from_depth(mine, t % 4));
  out.put(in_shared(fixed + t) - in_shared(fixed));
  out.put(*(u32*)__cvta_shared_to_generic(in_shared(fixed) + 4 * (N - 1 - t)));
  asm("ld.const.u32 %0, [%1];" : "=r"(value) : "l"(__cvta_generic_to_constant(table + t % 4)));
  out.put(value);
  asm volatile("ld.local.u32 %0, [%1];" : "=r"(value) : "l"(__cvta_generic_to_local(mine + t % 3)) : "memory");
  out.put(value);
  asm volatile("{ .shared .align 4 .u32 ring[128]; .reg .u32 a, b; mov.u32 a, ring;"
               "  mad.lo.u32 b, %1, 4, a; st.shared.u32 [b], %1; bar.sync 0; xor.b32 b, %1, 127;"
               "  mad.lo.u32 b, b, 4, a; ld.shared.u32 %0, [b]; }" : "=r"(value) : "r"(t) : "memory");
  out.put(value);
  u32 processor, processors;
  asm volatile("mov.u32 %0, %%smid; mov.u32 %1, %%nsmid;" : "=r"(processor), "=r"(processors));
  out.put(processor < processors);
  u64 before, after;
  asm volatile("mov.u64 %0, %%globaltimer; nanosleep.u32 9; mov.u64 %1, %%globaltimer;" : "=l"(before), "=l"(after));
  out.put(before <= after);
  if (t % 2) asm volatile("exit;");
  out.put(1);
}

// Each thread waits for the one above it, which in lockstep would never get its turn.
__global__ void relay(Rows* rows) {
  Writer out{rows};
  u32 t = threadIdx.x, seen = 1, unused;
  cells[t] = {};
  __syncthreads();
  if (t < N - 1) {
    do asm volatile("ld.acquire.gpu.v2.u32 {%0, %1}, [%2];" : "=r"(seen), "=r"(unused) : "l"(cells + t + 1) : "memory");
    while (!seen);
  }
  asm volatile("st.release.gpu.u32 [%0], %1;" :: "l"(cells + t), "r"(seen + 1) : "memory");
  out.put(seen);
}

__global__ void phases(Rows* rows) {
  __shared__ u64 barrier;
  __shared__ u32 slots[2][N];
  Writer out{rows};
  const u32 t = threadIdx.x, at = in_shared(&barrier);
  if (t == 0) asm volatile("mbarrier.init.shared.b64 [%0], %1;" :: "r"(at), "r"(N + 1) : "memory");
  __syncthreads();
  for (u32 round = 0; round < 4; round++) {
    u64 token;
    slots[round % 2][t] = mix(t + round);
    if (t == 5 && round == 0) asm volatile("mbarrier.arrive_drop.shared.b64 _, [%0];" :: "r"(at) : "memory");
    asm volatile("mbarrier.arrive.shared.b64 %0, [%1];" : "=l"(token) : "r"(at) : "memory");
    if (round % 2) {
      asm volatile("{ .reg .pred p; AGAIN: mbarrier.test_wait.shared.b64 p, [%0], %1; @!p bra AGAIN; }"
                   :: "r"(at), "l"(token) : "memory");
    } else {
      asm volatile("{ .reg .pred p; AGAIN: mbarrier.try_wait.parity.shared.b64 p, [%0], 0; @!p bra AGAIN; }"
                   :: "r"(at) : "memory");
    }
    out.put(slots[round % 2][N - 1 - t]);
  }
}

int main() {
  run("accesses", accesses);
  run("spaces", spaces);
  run("relay", relay);
  run("phases", phases);
}
