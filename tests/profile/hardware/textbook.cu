// Kernels of the kinds found in textbooks and applications.
#include <cooperative_groups.h>
#include <cuda_runtime.h>

#include <cstdio>
#include <vector>

constexpr int kBlocks = 6, kThreads = 192, kWords = 1 << 20;
struct Particle { float3 position, velocity; float mass; };
struct __align__(16) Sphere { float x, y, z, radius; };
struct Buffers { const float* in; float* out; int count; };

__constant__ float taps[9];

__device__ int gid() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ unsigned mix(unsigned h) { h *= 2654435761u; return h ^ (h >> 15); }

#define KERNEL(name) __global__ void name(const float* in, float* out, const int* index, int n)

KERNEL(saxpy) { if (gid() < n) out[gid()] = 2 * in[gid()] + out[gid()]; }
KERNEL(reverse_doubles) { if (gid() < n) ((double*)out)[n - 1 - gid()] = ((const double*)in)[gid()]; }
KERNEL(move_particles) {
  Particle& p = ((Particle*)out)[gid()];
  p.position.x += p.velocity.x, p.position.y += p.velocity.y, p.position.z += p.velocity.z;
}
KERNEL(advance_float4) {
  float4 p = ((float4*)out)[gid()], v = ((const float4*)in)[gid()];
  p.x += v.x * 0.1f, p.y += v.y * 0.1f, p.z += v.z * 0.1f;
  ((float4*)out)[gid()] = p;
}
KERNEL(complex_product) {
  double2 a = ((const double2*)in)[gid()], b = ((const double2*)in)[index[gid()]];
  ((double2*)out)[gid()] = make_double2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}
