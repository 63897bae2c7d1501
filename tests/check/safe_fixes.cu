// `--fix` changes just the marked lines. On the others, its fix could change a result at 32 lanes.
#include <climits>
#define BOTH(m, v) (__shfl_down_sync(m, v, 0) + (int)(((long long)v & m) >> 32))
#define TWICE(x) (x + x)

__global__ void masks(int* o) {
  o[0] = __any_sync(0xffffffff, o[0]);  // safe
  o[1] = __any_sync(~0u, o[1]);  // safe
  o[2] = ::__all_sync((unsigned)0xFFFFFFFFU, o[2]);  // safe
  o[3] = __all_sync(UINT_MAX, o[3]);  // safe
  o[4] = TWICE(__shfl_sync(0xffffffff, o[4], 0));  // safe
  o[5] = BOTH(0xffffffff, -5);
  o[6] = __any_sync((o[6]++, 0xffffffff), o[6]);
}

template <int n> __global__ void instances(int* o) {
  o[0] = __any_sync(0xffffffff >> (32 - n), o[0]);
  o[1] = __any_sync((1ull << n) - 1, o[1]);
}
template __global__ void instances<32>(int*);
template __global__ void instances<16>(int*);

__global__ void assembly(long long* o) {
  asm volatile("bar.warp.sync 0xffffffff;");  // safe
  asm volatile("bar.warp.sync %1; mov.b64 %0, %1;" : "=l"(*o) : "n"(0xffffffff));
}

__device__ void invert(unsigned long long& m) { m = ~m; }

__global__ void counts(int* o) {
  auto own = __ballot_sync(-1, o[0]);
  unsigned long long wide = __ballot_sync(-1, o[1]), second = wide;
  unsigned long long kept = __activemask();
  unsigned long long changed = __activemask();
  invert(changed);
  o[0] = __popc(__ballot_sync(-1, o[0]));  // safe
  o[1] = __popc(~own);  // safe
  o[2] = __ffs(own & ((1ull << o[2]) - 1));  // safe
  o[3] = __popc(kept);  // safe
  o[4] = __popc(~wide);
  o[5] = __ffs(~second);
  o[6] = __popc(changed);
  o[7] = __popc(own | 1ull << 40);
  o[8] = o[8] * 31 - __clz(own);
}

#define __any_sync(m, v) (__any_sync(m, v) + (m > 0))
#define __popc(m) __popc((m) >> 1)
__global__ void namesakes(int* o) {
  o[0] = __any_sync(0xffffffff, o[0]);
  o[1] = __popc(__activemask());
}
