// Code that is right at both widths, however much it looks otherwise.
#include <cstdint>

constexpr auto everyone = ~0ull;

__device__ int warpSum(int v) {
  for (int d = warpSize / 2; d; d /= 2) v += __shfl_xor_sync(everyone, v, d);
  return v;
}
__global__ void butterflyInGroups(int* p) {
  int v = p[threadIdx.x];
  for (int d = 16; d; d /= 2) v += __shfl_xor_sync(everyone, v, d);
  if (threadIdx.x % 32 == 0) p[threadIdx.x / 32] = v;
}
__global__ void extraStep(int* p) {
  int v = p[threadIdx.x];
  if (warpSize > 32) v += __shfl_down_sync(everyone, v, 32);
  for (int d = 16; d; d /= 2) v += __shfl_down_sync(everyone, v, d);
  if (threadIdx.x % warpSize == 0) atomicAdd(p, v);
}
__global__ void secondStage(int* p) {
  __shared__ int partial[32];
  int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
  int v = warpSum(p[threadIdx.x]);
  if (lane == 0) partial[warp] = v;
  __syncthreads();
  v = lane < (blockDim.x + warpSize - 1) / warpSize ? partial[lane] : 0;
  for (int d = 16; d; d /= 2) v += __shfl_down_sync(everyone, v, d);
  if (threadIdx.x == 0) p[0] = v;
}
__global__ void ownHalf(unsigned* p) {
  unsigned votes = __ballot_sync(everyone, p[threadIdx.x]) >> (threadIdx.x % warpSize & 32);
  if (threadIdx.x % 32 == 0) p[threadIdx.x / 32] = __popc(votes);
  p[__popc(votes & ((1u << threadIdx.x % 32) - 1))] = 0;
}
__global__ void groupMask(int* p) {
  auto mine = 0xffffffffull << (threadIdx.x % warpSize / 32 * 32);
  int any = __any_sync(mine, p[threadIdx.x]);
  if (threadIdx.x % 32 == 0) p[threadIdx.x / 32] = any;
}
__global__ void twoWords(uint32_t* p) {
  uint64_t votes = __ballot_sync(everyone, p[threadIdx.x]);
  p[0] = __popc((uint32_t)votes) + __popc((uint32_t)(votes >> 32));
}
__global__ void bitsetBesideVote(unsigned* bits) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  bool set = bits[i >> 5] >> (i & 31) & 1;
  if (__any_sync(everyone, set)) atomicOr(&bits[i / 32], 1u << (i % 32));
}
__global__ void quads(int* p) {
  int v = p[threadIdx.x];
  for (int d = 4; d; d /= 2) v += __shfl_down_sync(everyone, v, d, 8);
  if (threadIdx.x % 8 == 0) p[threadIdx.x / 8] = __shfl_sync(everyone, v, 0, 8);
}
__global__ void rotateInGroup(int* p) {
  int base = threadIdx.x % warpSize & ~31;
  p[threadIdx.x] = __shfl_sync(everyone, p[threadIdx.x], base + (threadIdx.x + 1) % 32);
}
__global__ void guardedShift(int* p) {
  auto whole = warpSize == 64 ? everyone : (1ull << warpSize) - 1;
  p[0] = __ballot_sync(whole, p[1]) == whole;
}
__global__ void byWidth(int* p) {
#if __SCALE_WARP_SIZE__ == 64
  constexpr int lanes = 64;
  uint64_t votes = __ballot_sync(0xffffffffffffffff, p[1]);
#else
  constexpr int lanes = 32;
  uint32_t votes = __ballot_sync(0xffffffff, p[1]);
#endif
  __shared__ int slots[lanes];
  int v = __popcll(votes);
  for (int d = lanes / 2; d; d /= 2) v += __shfl_down_sync(everyone, v, d);
  slots[threadIdx.x % lanes] = v;
  if (threadIdx.x % lanes == 0) p[threadIdx.x / lanes] = v;
}
__global__ void twoWarpsToARow(int* p) {
  int sum = warpSum(p[threadIdx.x / 64 * 64 + threadIdx.x % 64]);
  if (threadIdx.x % warpSize == 0) atomicAdd(&p[threadIdx.x / 64], sum);
}
__global__ void tileThenSum(int* p) {
  __shared__ int tile[8][33];
  tile[threadIdx.x / 32][threadIdx.x % 32] = p[threadIdx.x];
  __syncthreads();
  int sum = warpSum(tile[threadIdx.x / 32][31 - threadIdx.x % 32]);
  if (threadIdx.x % warpSize == 0) atomicAdd(p, sum);
}
__global__ void tileOf32By8(int* p) {
  int t = threadIdx.y * blockDim.x + threadIdx.x;
  int sum = warpSum(p[threadIdx.y * 100 + threadIdx.x]);
  if (t % warpSize == 0) p[t / warpSize] = sum;
}
__global__ void classicTail(int* p) {
  __shared__ volatile int s[256];
  int t = threadIdx.x;
  for (int d = 128; d > 32; d /= 2) {
    if (t < d) s[t] += s[t + d];
    __syncthreads();
  }
  if (t < 32)
    for (int d = 32; d; d /= 2) s[t] += s[t + d];
}
__global__ void columnsOf32(int* p) {
  __shared__ int bins[32];
  int warp = threadIdx.x / warpSize, lane = threadIdx.x % warpSize;
  if (lane < 32) bins[lane] = 0;
  for (int c = lane; c < 32; c += warpSize) p[warp * 32 + c] = bins[c];
}
__global__ void countVotes(int* p) { p[0] = __popcll(__ballot_sync(everyone, p[threadIdx.x])); }
__global__ void oneSmallBlock(int* p) {
  int v = p[threadIdx.x];
  for (int d = 16; d; d /= 2) v += __shfl_down_sync(everyone, v, d);
  if (threadIdx.x == 0) p[0] = v;
}
__global__ void perWarp(int* in, int* out) {
  int t = blockIdx.x * blockDim.x + threadIdx.x, sum = warpSum(in[t]);
  if (t % warpSize == 0) out[t / warpSize] = sum;
}
__device__ int ptxGroups(int v) {
  asm("shfl.sync.idx.b32 %0, %0, 3, 0x201f, -1;" : "+r"(v));
  asm("shfl.sync.up.b32 %0, %0, 1, 0, -1;" : "+r"(v));
  return v;
}

