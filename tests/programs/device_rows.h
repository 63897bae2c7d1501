// Evaluates a list of expressions over many operands, and prints a hash of each one's results.
#pragma once

#include <cstdio>
#include <cstring>
#include <vector>

using u64 = unsigned long long;

// A NaN's payload is not promised, so all of them count as one.
template <class T> __device__ u64 pattern(T value) {
  u64 bits = 0;
  memcpy(&bits, &value, sizeof value);
  return value == value ? bits : ~0ull;
}

// For a list `#define ROWS(X) X(expression) ...`, in a kernel with `out` and in main.
#define STORE_ROW(...) *out = pattern((__VA_ARGS__)), out += gridDim.x * blockDim.x;
#define NAME_ROW(...) #__VA_ARGS__,

inline u64 random_bits() {
  static u64 state = 1;
  state = state * 6364136223846793005ull + 1442695040888963407ull;
  return (state ^ state >> 29) * 0x9e3779b97f4a7c15ull ^ state >> 32;
}

// The kernel gets pointers to the operands and results, one of each for a thread.
template <class Operands>
void print_rows(void (*kernel)(const Operands*, u64*), const std::vector<Operands>& operands,
                const std::vector<const char*>& names) {
  const size_t count = operands.size() / 64 * 64;
  std::vector<u64> results(count * names.size());
  Operands* in;
  u64* out;
  cudaMalloc(&in, count * sizeof *in);
  cudaMalloc(&out, results.size() * sizeof *out);
  cudaMemcpy(in, operands.data(), count * sizeof *in, cudaMemcpyHostToDevice);
  kernel<<<count / 64, 64>>>(in, out);
  cudaMemcpy(results.data(), out, results.size() * sizeof *out, cudaMemcpyDeviceToHost);
  for (size_t row = 0; row < names.size(); row++) {
    u64 hash = 0;
    for (size_t i = 0; i < count; i++) {
      hash = (hash ^ results[row * count + i]) * 0x9e3779b97f4a7c15ull + 1;
      hash ^= hash >> 32;
    }
    printf("%016llx %s\n", hash, names[row]);
  }
  printf("status %s\n", cudaGetErrorName(cudaGetLastError()));
}
