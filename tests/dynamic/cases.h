// Many small programs in one file, chosen by the first argument, so that they compile only once.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <map>
#include <string>
#include <vector>

constexpr unsigned long long kEveryLane = ~0ull;

inline std::map<std::string, void (*)()>& cases() {
  static std::map<std::string, void (*)()> table;
  return table;
}

#define CASE(name)                                                \
  static void case_##name();                                      \
  static const bool added_##name = (cases()[#name] = case_##name); \
  static void case_##name()

template <class T = int> T* unwritten(size_t count) {
  T* memory;
  cudaMalloc(&memory, count * sizeof(T));
  return memory;
}

template <class T = int> T* zeros(size_t count) {
  T* memory = unwritten<T>(count);
  cudaMemset(memory, 0, count * sizeof(T));
  return memory;
}

// Whole numbers below 100 in no order, times `scale`, plus `shift`.
template <class T = int> T* numbers(size_t count, T scale = 1, T shift = 0) {
  std::vector<T> host(count);
  unsigned state = 1;
  for (T& value : host) value = T(((state = state * 1664525u + 1013904223u) >> 8) % 100) * scale + shift;
  T* memory = unwritten<T>(count);
  cudaMemcpy(memory, host.data(), count * sizeof(T), cudaMemcpyHostToDevice);
  return memory;
}

template <class T> std::vector<T> fetch(const T* memory, size_t count) {
  std::vector<T> host(count);
  cudaMemcpy(host.data(), memory, count * sizeof(T), cudaMemcpyDeviceToHost);
  return host;
}

int main(int count, char** arguments) {
  for (int i = 1; i < count; ++i) cases().at(arguments[i])();
  cudaDeviceSynchronize();
}
