// Counts the sums of wmma and of PTX's mma that differ from a chain of fused multiply-adds.
#include <mma.h>

#include <cmath>
#include <cstdio>

using namespace nvcuda::wmma;

// B is given by columns. The second warp does the left half again, in PTX.
__global__ void multiply(const half* a, const half* b, const float* c, float* d) {
  if (threadIdx.x < 32) {
    fragment<matrix_a, 16, 16, 16, half, row_major> left;
    fragment<matrix_b, 16, 16, 16, half, col_major> right;
    fragment<accumulator, 16, 16, 16, float> sums;
    load_matrix_sync(left, a, 16);
    load_matrix_sync(right, b, 16);
    load_matrix_sync(sums, c, 16, mem_row_major);
    mma_sync(sums, left, right, sums);
    store_matrix_sync(d, sums, 16, mem_row_major);
    return;
  }
  const int at = threadIdx.x % 32 / 4 * 16 + threadIdx.x % 4 * 2;
  const auto word = [=](const half* from, int further) { return *(unsigned*)&from[at + further]; };
  float* to = d + 256 + at;
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%10, %11, %12, %13};"
      : "=f"(to[0]), "=f"(to[1]), "=f"(to[128]), "=f"(to[129])
      : "r"(word(a, 0)), "r"(word(a, 128)), "r"(word(a, 8)), "r"(word(a, 136)), "r"(word(b, 0)),
        "r"(word(b, 8)), "f"(c[at]), "f"(c[at + 1]), "f"(c[at + 128]), "f"(c[at + 129]));
}

void compare(const char* name, float (*factor)(int), float (*addend)(int)) {
  half* a;
  float* c;
  cudaMallocManaged(&a, 512 * sizeof *a);
  cudaMallocManaged(&c, 768 * sizeof *c);
  const half* b = a + 256;
  float* d = c + 256;
  for (int i = 0; i < 512; i++) a[i] = factor(i * i % 1009), c[i / 2] = addend(i);
  multiply<<<1, 64>>>(a, b, c, d);
  cudaDeviceSynchronize();
  int of_wmma = 0, of_ptx = 0;
  for (int i = 0; i < 256; i++) {
    float sum = c[i];
    for (int k = 0; k < 16; k++) sum = fmaf(a[i / 16 * 16 + k], b[i % 16 * 16 + k], sum);
    of_wmma += d[i] != sum;
    of_ptx += i % 16 < 8 && d[256 + i] != sum;
  }
  printf("%s: %s %s\n", name, of_wmma ? "differs" : "same", of_ptx ? "differs" : "same");
}

int main() {
  compare("fractions", [](int n) { return (n - 500) / 77.f; }, [](int n) { return n / 7.f; });
  compare("integers", [](int n) { return n - 500.f; }, [](int n) { return n * 8000.f; });
  compare("large integers", [](int n) { return n + 1000.f; }, [](int n) { return n * 3.f; });
  compare("subnormal sums", [](int) { return 0.f; }, [](int n) { return n * 1e-44f; });
}
