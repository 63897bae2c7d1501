// Correct programs whose order is hard to see. Each checks its result and aborts if it is wrong.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_pipeline.h>

#include <algorithm>
#include <cstdlib>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <numeric>

#include "cases.h"

namespace cg = cooperative_groups;

static void expect(bool right) {
  if (!right) abort();
}

static int sum_of(const int* memory, size_t count) {
  auto host = fetch(memory, count);
  return std::accumulate(host.begin(), host.end(), 0);
}

__global__ void groups(const int* in, int* out) {
  auto block = cg::this_thread_block();
  int value = in[threadIdx.x];
  if (value & 1) {
    auto odd = cg::coalesced_threads();
    int sum = cg::inclusive_scan(odd, value);
    if (odd.thread_rank() == odd.size() - 1) atomicAdd(out, sum);
  }
  auto tile = cg::tiled_partition<16>(block);
  auto alike = cg::labeled_partition(tile, value % 4);
  int sum = cg::reduce(alike, value & 1 ? 0 : value, cg::plus<int>());
  if (alike.thread_rank() == 0) atomicAdd(out, sum);
}
CASE(partitions) {
  int *in = numbers(128), *out = zeros(1);
  groups<<<1, 128>>>(in, out);
  expect(sum_of(out, 1) == sum_of(in, 128));
}

__global__ void block_primitives(int* data, int* total, int valid) {
  using Sort = cub::BlockRadixSort<int, 128, 2>;
  using Scan = cub::BlockScan<int, 128>;
  using Reduce = cub::BlockReduce<int, 128>;
  __shared__ union {
    Sort::TempStorage sort;
    Scan::TempStorage scan;
    Reduce::TempStorage reduce;
  } storage;
  int keys[2] = {data[2 * threadIdx.x], data[2 * threadIdx.x + 1]}, before;
  Sort(storage.sort).Sort(keys, 0, 8);
  __syncthreads();
  Scan(storage.scan).ExclusiveSum(keys[0] + keys[1], before);
  __syncthreads();
  int sum = Reduce(storage.reduce).Sum(before, valid);
  data[2 * threadIdx.x] = keys[0], data[2 * threadIdx.x + 1] = keys[1];
  if (threadIdx.x == 0) *total = sum;
}
CASE(cub_block) {
  int* data = numbers(256);
  block_primitives<<<1, 128>>>(data, unwritten(1), 77);
  auto sorted = fetch(data, 256);
  expect(std::is_sorted(sorted.begin(), sorted.end()));
}

__global__ void double_buffer(const int* in, int* out) {
  __shared__ __align__(16) int tiles[2][256];
  int sum = 0, at = threadIdx.x * 4;
  __pipeline_memcpy_async(&tiles[0][at], in + at, 16);
  __pipeline_commit();
  for (int tile = 0; tile < 4; ++tile) {
    if (tile < 3) __pipeline_memcpy_async(&tiles[(tile + 1) % 2][at], in + (tile + 1) * 256 + at, 16);
    __pipeline_commit();
    __pipeline_wait_prior(1);
    __syncthreads();
    for (int i = threadIdx.x; i < 256; i += 64) sum += tiles[tile % 2][i];
    __syncthreads();
  }
  cg::memcpy_async(cg::this_thread_block(), tiles[0], in + 1024, 256 * sizeof(int));
  cg::wait(cg::this_thread_block());
  for (int i = 0; i < 4; ++i) sum += tiles[0][255 - at - i];
  atomicAdd(out, sum);
}
CASE(async_copies) {
  int *in = numbers(1280), *out = zeros(1);
  double_buffer<<<1, 64>>>(in, out);
  expect(sum_of(out, 1) == sum_of(in, 1280));
}

__global__ void producer_and_consumer(const int* in, int* out) {
  __shared__ int buffer[64];
  for (int round = 0; round < 3; ++round) {
    if (threadIdx.x < 64) {
      if (round) asm volatile("bar.sync 2, 128;");
      buffer[threadIdx.x] = in[round * 64 + threadIdx.x];
      asm volatile("bar.arrive 1, 128;");
    } else {
      asm volatile("bar.sync 1, 128;");
      atomicAdd(out, buffer[127 - threadIdx.x]);
      if (round < 2) asm volatile("bar.arrive 2, 128;");
    }
  }
}
CASE(named_barriers) {
  int *in = numbers(192), *out = zeros(1);
  producer_and_consumer<<<1, 128>>>(in, out);
  expect(sum_of(out, 1) == sum_of(in, 192));
}

__global__ void split_barrier(const int* in, int* out) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ int values[128];
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  __syncthreads();
  for (int round = 0; round < 2; ++round) {
    values[threadIdx.x] = in[round * 128 + threadIdx.x];
    barrier.wait(barrier.arrive());
    atomicAdd(out, values[127 - threadIdx.x]);
    barrier.arrive_and_wait();
  }
}
CASE(arrive_and_wait) {
  int *in = numbers(256), *out = zeros(1);
  split_barrier<<<1, 128>>>(in, out);
  expect(sum_of(out, 1) == sum_of(in, 256));
}

