// Everyday kernels, whose accesses a compiler merges, removes, unrolls or predicates.
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <cstdio>
#include <vector>

constexpr int kBlocks = 8, kThreads = 256, kWords = 1 << 20;
struct Three { float x, y, z; };
struct Four { float a, b, c, d; };
struct __align__(16) Eight { float v[8]; };
struct __align__(8) Pair { int key; float value; };

__constant__ float weights[16];
__device__ float table[1024];

__device__ int gid() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ unsigned mix(unsigned h) { h *= 2654435761u; return h ^ (h >> 15); }

#define KERNEL(name) __global__ void name(const float* in, float* out, const int* index, int n)

KERNEL(sum_float4) { float4 v = ((const float4*)in)[gid()]; out[gid()] = v.x + v.y + v.z + v.w; }
KERNEL(three_of_float4) { float4 v = ((const float4*)in)[gid()]; out[gid()] = v.x + v.y + v.z; }
KERNEL(ends_of_float4) { float4 v = ((const float4*)in)[gid()]; out[gid()] = v.x + v.w; }
KERNEL(one_of_float4) { out[gid()] = ((const float4*)in)[gid()].y; }
KERNEL(scale_float2) {
  float2 v = ((const float2*)in)[gid()];
  ((float2*)out)[gid()] = make_float2(v.y * 2, v.x * 3);
}
KERNEL(copy_three) { ((Three*)out)[gid()] = ((const Three*)in)[gid()]; }
KERNEL(copy_four) { ((Four*)out)[gid()] = ((const Four*)in)[gid()]; }
KERNEL(copy_eight) { ((Eight*)out)[gid()] = ((const Eight*)in)[gid()]; }
KERNEL(copy_double4) { ((double4_16a*)out)[gid()] = ((const double4_16a*)in)[gid()]; }
KERNEL(pair_fields) { Pair p = ((const Pair*)in)[gid()]; out[gid()] = p.key + p.value; }
KERNEL(pixels) {
  uchar4 p = ((const uchar4*)in)[gid()];
  ((uchar4*)out)[gid()] = make_uchar4(255 - p.x, 255 - p.y, 255 - p.z, p.w);
}
KERNEL(halves) { ((__half2*)out)[gid()] = __hadd2(((const __half2*)in)[gid()], __float2half2_rn(1)); }
KERNEL(four_neighbours) {
  int i = gid() * 4;
  out[gid()] = in[i] + in[i + 1] + in[i + 2] + in[i + 3];
}
KERNEL(stencil) {
  int i = gid();
  if (i > 0 && i < n - 1) out[i] = in[i - 1] + in[i] + in[i + 1];
}
KERNEL(grid_stride) { for (int i = gid(); i < n * 5; i += gridDim.x * blockDim.x) out[i] += in[i]; }
KERNEL(gather) { out[gid()] = in[index[gid()]]; }
KERNEL(scatter_shorts) { ((short*)out)[index[gid()]] = gid(); }
KERNEL(accumulate_in_memory) { for (int k = 0; k < n / 200; ++k) out[gid()] += in[k * 2048 + gid()]; }
__global__ void accumulate_restrict(const float* __restrict__ in, float* __restrict__ out, const int* index, int n) {
  for (int k = 0; k < n / 200; ++k) out[gid()] += in[k * 2048 + gid()];
}
KERNEL(read_twice) { out[gid()] = in[gid()]; out[gid() + 4096] = in[gid()] * 2; }
KERNEL(read_after_other_type) { out[gid()] = index[gid()]; out[gid() + 4096] = index[gid()] * 2; }
KERNEL(both_arms_store) {
  if (threadIdx.x & 1) out[gid()] = in[gid()] * 2; else out[gid()] = in[gid() + 4096] + 1;
}
KERNEL(arms_store_apart) {
  if (threadIdx.x % 3 == 0) out[gid()] = 1; else out[gid() + 4096] = in[gid()];
}
KERNEL(ragged_rows) {
  float sum = 0;
  for (int k = 0; k < index[gid()] % 13; ++k) sum += in[gid() * 16 + k];
  out[gid()] = sum;
}
KERNEL(binary_search) {
  int low = 0, high = n, key = index[gid()];
  while (low < high) {
    int middle = (low + high) / 2;
    if (in[middle] < key) low = middle + 1; else high = middle;
  }
  out[gid()] = low;
}
KERNEL(constants_and_tables) { out[gid()] = weights[threadIdx.x % 16] * table[mix(gid()) % 1024] + __ldg(in + gid()); }
KERNEL(local_array) {
  float cells[32];
  for (int k = 0; k < 32; ++k) cells[k] = in[k * 2048 + gid()];
  out[gid()] = cells[index[gid()] % 32];
}
KERNEL(tree_reduction) {
  __shared__ float s[kThreads];
  s[threadIdx.x] = in[gid()];
  __syncthreads();
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    if (threadIdx.x < step) s[threadIdx.x] += s[threadIdx.x + step];
    __syncthreads();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = s[0];
}
KERNEL(interleaved_reduction) {
  __shared__ float s[kThreads];
  s[threadIdx.x] = in[gid()];
  __syncthreads();
  for (int step = 1; step < kThreads; step *= 2) {
    int i = 2 * step * threadIdx.x;
    if (i < kThreads) s[i] += s[i + step];
    __syncthreads();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = s[0];
}
KERNEL(shuffle_reduction) {
  __shared__ float partial[8];
  float v = in[gid()];
  for (int d = 16; d; d /= 2) v += __shfl_down_sync(~0u, v, d);
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = v;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int w = 1; w < 8; ++w) v += partial[w];
    out[blockIdx.x] = v;
  }
}
KERNEL(scan) {
  __shared__ int s[kThreads];
  s[threadIdx.x] = index[gid()];
  __syncthreads();
  for (int d = 1; d < kThreads; d *= 2) {
    int other = threadIdx.x >= d ? s[threadIdx.x - d] : 0;
    __syncthreads();
    s[threadIdx.x] += other;
    __syncthreads();
  }
  out[gid()] = s[threadIdx.x];
}
KERNEL(shared_stencil) {
  __shared__ float s[kThreads + 6];
  s[threadIdx.x + 3] = in[gid() + 3];
  if (threadIdx.x < 3) {
    s[threadIdx.x] = in[gid()];
    s[threadIdx.x + kThreads + 3] = in[gid() + kThreads + 3];
  }
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 7; ++k) sum += s[threadIdx.x + k];
  out[gid()] = sum;
}
KERNEL(bodies) {
  __shared__ float4 s[kThreads];
  float4 me = s[threadIdx.x] = ((const float4*)in)[gid()];
  __syncthreads();
  float pull = 0;
  for (int j = 0; j < kThreads; ++j) {
    float4 b = s[j];
    pull += b.w * rsqrtf((b.x - me.x) * (b.x - me.x) + (b.y - me.y) * (b.y - me.y) + b.z * b.z + 1);
  }
  out[gid()] = pull;
}
KERNEL(shared_sweep) {
  extern __shared__ float dynamic[];
  dynamic[threadIdx.x] = in[gid()];
  __syncthreads();
  float sum = 0;
  for (int j = 0; j < n / 10 + 3; ++j) sum += dynamic[j] * threadIdx.x;
  out[gid()] = sum;
}
KERNEL(shared_three) {
  __shared__ Three s[kThreads];
  s[threadIdx.x] = ((const Three*)in)[gid()];
  __syncthreads();
  Three t = s[kThreads - 1 - threadIdx.x];
  out[gid()] = t.x * t.y + t.z;
}
KERNEL(shared_four) {
  __shared__ Four s[kThreads];
  s[threadIdx.x] = {in[gid()], 1, 2, float(n)};
  __syncthreads();
  Four t = s[threadIdx.x ^ 5];
  out[gid()] = t.a * t.b + t.c * t.d;
}
KERNEL(shared_bytes) {
  __shared__ unsigned char s[4096];
  for (int i = threadIdx.x; i < 4096; i += kThreads) s[i] = index[i];
  __syncthreads();
  out[gid()] = s[threadIdx.x * 16] + s[index[gid()]];
}
KERNEL(histogram) {
  __shared__ int bins[64];
  if (threadIdx.x < 64) bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[index[gid()] % 64], 1);
  __syncthreads();
  if (threadIdx.x < 64) atomicAdd((int*)out + threadIdx.x, bins[threadIdx.x]);
}
KERNEL(branch_two_loops) {
  float x = gid();
  if (threadIdx.x % 4 == 0) for (int i = 0; i < n; ++i) x = x * 0.5f + 1;
  else for (int i = 0; i < n; ++i) x = x * x * 0.25f - 1;
  out[gid()] = x;
}
KERNEL(branch_collatz) {
  unsigned x = gid() + 1, steps = 0;
  for (; x != 1; ++steps) x = x & 1 ? 3 * x + 1 : x / 2;
  out[gid()] = steps;
}
KERNEL(branch_inside_loop) {
  float x = gid();
  for (int i = 0; i < n / 4; ++i)
    if (mix(gid() + i) % 4 == 0)
      for (int k = 0; k < 24; ++k) x = x * x * 0.1f + 0.3f;
  out[gid()] = x;
}
__device__ __noinline__ float descend(const float* in, unsigned node, int depth) {
  if (depth == 0 || mix(node) % 5 == 0) return in[node % 4096];
  return descend(in, 2 * node, depth - 1) * descend(in, 2 * node + 1, depth - 1);
}
KERNEL(recursion) { out[gid()] = descend(in, gid(), 3); }