void launch(int* p, int n) {
  int* roomEnough;
  cudaMalloc(&roomEnough, n / 32 * sizeof(int));
  perWarp<<<n / (8 * 32), 8 * 32>>>(p, roomEnough);
  tileOf32By8<<<1, dim3(32, 8)>>>(p);
  countVotes<<<1, 32>>>(p);
  oneSmallBlock<<<1, 32>>>(p);
}

template <int Lanes> __global__ void builtPerWidth(int* p) {
  int v = p[threadIdx.x];
  for (int d = Lanes / 2; d; d /= 2) v += __shfl_down_sync(everyone, v, d);
  if (threadIdx.x % Lanes == 0) p[threadIdx.x / Lanes] = v;
}
void pickByWidth(int* p, const cudaDeviceProp& device) {
  if (device.warpSize == 64) builtPerWidth<64><<<1, 256>>>(p);
  else builtPerWidth<32><<<1, 256>>>(p);
}
void roundToWidest(int* p, int n) { perWarp<<<1, (n + 63) / 64 * 64>>>(p, p); }
__device__ int switchOnWidth(int v) {
  switch (warpSize) {
    case 64: v += __shfl_xor_sync(everyone, v, 32);
    case 16:
    case 32: {
      for (int d = 16; d; d /= 2) v += __shfl_xor_sync(everyone, v, d);
      break;
    }
    default: v = __shfl_sync(0xffffffff, v, 0);
  }
  return v;
}
__global__ void onlyWhenWide(int* p) {
  int lane = warpSize == 64 ? threadIdx.x & 63 : threadIdx.x & 31;
  auto votes = __ballot_sync(everyone, p[threadIdx.x]);
  if (warpSize == 64 && lane == 0 && votes == 0xffffffffffffffffull) p[0] = 1;
}
__global__ void wordPerHalf(unsigned* p) {
  uint64_t votes = __ballot_sync(everyone, p[threadIdx.x]);
  if (threadIdx.x % warpSize != 0) return;
  p[threadIdx.x / 32] = votes;
  if (warpSize == 64) p[threadIdx.x / 32 + 1] = votes >> 32;
}
__global__ void firstVote(int* p) { p[0] = __ballot_sync(everyone, p[threadIdx.x]) & 1; }