using Atomic = cuda::atomic_ref<int, cuda::thread_scope_device>;
__global__ void queue(const int* in, int* slots, int* ready, int* ends, int* out) {
  if (threadIdx.x >= 64) {
    int at = atomicAdd(ends, 1);
    slots[at] = in[blockIdx.x * 64 + threadIdx.x - 64];
    Atomic(ready[at]).store(1, cuda::memory_order_release);
  } else {
    int at = atomicAdd(ends + 1, 1);
    while (!Atomic(ready[at]).load(cuda::memory_order_acquire)) continue;
    atomicAdd(out, slots[at]);
  }
}
CASE(release_and_acquire_queue) {
  int *in = numbers(128), *out = zeros(1);
  queue<<<2, 128>>>(in, unwritten(128), zeros(128), zeros(2), out);
  expect(sum_of(out, 1) == sum_of(in, 128));
}

struct Node {
  int value, next;
};
__global__ void push_and_peek(Node* nodes, int* head, int* out) {
  int me = blockIdx.x * blockDim.x + threadIdx.x + 1, old = atomicAdd(head, 0), seen;
  nodes[me].value = 1;
  do {
    nodes[me].next = seen = old;
    __threadfence();
  } while ((old = atomicCAS(head, seen, me)) != seen);
  __threadfence();
  if (old) atomicAdd(out, nodes[old].value);
}
CASE(lock_free_stack) {
  int* out = zeros(1);
  push_and_peek<<<3, 64>>>(unwritten<Node>(193), zeros(1), out);
  expect(sum_of(out, 1) == 191);
}

__global__ void add_one(int* out, const int* in) { out[threadIdx.x] = in[threadIdx.x] + 1; }
CASE(streams_and_events) {
  cudaStream_t first, second;
  cudaEvent_t done;
  cudaStreamCreate(&first), cudaStreamCreate(&second), cudaEventCreate(&done);
  int *a = unwritten(64), *b, *pinned;
  cudaMallocHost(&pinned, 256);
  cudaMemsetAsync(a, 0, 256, first);
  cudaMallocAsync(&b, 256, first);
  add_one<<<1, 64, 0, first>>>(b, a);
  cudaEventRecord(done, first);
  cudaStreamWaitEvent(second, done);
  add_one<<<1, 64, 0, second>>>(a, b);
  cudaFreeAsync(b, second);
  cudaMemcpyAsync(pinned, a, 256, cudaMemcpyDeviceToHost, second);
  cudaStreamSynchronize(second);
  expect(pinned[63] == 2);
}

__global__ void pitched_sum(const int* in, size_t pitch, int* out) {
  atomicAdd(out, __ldg(in + threadIdx.y * pitch / sizeof(int) + threadIdx.x));
}
CASE(pitched_rows) {
  std::vector<int> host(50, 3);
  int *in, *out = zeros(1);
  size_t pitch;
  cudaMallocPitch(&in, &pitch, 40, 5);
  cudaMemcpy2D(in, pitch, host.data(), 40, 40, 5, cudaMemcpyHostToDevice);
  pitched_sum<<<1, dim3(10, 5)>>>(in, pitch, out);
  expect(sum_of(out, 1) == 150);
}

CASE(captured_graph) {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  int *a = unwritten(64), *b = unwritten(64);
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMemsetAsync(a, 0, 256, stream);
  add_one<<<1, 64, 0, stream>>>(b, a);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&ready, graph, 0);
  for (int i = 0; i < 2; ++i) cudaGraphLaunch(ready, stream);
  cudaStreamSynchronize(stream);
  expect(sum_of(b, 64) == 64);
}

__global__ void own_grid_barrier(int* values, volatile int* arrived, int* out) {
  values[blockIdx.x * 64 + threadIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    atomicAdd((int*)arrived, 1);
    while (*arrived < gridDim.x) continue;
    __threadfence();
  }
  __syncthreads();
  atomicAdd(out, values[(blockIdx.x + 1) % gridDim.x * 64 + threadIdx.x]);
}
CASE(blocks_wait_for_later_blocks) {
  int* out = zeros(1);
  own_grid_barrier<<<4, 64>>>(unwritten(256), zeros(1), out);
  expect(sum_of(out, 1) == 256);
}

__global__ void await(volatile int* flag, const int* data, int* out) {
  while (!*flag) continue;
  __threadfence();
  *out = *data;
}
CASE(kernel_waits_for_the_host) {
  int *flag, *out = zeros(1), *data = numbers(1, 0, 7);
  cudaHostAlloc(&flag, sizeof(int), cudaHostAllocMapped);
  *flag = 0;
  await<<<1, 1>>>(flag, data, out);
  *(volatile int*)flag = 1;
  cudaDeviceSynchronize();
  expect(sum_of(out, 1) == 7);
}

__global__ void sample(cudaTextureObject_t texture, int* out) { atomicAdd(out, tex1Dfetch<int>(texture, threadIdx.x)); }
CASE(texture_fetch) {
  int *in = numbers(60), *out = zeros(1);
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {in, cudaCreateChannelDesc<int>(), 60 * sizeof(int)};
  cudaTextureDesc sampling = {};
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  sample<<<1, 64>>>(texture, out);
  expect(sum_of(out, 1) == sum_of(in, 60));
}
