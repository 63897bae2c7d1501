// The device-wide algorithms whose kernels use the warp directly, and Thrust on top of them.
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

#include <algorithm>
#include <cub/cub.cuh>
#include <numeric>
#include <vector>

#include "expect.h"

template <class T = int> T* array(int size) {
  T* made;
  cudaMallocManaged(&made, size * sizeof(T));
  return made;
}

#define CUB(function, ...)                      \
  {                                             \
    size_t bytes = 0;                           \
    cub::function(nullptr, bytes, __VA_ARGS__); \
    cub::function(array<char>(bytes), bytes, __VA_ARGS__); \
    cudaDeviceSynchronize();                    \
  }

struct Odd {
  __device__ bool operator()(int x) const { return x & 1; }
};
struct Wide { Map map; long unused[2]; };  // too large to share a word with its tile's status
struct ComposeWide {
  __device__ Wide operator()(const Wide& f, const Wide& g) const { return {Compose()(f.map, g.map)}; }
};

int main() {
  const int n = 30011;
  int *in = array(n), *out = array(n), *more = array(n), *count = array(1);
  for (int i = 0; i < n; i++) in[i] = mix(i) % 4;

  std::vector<int> odd, starts, lengths;
  std::copy_if(in, in + n, std::back_inserter(odd), [](int x) { return x & 1; });
  CUB(DeviceSelect::If, in, out, count, n, Odd())
  EXPECT(odd == std::vector(out, out + *count));

  int runs = 0;
  for (int i = 0, end = 0; i < n; i = end, runs++) {
    while (end < n && in[end] == in[i]) end++;
    if (end - i > 1) starts.push_back(i), lengths.push_back(end - i);
  }
  CUB(DeviceRunLengthEncode::NonTrivialRuns, in, out, more, count, n)
  EXPECT(starts == std::vector(out, out + *count) && lengths == std::vector(more, more + *count));
  const int keys = thrust::reduce_by_key(thrust::device, in, in + n, in, out, more).first - out;
  EXPECT(keys == runs && std::reduce(more, more + keys) == std::reduce(in, in + n));

  Wide* wide = array<Wide>(n);
  for (int i = 0; i < n; i++) wide[i].map = map_at(i);
  CUB(DeviceScan::InclusiveScan, wide, wide, ComposeWide(), n)
  EXPECT(wide[n / 2].map == maps(0, n / 2 + 1) && wide[n - 1].map == maps(0, n));

  // Segments of every class of size, and enough of them to be sorted by class.
  int *offsets = array(601), **sources = array<int*>(600), **targets = array<int*>(600), *sizes = array(600);
  offsets[0] = 0;
  for (int s = 0; s < 600; s++) offsets[s + 1] = offsets[s] + (s % 200 ? mix(s) % 70 : 2500);
  const int used = offsets[600];
  for (int i = 0; i < n; i++) in[i] = mix(i);
  std::vector<int> sorted(in, in + used);
  for (int s = 0; s < 600; s++) std::sort(&sorted[0] + offsets[s], &sorted[0] + offsets[s + 1]);
  CUB(DeviceSegmentedSort::SortKeys, in, out, used, 600, offsets, offsets + 1)
  EXPECT(sorted == std::vector(out, out + used));
  CUB(DeviceSegmentedRadixSort::SortKeys, in, more, used, 600, offsets, offsets + 1)
  EXPECT(sorted == std::vector(more, more + used));

  for (int s = 0; s < 600; s++)
    sources[s] = in + offsets[s], targets[s] = out + offsets[s], sizes[s] = 4 * (offsets[s + 1] - offsets[s]);
  CUB(DeviceMemcpy::Batched, sources, targets, sizes, 600)
  EXPECT(std::equal(in, in + used, out));

  sorted.assign(in, in + n), std::sort(sorted.begin(), sorted.end());
  thrust::sort(thrust::device, in, in + n);
  EXPECT(sorted == std::vector(in, in + n));
  return report();
}
