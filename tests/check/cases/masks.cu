// A line that ends in `finds RULE` must have that finding, and no other line may have any.
#include <climits>
#include <cstdint>

#define FULL 0xFFFFFFFFu  // finds literal-mask
#define SHFL(v, d) __shfl_xor_sync(FULL, v, d)
constexpr unsigned kEveryone = 0xffffffff;  // finds literal-mask
constexpr auto everyone = ~0ull;

__global__ void viaMacro(int* p) { p[0] = SHFL(p[1], 1) + SHFL(p[2], 2); }
__global__ void viaConstant(int* p) { p[0] = __any_sync(kEveryone, p[1]); }
__global__ void complement(int* p) { p[0] = __all_sync(~0u, p[1]); }  // finds literal-mask
__global__ void limit(int* p) { __syncwarp(UINT_MAX); }  // finds literal-mask
__global__ void cast(int* p) { __syncwarp(uint32_t(-1)); }  // finds literal-mask
__device__ int swapWith(int v, unsigned mask = 0xffffffff) {  // finds literal-mask
  return __shfl_xor_sync(mask, v, 1);
}
__global__ void viaDefault(int* p) { p[0] = swapWith(p[1]); }
template <class T> __device__ T neverInstantiated(T v) {
  v += __shfl_xor_sync(0xffffffff, v, 1);  // finds literal-mask
  return v + __shfl_xor_sync(0xffffffff, v, 2);
}
__global__ void halves(int* p) {
  if (threadIdx.x % 32 < 16) __syncwarp(0xffff);  // finds literal-mask
}
__global__ void compared(int* p) {
  p[0] = __ballot_sync(everyone, p[1]) == 0xffffffff;  // finds literal-mask
}
__global__ void comparedWide(int* p) {
  p[0] = __ballot_sync(-1, p[1]) == 0xffffffffffffffffull;  // finds literal-mask
}

__global__ void local(int* p) {
  uint32_t peers = __match_any_sync(everyone, p[threadIdx.x]);  // finds narrow-mask
  p[0] = __popc(peers) + __ffs(peers);
}
__device__ unsigned vote(bool yes) { return __ballot_sync(everyone, yes); }  // finds narrow-mask
__global__ void returned(int* p) { p[0] = __popcll(vote(p[1])); }
__device__ int tally(unsigned int votes) { return __popcll(votes); }  // finds narrow-mask
__global__ void passed(int* p) { p[0] = tally(__ballot_sync(everyone, p[1])); }
struct Team {
  unsigned members;  // finds narrow-mask
  __device__ Team() : members(__activemask()) {}
  __device__ int size() const { return __popcll(members); }
};
__global__ void field(int* p) { p[0] = Team().size(); }
__global__ void stored(unsigned* p) {
  p[threadIdx.x / warpSize] = __ballot_sync(everyone, p[0]);  // finds narrow-mask
}
template <class T> __global__ void dependent(T* p) {
  int votes = __ballot_sync(everyone, p[1] > 0);  // finds narrow-mask
  p[0] = votes != 0;
}
__global__ void inLambda(int* p) {
  auto count = [&](bool yes) { return __popc(__ballot_sync(everyone, yes)); };  // finds narrow-bit-count
  p[0] = count(p[1]);
}
__global__ void highest(int* p) {
  auto m = __ballot_sync(everyone, p[1]);
  p[0] = 31 - __clz(m);  // finds narrow-bit-count
}
__global__ void drain(int* p) {
  auto todo = __ballot_sync(everyone, p[threadIdx.x]);
  while (todo) {
    int leader = __ffsll(todo) - 1;
    p[leader] = 0;
    todo &= ~(1u << leader);  // finds narrow-shift
  }
}
__global__ void earlier(int* p) {
  unsigned below = (1 << (threadIdx.x % warpSize)) - 1;  // finds narrow-shift
  p[__popcll(__ballot_sync(everyone, p[0]) & below)] = 1;
}
__global__ void upToMe(int* p) {
  int lane = threadIdx.x & (warpSize - 1);
  auto upTo = (1ull << (lane + 1)) - 1;  // finds full-width-shift
  p[lane] = __popcll(__ballot_sync(everyone, p[0]) & upTo);
}

__device__ int ptxMask(int v) {
  asm("shfl.sync.bfly.b32 %0, %0, 1, 0x3f, 0xffffffff;" : "+r"(v));  // finds ptx-mask
  return v;
}
__device__ int ptxVote(int yes) {
  unsigned votes;  // finds ptx-mask
  asm("{ .reg .pred p; setp.ne.s32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
      : "=r"(votes) : "r"(yes));
  return __popc(votes);
}
__device__ int ptxLonePercent() {
  unsigned below;  // finds ptx-mask
  asm("mov.u32 %0, %lanemask_lt;" : "=r"(below));
  return __popcll(below);
}
__device__ int ptxSegments(int v) {
  const int c = ((32 - 8) << 8) | 31;  // finds ptx-shuffle-control
  asm("shfl.sync.idx.b32 %0, %0, 0, %1, -1;" : "+r"(v) : "r"(c));
  return v;
}

__global__ void inLayers(int* p) { __syncwarp(0xffffffff); }  // finds literal-mask
__global__ void inOneLayer(int* p) { __syncwarp(0xffffffff); }
void launchLayers(int* p, unsigned layers) {
  inLayers<<<1, dim3(4, 8, layers)>>>(p);
  inOneLayer<<<1, dim3(4, 8)>>>(p);
}
