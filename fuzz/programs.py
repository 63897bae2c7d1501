"""The source around random kernels, and their launches."""

import math

from kernels import CELLS, INPUT_SIZE, SCRATCH_CELLS, SUMS

BLOCKS = 2
_LINES = ((128, 1, 1), (77, 1, 1), (1, 1, 1), (256, 1, 1))
_ROWS = ((64, 2, 1), (10, 7, 1), (16, 4, 3), (32, 3, 1), (96, 1, 1))

_PROLOGUE = """#include <cassert>
#ifdef __ANYWARP__
#define ALL (~cudaLaneMask_t(0))
// A lane that is absent or unnamed gives zero here. On a GPU what it gives is undefined.
#define named(mask, shuffle, value, lane, width) shuffle(mask, value, lane, width)
using Vector = unsigned __attribute__((vector_size(16)));
#define sync_tile() __anywarp_barrier(__ANYWARP_TILE_BARRIER, 64, 0, 1)
#else
#define ALL (~0u)
#define sync_tile() __syncthreads()
struct Vector {
  unsigned part[4];
  __device__ unsigned operator[](int n) const { return part[n]; }
  __device__ Vector operator*(Vector v) const {
    return {part[0] * v[0], part[1] * v[1], part[2] * v[2], part[3] * v[3]};
  }
};
#define named(mask, shuffle, value, lane, width) [&] { \\
  unsigned present = __ballot_sync(mask, 1), self = t % 32; \\
  unsigned got = shuffle(mask, value, lane, width), from = shuffle(mask, self, lane, width); \\
  return present >> source_of_##shuffle(self, lane, width) & 1 ? got : 0u; }()
__device__ unsigned source_of___shfl_sync(unsigned s, unsigned l, unsigned w) {
  return s / w * w + l;
}
__device__ unsigned source_of___shfl_up_sync(unsigned s, unsigned l, unsigned w) {
  return s % w >= l ? s - l : s;
}
__device__ unsigned source_of___shfl_down_sync(unsigned s, unsigned l, unsigned w) {
  return s % w + l < w ? s + l : s;
}
__device__ unsigned source_of___shfl_xor_sync(unsigned s, unsigned l, unsigned) { return s ^ l; }
#endif
#define FINISH \\
  do { out[g] = a; out[total + g] = b + s; out[2 * total + g] = c; return; } while (0)

__device__ unsigned fold(unsigned long long mask) { return mask ^ (mask >> 32) * 3; }
template <class T> __device__ unsigned fold4(T v) { return v.x + v.y * 3 + v.z * 5 + v.w * 7; }
__device__ unsigned recurse(unsigned n, unsigned v) {
  return n ? recurse(n - 1, v * 3) ^ recurse(n / 2, v + threadIdx.x) : v;
}

__device__ __noinline__ unsigned twice(unsigned v) { return v * 2 + threadIdx.x; }
__device__ __noinline__ unsigned thrice(unsigned v) { return v * 3; }
// The same pointer, by a way that no analysis can follow.
__device__ unsigned* hidden(unsigned* words, unsigned odd) {
  return (unsigned*)((size_t)words ^ (odd % 2 - 1));
}
__device__ unsigned half_fma(unsigned short x, unsigned short y) {
  asm("fma.rn.f16 %0, %0, %1, %1;" : "+h"(x) : "h"(y));
  return x;
}
// A GPU defines it only for a whole warp. Here a lane that is absent gives zeros.
__device__ unsigned matrix_product(unsigned x, unsigned y) {
#if __SCALE_WARP_SIZE__ == 32 && !defined(COMPARED_WITH_A_GPU)
  asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32 {%0, %1}, {%0}, {%1}, {%0, %1};"
               : "+r"(x), "+r"(y));
#endif
  return x ^ y;
}
__device__ void named_sync(unsigned id, unsigned count) {
  asm volatile("barrier.sync %0, %1;" ::"r"(id), "r"(count) : "memory");
}
__device__ void named_arrive(unsigned id, unsigned count) {
  asm volatile("barrier.arrive %0, %1;" ::"r"(id), "r"(count) : "memory");
}
__device__ unsigned named_count(unsigned id, unsigned count, unsigned vote) {
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; barrier.red.popc.u32 %0, %1, %2, p; }"
               : "+r"(vote) : "r"(id), "r"(count) : "memory");
  return vote;
}
struct Record { unsigned part[5]; };
__constant__ unsigned table[8] = {3, 1, 4, 1, 5, 9, 2, 6};
"""

_KERNEL = """
extern "C" __global__ void {name}(
    unsigned* sums, const unsigned* in, unsigned* scratch, unsigned n, unsigned u) {{
  __shared__ unsigned tile[256];
  const unsigned threads = blockDim.x * blockDim.y * blockDim.z, total = gridDim.x * threads;
  const unsigned t = {thread}, g = blockIdx.x * threads + t;
  const unsigned *middle = in + 2048, *p = in + g;
  unsigned *out = sums + {sums}, a = in[g], b = n, c = 0, s = t, local[6] = {{1, 2, 3}};
  {setup}
{body}
  FINISH;
}}
"""

_HOST = f"""
#include <cstdio>
using Kernel = void (*)(unsigned*, const unsigned*, unsigned*, unsigned, unsigned);
void run(const char* name, Kernel kernel, dim3 block, unsigned cells, unsigned n, unsigned u) {{
  unsigned *in, *out, hash = 2166136261u;
  cudaMallocManaged(&in, {INPUT_SIZE} * 4);
  cudaMallocManaged(&out, (cells + {SCRATCH_CELLS}) * 4);
  for (unsigned i = 0; i < {INPUT_SIZE}; i++) in[i] = (i * 2654435761u) >> (i % 7 * 4);
  cudaMemset(out, 0, (cells + {SCRATCH_CELLS}) * 4);
  kernel<<<{BLOCKS}, block>>>(out, in, out + cells, n, u);
  const char* status = cudaGetErrorName(cudaDeviceSynchronize());
  for (unsigned i = 0; i < cells; i++) hash = (hash ^ out[i]) * 16777619u;
  printf("%s %ux%ux%u %08x %s\\n", name, block.x, block.y, block.z, hash, status);
  cudaFree(in);
  cudaFree(out);
}}
"""

_LINEAR = "(threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x"


def launches(has_rows):
    """The block, and the parameters `n`, which is odd, and `u`."""
    return [(block, 103 + 46 * i, 7 * i) for i, block in enumerate(_ROWS if has_rows else _LINES)]


def output_cells(block):
    return SUMS + (CELLS + 6) * BLOCKS * math.prod(block) + 32


def device_code(kernels):
    """`kernels` maps each name to its writer and its statements."""
    declarations = dict.fromkeys(writer.declarations for writer, _ in kernels.values())
    return "".join([_PROLOGUE, *declarations]) + "".join(
        _KERNEL.format(
            name=name,
            thread=_LINEAR if writer.rows else "threadIdx.x",
            sums=SUMS,
            setup="tile[t] = t; __syncthreads();" if writer.exchanges else "",
            body="\n".join("  " + line for s in statements for line in s.lines()),
        )
        for name, (writer, statements) in kernels.items()
    )


def program(kernels):
    """A whole program, which prints one line for each launch."""
    calls = (
        f'  run("{name}", {name}, dim3{block}, {output_cells(block)}, {n}, {u});\n'
        for name, (writer, _) in kernels.items()
        for block, n, u in launches(writer.rows)
    )
    return f"{device_code(kernels)}{_HOST}\nint main() {{\n{''.join(calls)}}}\n"
