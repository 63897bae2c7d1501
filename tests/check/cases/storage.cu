// A line that ends in `finds RULE` must have that finding, and no other line may have any.
constexpr auto everyone = ~0ull;

__global__ void rows(int* p) {
  __shared__ int stage[8][32];  // finds array-size
  stage[threadIdx.x / warpSize][threadIdx.x % warpSize] = p[0];
}
__device__ void clear(int* slots) { slots[threadIdx.x % warpSize] = 0; }
__global__ void viaPointer() {
  __shared__ int slots[32];  // finds array-size
  clear(slots);
}
__global__ void perWave(int* p) {
  __shared__ int partial[256 / 64];  // finds array-size
  partial[threadIdx.x / warpSize] = p[0];
}
__global__ void dynamic() {
  extern __shared__ float line[];  // finds array-size
  line[threadIdx.x] = 0;
}
__global__ void tail(int* p) {
  __shared__ int s[256];
  int t = threadIdx.x;
  for (int d = blockDim.x / 2; d > warpSize; d >>= 1) {
    if (t < d) s[t] += s[t + d];
    __syncthreads();
  }
  if (t < warpSize) {
    volatile int* v = s;
    v[t] += v[t + 32];  // finds lockstep-tail
    v[t] += v[t + 16];
    v[t] += v[t + 8];
    v[t] += v[t + 4];
    v[t] += v[t + 2];
    v[t] += v[t + 1];
  }
}
__global__ void wideTail(int* p) {
  __shared__ volatile int s[128];
  int t = threadIdx.x;
  if (t < 64) {
    s[t] += s[t + 64];
    s[t] += s[t + 32];  // finds lockstep-exchange
  }
}

__global__ void sum(int* p) {
  int v = p[threadIdx.x];
  for (int d = warpSize / 2; d; d /= 2) v += __shfl_down_sync(everyone, v, d);
  p[0] = v;
}
__global__ void rowPerWarp(int* p, int cols) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize;
  for (int c = threadIdx.x % warpSize; c < cols; c += warpSize) p[row * cols + c] *= 2;
}

void launch(int* p, int n) {
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  perWave<<<1, 256>>>(p);
  dynamic<<<1, device.warpSize, 32 * sizeof(float)>>>();
  sum<<<1, 96>>>(p);  // finds partial-warp
  dim3 block;
  block.x = device.warpSize;
  block.y = 24;  // finds block-too-large
  sum<<<1, block>>>(p);
  int perBlock = 256 / 32;  // finds host-warp-count
  rowPerWarp<<<(n + perBlock - 1) / perBlock, 256>>>(p, n);
}
