// A line that ends in `finds RULE` must have that finding, and no other line may have any.
constexpr auto everyone = ~0ull;

__device__ int warpSum(int v) {
  for (int d = warpSize >> 1; d; d >>= 1) v += __shfl_xor_sync(everyone, v, d);
  return v;
}
__device__ int laneId() { return threadIdx.x & 0x1f; }  // finds lane-arithmetic
__global__ void viaHelper(int* p) {
  int sum = warpSum(p[threadIdx.x]);
  if (!laneId()) atomicAdd(p, sum);
}
template <int Lanes> __global__ void viaTemplate(int* p) {
  int any = __any_sync(everyone, p[threadIdx.x]);
  if (threadIdx.x % Lanes == 0) p[threadIdx.x / Lanes] = any;
}
__global__ void normalise(int* p, int n) {
  int row = threadIdx.x >> 5;  // finds lane-arithmetic
  int lane = threadIdx.x & 31;
  p[row * n + lane] /= warpSum(p[row * n + lane]);
}
__global__ void lastLane(int* p) {
  int lane = threadIdx.x % warpSize, v = p[lane];
  for (int d = 1; d < warpSize; d *= 2) {
    int below = __shfl_up_sync(everyone, v, d);
    if (lane >= d) v += below;
  }
  if (lane == 31) p[0] = v;  // finds lane-arithmetic
}
__global__ void firstWarp(int* p) {
  if (threadIdx.x < 32) p[threadIdx.x] = warpSum(p[threadIdx.x]);  // finds lane-arithmetic
}
__global__ void wave(int* p) {
  int votes = __popcll(__ballot_sync(everyone, p[threadIdx.x]));
  if ((threadIdx.x & 63) == 0) atomicAdd(p, votes);  // finds lane-arithmetic
}
__global__ void stride(int* p, int n) {
  int sum = 0;
  for (int i = threadIdx.x % warpSize; i < n; i += 32) sum += p[i];  // finds mixed-warp-size
  p[0] = warpSum(sum);
}
__global__ void tiles(int* p, int n) {
  int lane = threadIdx.x % warpSize, sum = 0;
  for (int base = 0; base < n; base += 32) sum += p[base + lane];  // finds mixed-warp-size
  p[0] = warpSum(sum);
}
__global__ void slots(int* p) {
  int sum = warpSum(p[threadIdx.x]);
  if (threadIdx.x % warpSize == 0) p[threadIdx.x >> 5] = sum;  // finds mixed-warp-size
}
__global__ void warpCount(int* p) {
  __shared__ int partial[32];
  partial[threadIdx.x / warpSize] = warpSum(p[threadIdx.x]);
  __syncthreads();
  for (int w = 0; w < blockDim.x / 32; w++) p[0] += partial[w];  // finds mixed-warp-size
}

__device__ float unrolled(float v) {
  v += __shfl_down_sync(everyone, v, 16);  // finds shuffle-ladder
  v += __shfl_down_sync(everyone, v, 8);
  v += __shfl_down_sync(everyone, v, 4);
  v += __shfl_down_sync(everyone, v, 2);
  v += __shfl_down_sync(everyone, v, 1);
  return v;
}
template <class T> __device__ T scan(T v) {
  for (int d = 1; d < 32; d <<= 1) {  // finds shuffle-ladder
    T below = __shfl_up_sync(everyone, v, d);
    if (threadIdx.x % warpSize >= d) v += below;
  }
  return v;
}
__global__ void byExponent(int* p) {
  int v = p[threadIdx.x];
  for (int i = 0; i < 5; ++i) v += __shfl_xor_sync(everyone, v, 1 << i);  // finds shuffle-ladder
  if (threadIdx.x % warpSize == 0) atomicAdd(p, v);
}
__global__ void whileLoop(int* p) {
  int v = p[threadIdx.x], d = 32;  // finds shuffle-ladder
  while (d > 0) {
    v += __shfl_down_sync(everyone, v, d);
    d /= 2;
  }
  p[0] = v;
}
__global__ void broadcast(int* p) {
  p[0] = __shfl_sync(everyone, p[threadIdx.x], 31);  // finds shuffle-source
}
__global__ void visit(int* p) {
  for (int j = 0; j < 32; j++) p[j] += __shfl_sync(everyone, p[threadIdx.x], j);  // finds shuffle-source
}
__global__ void leader(int* p) {
  int base = 0;
  if (threadIdx.x % 32 == 0) base = atomicAdd(p, 32);  // finds shuffle-width
  p[threadIdx.x] = __shfl_sync(everyone, base, 0);
}
__global__ void narrowWidth(int* p) {
  int v = p[threadIdx.x];
  for (int d = warpSize / 2; d; d /= 2) v += __shfl_down_sync(everyone, v, d, 32);  // finds shuffle-width
  if (threadIdx.x % warpSize == 0) p[threadIdx.x / warpSize] = v;
}

int main() {
  viaTemplate<32><<<1, 128>>>(nullptr);  // finds lane-arithmetic
}
