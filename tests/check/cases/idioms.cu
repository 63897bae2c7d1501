// A line that ends in `finds RULE` must have that finding, and no other line may have any.
#include <cstdint>

constexpr auto everyone = ~0ull;
struct Shape {
  static constexpr int lanes = 32;  // finds shuffle-ladder
};
enum { kLog2Lanes = 5 };  // finds lane-arithmetic

template <class T, class Op> __device__ T fold(T v, Op op) {
  for (int d = warpSize / 2; d > 0; d /= 2) v = op(v, __shfl_xor_sync(everyone, v, d));
  return v;
}
__device__ float total(float v) { return fold(v, [](float a, float b) { return a + b; }); }

__global__ void traits(float* p) {
  float v = p[threadIdx.x];
  for (int d = Shape::lanes / 2; d > 0; d /= 2) v = fmaxf(v, __shfl_down_sync(everyone, v, d));
  if (threadIdx.x == 0) p[0] = v;
}
__global__ void logarithm(float* p) { p[threadIdx.x >> kLog2Lanes] = total(p[threadIdx.x]); }
template <int Step> __device__ int recursive(int v) {
  v += __shfl_xor_sync(everyone, v, Step);
  if constexpr (Step > 1) v = recursive<Step / 2>(v);
  return v;
}
__global__ void byRecursion(int* p) {
  int v = recursive<16>(p[threadIdx.x]);  // finds shuffle-ladder
  if (threadIdx.x % warpSize == 0) atomicAdd(p, v);
}
__global__ void mean(float* p) {
  float sum = total(p[threadIdx.x]);
  p[threadIdx.x] -= sum / 32.0f;  // finds lane-arithmetic
}
__global__ void unanimous(int* p) {
  p[0] = __popcll(__ballot_sync(everyone, p[threadIdx.x])) == 32;  // finds lane-arithmetic
}
__global__ void eachBit(int* p) {
  auto votes = __ballot_sync(everyone, p[threadIdx.x]);
  for (int b = 0; b < 32; b++) p[b] += votes >> b & 1;  // finds narrow-mask
}
__global__ void mirror(int* p) {
  int lane = threadIdx.x % warpSize;
  p[lane] = __shfl_sync(everyone, p[lane], 31 - lane);  // finds shuffle-source
}
__global__ void rotate(int* p) {
  int lane = threadIdx.x % warpSize;
  p[lane] = __shfl_sync(everyone, p[lane], (lane + 1) & 31);  // finds shuffle-source
}
__global__ void sharedMasks(int* p) {
  __shared__ unsigned masks[32];
  masks[threadIdx.x / warpSize] = __ballot_sync(everyone, p[0]);  // finds narrow-mask
}
__global__ void ownBit(int* p) {
  auto votes = __ballot_sync(everyone, p[threadIdx.x]);
  p[threadIdx.x] = votes >> (threadIdx.x & 31) & 1;  // finds lane-arithmetic
}
__global__ void rank(int* p) {
  int lane = threadIdx.x % 32;  // finds lane-arithmetic
  p[__popcll(__ballot_sync(everyone, p[0]) & ((1ull << lane) - 1))] = 1;
}
__global__ void scanInGroups(int* p) {
  int lane = threadIdx.x & 31, v = p[threadIdx.x];  // finds lane-arithmetic
  for (int d = 1; d < warpSize; d *= 2) {
    int below = __shfl_up_sync(everyone, v, d);
    if (lane >= d) v += below;
  }
  p[threadIdx.x] = v;
}
__global__ void edge(int* p) {
  int next = __shfl_down_sync(everyone, p[threadIdx.x], 1);
  if (threadIdx.x % warpSize == 31) next = 0;  // finds lane-arithmetic
  p[threadIdx.x] = next;
}
__global__ void edgeOfWave(int* p) {
  int next = __shfl_down_sync(everyone, p[threadIdx.x], 1);
  if (threadIdx.x % 64 == 63) next = 0;  // finds lane-arithmetic
  p[threadIdx.x] = next;
}
__global__ void waveRow(float* p) {
  float sum = total(p[threadIdx.x]);
  if (threadIdx.x == 0) p[blockIdx.x] = sum;
}
__global__ void sharedScan(int* p) {
  __shared__ volatile int s[256];
  int t = threadIdx.x, lane = t % warpSize;
  for (int d = 1; d < 32; d *= 2)  // finds lockstep-tail
    if (lane >= d) s[t] += s[t - d];
}
__global__ void slab(int* p) {
  __shared__ int s[512];
  int warp = threadIdx.x / warpSize, lane = threadIdx.x % warpSize;
  s[warp * 32 + lane] = p[0];  // finds mixed-warp-size
}

__global__ void quarters(int* p) {
  int lane = threadIdx.x % warpSize;
  auto team = 0xffull << (lane / 8 * 8);
  p[lane] = __popcll(__ballot_sync(everyone, p[lane]) & team);
}
__global__ void edgeOfGroup(int* p) {
  int next = __shfl_down_sync(everyone, p[threadIdx.x], 1);
  if (threadIdx.x % 32 == 31) next = p[threadIdx.x + 1];
  p[threadIdx.x] = next;
}
__global__ void histogram(int* p) {
  __shared__ int bins[32];
  if (threadIdx.x < 32) bins[threadIdx.x] = 0;
  auto peers = __match_any_sync(everyone, p[threadIdx.x] & 31);
  if (threadIdx.x % warpSize == __ffsll(peers) - 1) atomicAdd(&bins[p[threadIdx.x] & 31], __popcll(peers));
}
__global__ void bitPlanes(unsigned* p) {
  for (int b = 0; b < 32; b++) p[b] = __popcll(__ballot_sync(everyone, p[threadIdx.x] & (1u << b)));
}

void launch(float* p) {
  waveRow<<<1, 64>>>(p);  // finds lane-arithmetic
}

__global__ void lambdaResult(int* p) {
  auto peers = [](int key) -> unsigned {  // finds narrow-mask
    return __match_any_sync(everyone, key);
  };
  p[threadIdx.x] = __popcll(peers(p[threadIdx.x]));
}
__global__ void otherHalf(int* p) {
  p[threadIdx.x] += __shfl_xor_sync(everyone, p[threadIdx.x], 32);  // finds shuffle-source
}
__global__ void wholeWarps(int* p) {
  int v = p[threadIdx.x];
  for (int d = warpSize / 2; d; d /= 2) v += __shfl_xor_sync(everyone, v, d);
  p[threadIdx.x] = v;
}
void launchInOtherWays(int* p, int n) {
  void* arguments[] = {&p};
  cudaLaunchKernel((void*)wholeWarps, dim3(8), dim3(32), arguments, 0, 0);  // finds partial-warp
  wholeWarps<<<1, (n + 31) / 32 * 32>>>(p);  // finds partial-warp
  wholeWarps<<<1, min(1024, (n + 31) & ~31)>>>(p);  // finds partial-warp
}
