// Kernels written for any warp size, each checked against a model of the warp on the host.
#include <algorithm>
#include <cstdio>
#include <vector>

constexpr int kThreads = 200;  // ends in a partial warp at 16, 32 and 64
constexpr cudaLaneMask_t kAll = ~cudaLaneMask_t(0);
using Result = unsigned long long;

__host__ __device__ unsigned input(unsigned t) { return (t * 2654435761u) >> 22; }
__device__ int rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }

#define KERNEL(name, ...)                                         \
  __global__ void name(Result* out) {                             \
    [[maybe_unused]] const int t = rank(), lane = t % warpSize;   \
    [[maybe_unused]] unsigned v = input(t);                       \
    __VA_ARGS__;                                                  \
  }

KERNEL(width, out[t] = warpSize * 100 + __SCALE_WARP_SIZE__)
KERNEL(active, out[t] = __activemask())
KERNEL(ballot, out[t] = __ballot_sync(kAll, v & 1))
KERNEL(broadcast, out[t] = __shfl_sync(kAll, v, 5))
KERNEL(rotate, out[t] = __shfl_sync(kAll, double(v), lane + v % 7))
KERNEL(segments, out[t] = __shfl_down_sync(kAll, v, 1, 4))
KERNEL(match, out[t] = __match_any_sync(kAll, v % 3))
KERNEL(maximum, out[t] = __reduce_max_sync(kAll, v))
KERNEL(scan, for (int d = 1; d < warpSize; d *= 2) {
  unsigned below = __shfl_up_sync(kAll, v, d);
  if (lane >= d) v += below;
} out[t] = v)
KERNEL(odd_warps, if (t / warpSize % 2) v = __reduce_add_sync(kAll, v); out[t] = v)
KERNEL(subset, auto mask = __ballot_sync(kAll, v & 2); if (v & 2) v = __reduce_add_sync(mask, v);
       out[t] = v)
KERNEL(meeting, if (v & 1) out[t] = __shfl_xor_sync(kAll, v, 1) + 1000;
       else out[t] = __shfl_xor_sync(kAll, v, 1) * 3)
KERNEL(lockstep, __shared__ volatile unsigned s[kThreads + 1]; s[t] = v;
       if (lane < warpSize - 1 && t + 1 < kThreads) s[t] = s[t] + s[t + 1]; out[t] = s[t])

int failures, lanes;

// `model(first, count, lane)` is the answer for one lane of the warp of threads [first, first + count).
template <class Model> void check(const char* name, void (*kernel)(Result*), Model model) {
  for (dim3 block : {dim3(kThreads), dim3(64, 3), dim3(10, 5, 4)}) {
    const int threads = block.x * block.y * block.z;
    Result* out;
    cudaMallocManaged(&out, threads * sizeof(Result));
    kernel<<<1, block>>>(out);
    failures += cudaDeviceSynchronize() != cudaSuccess;
    for (int t = 0; t < threads; t++) {
      const int first = t / lanes * lanes;
      const Result wanted = model(first, std::min(lanes, threads - first), t - first);
      if (out[t] == wanted) continue;
      printf("%s, block of %u: thread %d has %llx, not %llx\n", name, block.x, t, out[t], wanted);
      failures++;
      break;
    }
    cudaFree(out);
  }
}

template <class Term> Result sum(int count, Term term) {
  Result total = 0;
  for (int lane = 0; lane < count; lane++) total += term(lane);
  return total;
}

#define CHECK(name, ...)                                                     \
  check(#name, name, [](int first, int count, int lane) -> Result {          \
    [[maybe_unused]] auto of = [&](int n) { return n < count ? input(first + n) : 0u; }; \
    return __VA_ARGS__;                                                      \
  })
#define OVER(limit, term) sum(limit, [&](int n) { return Result(term); })

int main() {
  cudaDeviceGetAttribute(&lanes, cudaDevAttrWarpSize, 0);
  CHECK(width, lanes * 101);
  CHECK(active, OVER(count, 1ull << n));
  CHECK(ballot, OVER(count, Result(of(n) & 1) << n));
  CHECK(broadcast, of(5));
  CHECK(rotate, of((lane + of(lane) % 7) % lanes));
  CHECK(segments, of(lane % 4 == 3 ? lane : lane + 1));
  CHECK(match, OVER(count, Result(of(n) % 3 == of(lane) % 3) << n));
  CHECK(maximum, [&] {
    unsigned most = 0;
    for (int n = 0; n < count; n++) most = std::max(most, of(n));
    return most;
  }());
  CHECK(scan, OVER(lane + 1, of(n)));
  CHECK(odd_warps, first / lanes % 2 ? OVER(count, of(n)) : of(lane));
  CHECK(subset, of(lane) & 2 ? OVER(count, of(n) & 2 ? of(n) : 0) : of(lane));
  CHECK(meeting, of(lane) & 1 ? of(lane ^ 1) + 1000 : of(lane ^ 1) * 3);
  CHECK(lockstep, of(lane) + of(lane + 1));
  printf("%d lanes, %d failures\n", lanes, failures);
}
