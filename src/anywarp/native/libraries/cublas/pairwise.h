// Pairwise summation. A GPU adds in a tree, where one long running sum of floats would drift.
#pragma once

#include <stdint.h>

#include <valarray>

#pragma GCC visibility push(hidden)
namespace anywarp::blas {

// The most terms that are left to one running sum.
constexpr int64_t kRun = 1024;

// Adds what `of_run(first, count)` gives for runs of up to `longest` terms.
template <class Sum>
auto in_pairs(int64_t first, int64_t count, Sum of_run, int64_t longest = kRun) {
  if (count <= longest) return of_run(first, int(count));
  auto sum = in_pairs(first, count / 2, of_run, longest);
  sum += in_pairs(first + count / 2, count - count / 2, of_run, longest);
  return sum;
}

// The same for a packed array of results, which `add_run(first, count, zeros)` adds to.
template <class T, class Add>
std::valarray<T> arrays_in_pairs(size_t size, int64_t terms, int64_t longest, Add add_run) {
  auto of_run = [&](int64_t first, int count) {
    std::valarray<T> sums(size);
    add_run(first, count, &sums[0]);
    return sums;
  };
  return in_pairs(0, terms, of_run, longest);
}

// For a product of matrices. OpenBLAS sums a large one in blocks, so its runs may be far longer.
constexpr int64_t longest_run(int64_t rows, int64_t columns) {
  return rows * columns <= 64 * 64 ? kRun : 32 * kRun;
}

}  // namespace anywarp::blas
#pragma GCC visibility pop