KERNEL(nearest_sphere) {
  float best = 1e30f;
  for (int k = 0; k < n / 100; ++k) {
    Sphere s = ((const Sphere*)in)[k];
    float d = (s.x - gid()) * (s.x - gid()) + s.y * s.y + s.z * s.z;
    if (d < best) best = d - s.radius;
  }
  out[gid()] = best;
}
KERNEL(grey) {
  uchar3 p = ((const uchar3*)in)[gid()];
  ((unsigned char*)out)[gid()] = (p.x * 77 + p.y * 150 + p.z * 29) >> 8;
}
KERNEL(edges_int2) { int2 e = ((const int2*)index)[gid()]; out[gid()] = in[e.x] - in[e.y]; }
KERNEL(convolve) {
  float sum = 0;
  for (int k = -4; k <= 4; ++k)
    if (gid() + k >= 0 && gid() + k < n) sum += taps[k + 4] * in[gid() + k];
  out[gid()] = sum;
}
KERNEL(sparse_rows) {
  float sum = 0;
  int first = gid() * 8, last = first + index[gid()] % 8;
  for (int k = first; k < last; ++k) sum += in[k] * in[index[k]];
  out[gid()] = sum;
}
KERNEL(long_sparse_rows) {
  float sum = 0;
  for (int k = index[gid()] % 32; k < index[gid() + 1] % 64 + 32; ++k) sum += in[gid() * 96 + k];
  out[gid()] = sum;
}
KERNEL(row_per_warp) {
  float sum = 0;
  for (int k = threadIdx.x % 32; k < n; k += 32) sum += in[gid() / 32 * n + k];
  for (int d = 16; d; d /= 2) sum += __shfl_xor_sync(-1, sum, d);
  if (threadIdx.x % 32 == 0) out[gid() / 32] = sum;
}
KERNEL(chase) {
  int at = gid();
  for (int hops = 0; hops < 50 && at % 7; ++hops) at = index[at];
  out[gid()] = at;
}
KERNEL(compact) { if (index[gid()] % 3 == 0) out[gid() * 2] = in[gid()]; }
KERNEL(relu) { if (index[gid()] > 2000) out[gid()] = in[gid()]; else out[gid()] = 0; }
KERNEL(four_ways) {
  switch (index[gid()] % 4) {
    case 0: out[gid()] = expf(in[gid()]); break;
    case 1: out[gid()] = in[gid() + 1] * in[gid() + 2]; break;
    case 2: out[gid()] = sqrtf(in[2 * gid()]); break;
    default: break;
  }
}
__global__ void by_struct(Buffers b) { if (gid() < b.count) b.out[gid()] = b.in[gid() / 3]; }
KERNEL(sequential_addressing) {
  extern __shared__ float part[];
  part[threadIdx.x] = in[gid()] + in[gid() + n];
  __syncthreads();
  if (threadIdx.x < 64) part[threadIdx.x] += part[threadIdx.x + 64] + part[threadIdx.x + 128];
  __syncthreads();
  if (threadIdx.x < 32) {
    volatile float* v = part;
    for (int d = 32; d; d /= 2) v[threadIdx.x] += v[threadIdx.x + d];
  }
  if (threadIdx.x == 0) out[blockIdx.x] = part[0];
}
KERNEL(modulo_reduction) {
  __shared__ int s[256];
  s[threadIdx.x] = index[gid()];
  __syncthreads();
  for (unsigned d = 1; d < blockDim.x; d *= 2) {
    if (threadIdx.x % (2 * d) == 0 && threadIdx.x + d < blockDim.x) s[threadIdx.x] += s[threadIdx.x + d];
    __syncthreads();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = s[0];
}
KERNEL(bitonic) {
  __shared__ int s[128];
  int t = threadIdx.x;
  if (t < 128) s[t] = index[gid()];
  __syncthreads();
  for (int k = 2; k <= 128; k *= 2)
    for (int j = k / 2; j > 0; j /= 2) {
      if (t < 128 && (t ^ j) > t && (s[t] > s[t ^ j]) == !(t & k)) {
        int kept = s[t];
        s[t] = s[t ^ j], s[t ^ j] = kept;
      }
      __syncthreads();
    }
  if (t < 128) out[gid()] = s[t];
}
KERNEL(butterfly) {
  __shared__ float2 s[2 * kThreads + 128];
  s[threadIdx.x] = s[threadIdx.x + kThreads] = ((const float2*)in)[gid()];
  for (int half = 1; half <= 64; half *= 2) {
    __syncthreads();
    int i = threadIdx.x / half * 2 * half + threadIdx.x % half;
    float2 a = s[i], b = s[i + half];
    s[i] = make_float2(a.x + b.x, a.y + b.y), s[i + half] = make_float2(a.x - b.x, a.y - b.y);
  }
  __syncthreads();
  ((float2*)out)[gid()] = s[threadIdx.x];
}
KERNEL(table_of_shorts) {
  __shared__ short table[1024];
  for (int i = threadIdx.x; i < 1024; i += blockDim.x) table[i] = i;
  __syncthreads();
  out[gid()] = table[index[gid()] % 1024];
}
KERNEL(private_rows) {
  __shared__ float rows[kThreads][12];
  for (int k = 0; k < 12; ++k) rows[threadIdx.x][k] = in[k * n + gid()];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 12; ++k) sum += rows[(threadIdx.x + 1) % kThreads][k];
  out[gid()] = sum;
}
KERNEL(tile_sum) {
  namespace cg = cooperative_groups;
  auto tile = cg::tiled_partition<16>(cg::this_thread_block());
  float v = in[gid()];
  for (int d = 8; d; d /= 2) v += tile.shfl_down(v, d);
  if (tile.thread_rank() == 0) out[gid() / 16] = v;
}
KERNEL(branch_escape) {
  float x = 0, y = 0, cx = gid() % 48 / 16.0f - 2, cy = gid() / 48 / 12.0f - 1;
  int i = 0;
  for (; i < n && x * x + y * y < 4; ++i) {
    float next = x * x - y * y + cx;
    y = 2 * x * y + cy, x = next;
  }
  out[gid()] = i;
}
KERNEL(branch_three_ways) {
  float x = in[gid()];
  if (threadIdx.x % 8 == 0) for (int i = 0; i < n; ++i) x = x * x + 0.1f;
  else if (threadIdx.x % 8 < 3) for (int i = 0; i < 2 * n; ++i) x = x * 0.9f + 3;
  else for (int i = 0; i < n / 2; ++i) x = fmaf(x, -x, 2);
  out[gid()] = x;
}
KERNEL(branch_primes) {
  int number = 100003 + 2 * gid(), d = 3;
  while (d * d <= number && number % d) d += 2;
  out[gid()] = d;
}
KERNEL(branch_ragged_unrolled) {
  float x = gid();
  for (int i = 0; i < index[gid()] % 500; ++i) x = x * 0.5f + 1;
  out[gid()] = x;
}

