// Each thread holds its results to a plain loop over the same inputs, so no width is written down.
#pragma once

#include <cstdio>

constexpr int W = __ANYWARP_WARP_SIZE__;

enum Outcome : char { unreached, right, wrong };
__managed__ Outcome passed[400], failed[400];

#define EXPECT(...) ((__VA_ARGS__) ? passed[__LINE__] = right : failed[__LINE__] = wrong)

__host__ __device__ inline unsigned mix(unsigned x) {
  x = (x ^ x >> 15) * 0x9e3779b1u + 0x7f4a7c15u;
  return x ^ x >> 13;
}

// The map v -> v * scale + shift. Composing two is associative, and not commutative.
struct Map {
  unsigned scale, shift;
  __host__ __device__ bool operator==(Map other) const { return scale == other.scale && shift == other.shift; }
};
struct Compose {
  __host__ __device__ Map operator()(Map f, Map g) const { return {f.scale * g.scale, f.shift * g.scale + g.shift}; }
};

// The inputs at a place, and those of the places from `first` up to `end` combined.
__host__ __device__ inline Map map_at(int place) { return {mix(place) | 1, unsigned(place)}; }
__host__ __device__ inline int number_at(int place) { return mix(place) % 2001 - 1000; }

__host__ __device__ inline Map maps(int first, int end, Map all = {1, 0}) {
  while (first < end) all = Compose()(all, map_at(first++));
  return all;
}
__host__ __device__ inline int sum(int first, int end) {
  int all = 0;
  while (first < end) all += number_at(first++);
  return all;
}

inline int report() {
  const cudaError_t status = cudaDeviceSynchronize();
  int count = 0;
  for (int line = 0; line < 400; line++) {
    count += passed[line] || failed[line];
    if (failed[line]) printf("line %d is wrong\n", line);
  }
  printf("%d checks, %s\n", count, cudaGetErrorName(status));
  return 0;
}
