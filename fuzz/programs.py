"""Whole programs around random kernels. Each prints one line for each launch."""

from kernels import CELLS, INPUT_SIZE

_PROLOGUE = f"""#include <unistd.h>

#include <cstdio>
#ifdef __ANYWARP__
#define ALL (~cudaLaneMask_t(0))
// A lane that is absent or unnamed gives zero here. On a GPU what it gives is undefined.
#define named(mask, shuffle, value, lane, width) shuffle(mask, value, lane, width)
#else
#define ALL (~0u)
#define named(mask, shuffle, value, lane, width) [&] {{ \\
  unsigned present = __ballot_sync(mask, 1), self = t % 32; \\
  unsigned got = shuffle(mask, value, lane, width), from = shuffle(mask, self, lane, width); \\
  return present >> source_of_##shuffle(self, lane, width) & 1 ? got : 0u; }}()
__device__ unsigned source_of___shfl_sync(unsigned s, unsigned l, unsigned w) {{
  return s / w * w + l;
}}
__device__ unsigned source_of___shfl_up_sync(unsigned s, unsigned l, unsigned w) {{
  return s % w >= l ? s - l : s;
}}
__device__ unsigned source_of___shfl_down_sync(unsigned s, unsigned l, unsigned w) {{
  return s % w + l < w ? s + l : s;
}}
__device__ unsigned source_of___shfl_xor_sync(unsigned s, unsigned l, unsigned) {{ return s ^ l; }}
#endif
#define FINISH \\
  do {{ out[g] = a; out[total + g] = b + s; out[2 * total + g] = c; return; }} while (0)

__device__ unsigned fold(unsigned long long mask) {{ return mask ^ (mask >> 32) * 3; }}
template <class T> __device__ unsigned fold4(T v) {{ return v.x + v.y * 3 + v.z * 5 + v.w * 7; }}
__device__ unsigned recurse(unsigned n, unsigned v) {{
  return n ? recurse(n - 1, v * 3) ^ recurse(n / 2, v + threadIdx.x) : v;
}}

using Kernel = void (*)(unsigned*, const unsigned*, unsigned*, unsigned, unsigned);
void run(const char* name, Kernel kernel, dim3 block, unsigned n, unsigned u) {{
  const unsigned cells = ({CELLS} + 4) * 2 * block.x * block.y * block.z + 48;
  unsigned *in, *out, hash = 2166136261u;
  cudaMallocManaged(&in, {INPUT_SIZE} * 4);
  cudaMallocManaged(&out, cells * 4);
  for (unsigned i = 0; i < {INPUT_SIZE}; i++) in[i] = (i * 2654435761u) >> (i % 7 * 4);
  cudaMemset(out, 0, cells * 4);
  alarm(20);  // a miscompiled kernel may never end
  kernel<<<2, block>>>(out + 48, in, out, n, u);
  const char* status = cudaGetErrorName(cudaDeviceSynchronize());
  for (unsigned i = 0; i < cells; i++) hash = (hash ^ out[i]) * 16777619u;
  printf("%s %ux%ux%u %08x %s\\n", name, block.x, block.y, block.z, hash, status);
  cudaFree(in);
  cudaFree(out);
}}

struct Test {{ const char* name; Kernel kernel; bool has_rows; }};
void run(const Test& test) {{
  const dim3 lines[] = {{128, 77, 1, 256}};
  const dim3 grids[] = {{{{64, 2}}, {{10, 7}}, {{16, 4, 3}}, {{32, 3}}, 96}};
  for (unsigned i = 0; i < 4 + test.has_rows; i++)
    run(test.name, test.kernel, test.has_rows ? grids[i] : lines[i], 103 + 46 * i, 7 * i);
}}
"""

_KERNEL = """
__global__ void {name}(unsigned* out, const unsigned* in, unsigned* sums, unsigned n, unsigned u) {{
  __shared__ unsigned tile[256];
  const unsigned threads = blockDim.x * blockDim.y * blockDim.z, total = gridDim.x * threads;
  const unsigned t = {thread}, g = blockIdx.x * threads + t;
  const unsigned *middle = in + 2048, *p = in + g;
  unsigned a = in[g], b = n, c = 0, s = t, local[6] = {{1, 2, 3}};
  {setup}
{body}
  FINISH;
}}
"""

_LINEAR = "(threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x"


def program(kernels):
    """`kernels` maps each name to its writer and its statements."""
    definitions, tests = [], []
    for name, (writer, statements) in kernels.items():
        definitions.append(
            _KERNEL.format(
                name=name,
                thread=_LINEAR if writer.rows else "threadIdx.x",
                setup="tile[t] = t; __syncthreads();" if writer.exchanges else "",
                body="\n".join("  " + line for s in statements for line in s.lines()),
            )
        )
        tests.append(f'  {{"{name}", {name}, {int(writer.rows)}}},\n')
    table = f"\nconst Test tests[] = {{\n{''.join(tests)}}};\n"
    main = "int main() { for (const Test& test : tests) run(test); }\n"
    return _PROLOGUE + "".join(definitions) + table + main
