// Sizes, rounding and bit masks.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace anywarp {

constexpr size_t kKiB = 1024;
constexpr size_t kMiB = 1024 * kKiB;

template <class T> constexpr T smaller(T a, T b) { return b < a ? b : a; }
template <class T> constexpr T larger(T a, T b) { return b > a ? b : a; }

constexpr uint64_t divide_up(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit; }
constexpr uint64_t round_up(uint64_t value, uint64_t unit) { return divide_up(value, unit) * unit; }

inline char* align_up(char* pointer, size_t alignment) {
  return reinterpret_cast<char*>(round_up(reinterpret_cast<uintptr_t>(pointer), alignment));
}

constexpr uint64_t bit(unsigned index) { return uint64_t(1) << index; }
constexpr uint64_t low_bits(unsigned count) { return count >= 64 ? ~uint64_t(0) : bit(count) - 1; }
constexpr unsigned lowest_bit(uint64_t mask) { return __builtin_ctzll(mask); }
constexpr unsigned count_bits(uint64_t mask) { return __builtin_popcountll(mask); }

// The indices of a mask's set bits in ascending order, for range-based loops.
struct Bits {
  uint64_t mask;

  Bits begin() const { return *this; }
  Bits end() const { return {0}; }
  unsigned operator*() const { return lowest_bit(mask); }
  void operator++() { mask &= mask - 1; }
  bool operator!=(Bits other) const { return mask != other.mask; }
};

}  // namespace anywarp