// These run as 32 by 8 threads.
KERNEL(transpose_naive) {
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
  out[x * n + y] = in[y * n + x];
}
KERNEL(transpose_by_rows) {
  __shared__ float tile[32][32];
  for (int j = 0; j < 32; j += 8)
    tile[threadIdx.y + j][threadIdx.x] = in[(blockIdx.y * 32 + threadIdx.y + j) * n + blockIdx.x * 32 + threadIdx.x];
  __syncthreads();
  for (int j = 0; j < 32; j += 8)
    out[(blockIdx.x * 32 + threadIdx.y + j) * n + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y + j];
}
KERNEL(heat) {
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, i = y * n + x;
  if (x > 0 && y > 0 && x < n - 1 && y < 31) out[i] = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] - 4 * in[i];
}
KERNEL(blur_with_halo) {
  __shared__ float tile[10][34];
  for (int i = threadIdx.y * 32 + threadIdx.x; i < 340; i += 256)
    tile[i / 34][i % 34] = in[(blockIdx.y * 8 + i / 34) * n + blockIdx.x * 32 + i % 34];
  __syncthreads();
  float sum = 0;
  for (int dy = 0; dy < 3; ++dy)
    for (int dx = 0; dx < 3; ++dx) sum += tile[threadIdx.y + dy][threadIdx.x + dx];
  out[(blockIdx.y * 8 + threadIdx.y) * n + blockIdx.x * 32 + threadIdx.x] = sum;
}
KERNEL(product_in_registers) {
  __shared__ float a[8][32], b[8][128];
  float c[4][4] = {};
  for (int base = 0; base < n; base += 8) {
    a[threadIdx.y][threadIdx.x] = in[threadIdx.x * n + base + threadIdx.y];
    for (int j = 0; j < 4; ++j) b[threadIdx.y][threadIdx.x + 32 * j] = in[(base + threadIdx.y) * n + threadIdx.x + 32 * j];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 8; ++k)
      for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 4; ++j) c[i][j] += a[k][threadIdx.y * 4 + i] * b[k][threadIdx.x * 4 + j];
    __syncthreads();
  }
  for (int i = 0; i < 4; ++i)
    for (int j = 0; j < 4; ++j) out[(threadIdx.y * 4 + i) * n + threadIdx.x * 4 + j] = c[i][j];
}

int main() {
  std::vector<float> numbers(kWords);
  std::vector<int> indices(kWords);
  for (unsigned i = 0; i < kWords; ++i) {
    unsigned h = i * 2654435761u;
    numbers[i] = i, indices[i] = (h ^ h >> 15) * 2246822519u >> 20;
  }
  float *in, *out;
  int* index;
  cudaMalloc(&in, kWords * 4), cudaMalloc(&out, kWords * 4), cudaMalloc(&index, kWords * 4);
  cudaMemcpy(in, numbers.data(), kWords * 4, cudaMemcpyHostToDevice);
  cudaMemcpy(index, indices.data(), kWords * 4, cudaMemcpyHostToDevice);
  cudaMemset(out, 0, kWords * 4);
  for (auto kernel : {saxpy, reverse_doubles, move_particles, advance_float4, complex_product,
                      nearest_sphere, grey, edges_int2, convolve, sparse_rows, long_sparse_rows,
                      row_per_warp, chase, compact, relu, four_ways, sequential_addressing,
                      modulo_reduction, bitonic, butterfly, table_of_shorts, private_rows, tile_sum,
                      branch_escape, branch_three_ways, branch_primes, branch_ragged_unrolled})
    kernel<<<kBlocks, kThreads, 1024>>>(in, out, index, 1000);
  by_struct<<<kBlocks, 100>>>({in, out, 555});
  for (auto kernel : {transpose_naive, transpose_by_rows, heat, blur_with_halo, product_in_registers})
    kernel<<<dim3(4, 4), dim3(32, 8)>>>(in, out, index, 120);
  std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
