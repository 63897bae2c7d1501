__device__ int other_width() { return warpSize; }
__device__ int seen;

template <class T> __global__ void report() { seen = __shfl_sync(~0ull, T(warpSize), 0); }

int run_b() {
  report<int><<<1, 64>>>();
  return cudaDeviceSynchronize();
}
