// AMD's matrix built-ins against a plain product, with operands laid out as its ISA manuals say.
#include "expect.h"

template <class T, int count> using Vector = T __attribute__((ext_vector_type(count)));

__host__ __device__ int a(int i, int k) { return (3 * i + 5 * k) % 11 - 4; }
__host__ __device__ int b(int k, int j) { return (7 * k + 2 * j) % 13 - 5; }

// `count` elements of this lane's row of A or column of B, from `first`.
template <class T, int count, int n> __device__ Vector<T, count> run(bool of_a, int first) {
  Vector<T, count> result;
  for (int k = 0; k < count; k++)
    result[k] = of_a ? a(threadIdx.x % n, first + k) : b(first + k, threadIdx.x % n);
  return result;
}

#define OPERANDS(T, count, n, first) run<T, count, n>(true, first), run<T, count, n>(false, first)
#define STORE(n, count, row, ...)                                               \
  {                                                                             \
    const auto sums = __VA_ARGS__;                                              \
    for (int r = 0; r < count; r++) out[(row) * n + threadIdx.x % n] = sums[r]; \
    out += 1024;                                                                \
  }

#if __AMDGCN_WAVEFRONT_SIZE == 64
constexpr int kShapes[][2] = {{16, 16}, {32, 16}, {16, 4}};
__global__ void multiply(int* out) {
  const int g = threadIdx.x / 16, h = threadIdx.x / 32;
  STORE(16, 4, 4 * g + r, __builtin_amdgcn_mfma_f32_16x16x16f16(
      OPERANDS(_Float16, 4, 16, 4 * g), Vector<float, 4>(1), 0, 0, 0))
  STORE(32, 16, r / 4 * 8 + 4 * h + r % 4, __builtin_amdgcn_mfma_i32_32x32x16_i8(
      OPERANDS(signed char, 8, 32, 8 * h), Vector<int, 16>(1), 0, 0, 0))
  STORE(16, 4, 4 * r + g, __builtin_amdgcn_mfma_f64_16x16x4f64(
      OPERANDS(double, 1, 16, g), Vector<double, 4>(1), 0, 0, 0))
}
#else
constexpr int kShapes[][2] = {{16, 16}, {16, 16}};
__global__ void multiply(int* out) {
  const int h = threadIdx.x / 16;
  STORE(16, 8, 2 * r + h, __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(
      OPERANDS(_Float16, 16, 16, 0), Vector<float, 8>(1)))
  STORE(16, 8, r + 8 * h, __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32_gfx12(
      true, run<signed char, 8, 16>(true, 8 * h), true, run<signed char, 8, 16>(false, 8 * h),
      Vector<int, 8>(1), true))
}
#endif

int main() {
  int* out = shared_with_device<int>(4096);
  multiply<<<1, __AMDGCN_WAVEFRONT_SIZE>>>(out);
  hipDeviceSynchronize();
  for (auto [n, depth] : kShapes) {
    int wrong = 0;
    for (int place = 0; place < n * n; place++) {
      int sum = 1;
      for (int k = 0; k < depth; k++) sum += a(place / n, k) * b(k, place % n);
      wrong += out[place] != sum;
    }
    EXPECT(wrong == 0);
    out += 1024;
  }
  return finish();
}
