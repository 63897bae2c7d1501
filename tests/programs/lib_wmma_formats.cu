// wmma in each shape and type, on values that round, and the element that each lane holds.
#include <mma.h>

#include <type_traits>

#include "device_rows.h"

using namespace nvcuda::wmma;

template <int M, int N, int K, class T, class OrderOfA, class OrderOfB, class S, class C, class D>
__global__ void multiply(const S* a, const S* b, const C* c, D* d, float* held) {
  fragment<matrix_a, M, N, K, T, OrderOfA> left;
  fragment<matrix_b, M, N, K, T, OrderOfB> right;
  fragment<accumulator, M, N, K, C> before;
  fragment<accumulator, M, N, K, D> after;
  const int tile = 1024 * (threadIdx.x / 32);
  load_matrix_sync(left, a + tile, 32);
  load_matrix_sync(right, b + tile, 32);
  load_matrix_sync(before, c + tile, 32, mem_col_major);
  if constexpr (std::is_same_v<T, precision::tf32>)
    for (float& x : left.x) x = __float_to_tf32(x);
  if constexpr (std::is_same_v<T, signed char>)
    mma_sync(after, left, right, before, true);
  else
    mma_sync(after, left, right, before);
  store_matrix_sync(d + tile, after, 32, mem_row_major);
  held += 64 * threadIdx.x;
  for (int i = 0; i < left.num_elements; i++) *held++ = left.x[i];
  for (int i = 0; i < right.num_elements; i++) *held++ = right.x[i];
  for (int i = 0; i < before.num_elements; i++) *held++ = before.x[i];
}

// The four warps get values of one size, of many, tiny ones, and zeros with a few infinities.
template <class T> T* random_tiles() {
  T* values;
  cudaMallocManaged(&values, 4096 * sizeof(T));
  for (int i = 0; i < 4096; i++) {
    const u64 bits = random_bits();
    const int exponents[] = {0, int(bits % 12) - 6, -int(bits % 8) - 11, 3};
    const double real = ldexp((long long)bits, exponents[i / 1024] - 63);
    if constexpr (std::is_same_v<T, int>)
      values[i] = i % 2 ? INT_MAX - bits % 50000 : bits >> 40;
    else if constexpr (std::is_integral_v<T>)
      values[i] = bits;
    else
      values[i] = T(i < 3072 || bits % 3 == 1 ? real : bits % 300 ? 0 : INFINITY);
  }
  return values;
}

template <class T> unsigned hash(const T* values, int count) {
  u64 hash = 0;
  for (int i = 0; i < count; i++) {
    u64 bits = 0;
    if (values[i] == values[i]) memcpy(&bits, values + i, sizeof(T));
    hash = (hash ^ bits ^ hash >> 32) * 0x9e3779b97f4a7c15ull + 1;
  }
  return hash >> 32;
}

template <int M, int N, int K, class T, class OrderOfA, class OrderOfB, class C, class D = C>
void test(const char* name) {
  using S = std::conditional_t<std::is_same_v<T, precision::tf32>, float, T>;
  S *a = random_tiles<S>(), *b = random_tiles<S>();
  C* c = random_tiles<C>();
  D* d = random_tiles<D>();
  float* held;
  cudaMallocManaged(&held, 8192 * sizeof(float));
  cudaMemset(held, 0, 8192 * sizeof(float));
  multiply<M, N, K, T, OrderOfA, OrderOfB><<<1, 128>>>(a, b, c, d, held);
  const cudaError_t error = cudaDeviceSynchronize();
  printf("%2dx%2dx%2d %-18s %s held %08x sums %08x %08x %08x %08x\n", M, N, K, name, cudaGetErrorName(error),
         hash(held, 8192), hash(d, 1024), hash(d + 1024, 1024), hash(d + 2048, 1024), hash(d + 3072, 1024));
}

int main() {
  test<16, 16, 16, half, row_major, col_major, float>("half to float");
  test<32, 8, 16, half, col_major, col_major, half>("half");
  test<8, 32, 16, half, row_major, row_major, half, float>("half, both sums");
  test<8, 32, 16, nv_bfloat16, col_major, row_major, float>("bfloat16");
  test<16, 16, 8, precision::tf32, row_major, col_major, float>("tf32");
  test<16, 16, 16, signed char, row_major, col_major, int>("signed, saturating");
  test<32, 8, 16, unsigned char, col_major, row_major, int>("unsigned");
  test<8, 8, 4, double, row_major, col_major, double>("double");
  test<16, 16, 16, half, col_major, row_major, float, half>("float to half");
  test<8, 32, 16, signed char, col_major, row_major, int>("signed, transposed");
  test<16, 16, 8, precision::tf32, col_major, row_major, float>("tf32, transposed");
  test<8, 8, 4, double, col_major, row_major, double>("double, transposed");
}
