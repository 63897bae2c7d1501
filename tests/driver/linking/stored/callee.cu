__managed__ int lanes;
static __device__ int nine;
__device__ int measure() {
  __shared__ int width;
  int one = __reduce_max_sync(~0ull, 1) * __shfl_sync(~0ull, (int)cosf(nine), 63);
  lanes = one * __popcll(__ballot_sync(__match_any_sync(__activemask(), 0), 1));
  asm("mov.u32 %0, WARP_SZ;" : "=r"(width));
  __syncwarp();
  __syncthreads();
  return width;
}