// These run as 16 by 16 threads.
template <int pad> __device__ void transpose(const float* in, float* out) {
  __shared__ float tile[16][16 + pad];
  tile[threadIdx.y][threadIdx.x] = in[(blockIdx.y * 16 + threadIdx.y) * 64 + blockIdx.x * 16 + threadIdx.x];
  __syncthreads();
  out[(blockIdx.x * 16 + threadIdx.y) * 64 + blockIdx.y * 16 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
KERNEL(transpose_plain) { transpose<0>(in, out); }
KERNEL(transpose_padded) { transpose<1>(in, out); }
KERNEL(product_naive) {
  int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += in[row * n + k] * in[k * n + column];
  out[row * n + column] = sum;
}
KERNEL(product_tiled) {
  __shared__ float a[16][16], b[16][16];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + y, column = blockIdx.x * 16 + x;
  float sum = 0;
  for (int base = 0; base < n; base += 16) {
    a[y][x] = in[row * n + base + x];
    b[y][x] = in[(base + y) * n + column];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += a[y][k] * b[k][x];
    __syncthreads();
  }
  out[row * n + column] = sum;
}

int main() {
  std::vector<float> numbers(kWords);
  std::vector<int> indices(kWords);
  for (unsigned i = 0; i < kWords; ++i) numbers[i] = i, indices[i] = (i * 2654435761u >> 13) % 4096;
  float *in, *out;
  int* index;
  cudaMalloc(&in, kWords * 4), cudaMalloc(&out, kWords * 4), cudaMalloc(&index, kWords * 4);
  cudaMemcpy(in, numbers.data(), kWords * 4, cudaMemcpyHostToDevice);
  cudaMemcpy(index, indices.data(), kWords * 4, cudaMemcpyHostToDevice);
  cudaMemset(out, 0, kWords * 4);
  using Kernel = void (*)(const float*, float*, const int*, int);
  for (Kernel kernel : std::vector<Kernel>{
           sum_float4, three_of_float4, ends_of_float4, one_of_float4, scale_float2, copy_three,
           copy_four, copy_eight, copy_double4, pair_fields, pixels, halves, four_neighbours,
           stencil, grid_stride, gather, scatter_shorts, accumulate_in_memory, accumulate_restrict,
           read_twice, read_after_other_type, both_arms_store, arms_store_apart, ragged_rows,
           binary_search, constants_and_tables, local_array, tree_reduction, interleaved_reduction,
           shuffle_reduction, scan, shared_stencil, bodies, shared_sweep, shared_three, shared_four,
           shared_bytes, histogram, branch_two_loops, branch_collatz, branch_inside_loop, recursion})
    kernel<<<kBlocks, kThreads, 1024>>>(in, out, index, 2000);
  for (Kernel kernel : {transpose_plain, transpose_padded, product_naive, product_tiled})
    kernel<<<dim3(4, 4), dim3(16, 16)>>>(in, out, index, 64);
  std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
