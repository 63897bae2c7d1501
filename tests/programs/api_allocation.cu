// Alignment and accounting of allocations, stream-ordered ones, and what copies refuse.
#include <cstdint>
#include <cstdio>
#include <vector>

__global__ void stamp(int* v, size_t last, int k) { v[0] = v[last] = k; }
__global__ void total(const int* v, size_t last, long* sum) { *sum += v[0] + v[last]; }

static void show(const char* label, cudaError_t e) { printf("%s: %s\n", label, cudaGetErrorName(e)); }

int main() {
  long* sum;
  cudaMallocManaged(&sum, sizeof *sum);
  *sum = 0;

  // Sizes on both sides of each threshold an allocator may have, freed out of order.
  struct Buffer { int* start; size_t last; int stamp; };
  std::vector<Buffer> live;
  int misaligned = 0, overwritten = 0;
  for (int i = 0; i < 300; i++) {
    Buffer fresh = {nullptr, (size_t(1) << i * 7 % 23) + i % 3 - 1, i};
    cudaMalloc(&fresh.start, (fresh.last + 1) * sizeof(int));
    misaligned += (uintptr_t)fresh.start % 256 != 0;
    stamp<<<1, 1>>>(fresh.start, fresh.last, i);
    live.push_back(fresh);
    if (live.size() < 20) continue;
    auto old = live.begin() + i * 11 % 20;
    total<<<1, 1>>>(old->start, old->last, sum);
    cudaFree(old->start);
    cudaDeviceSynchronize();
    overwritten += *sum != 2 * old->stamp, *sum = 0;
    live.erase(old);
  }
  printf("misaligned %d, overwritten %d\n", misaligned, overwritten);

  size_t before, during, all;
  void* big;
  cudaMemGetInfo(&before, &all);
  cudaMalloc(&big, 64 << 20);
  cudaMemGetInfo(&during, &all);
  printf("free memory fell by the allocation: %d\n", before <= all && before - during >= 64 << 20);
  cudaFree(big);
  show("more than there is", cudaMalloc(&big, all + (1 << 30)));
  show("the largest size", cudaMalloc(&big, SIZE_MAX));

  cudaStream_t stream;
  cudaStreamCreate(&stream);
  for (int i = 0; i < 100; i++) {
    int* v;
    size_t last = i % 2 ? 5000000 : 10;
    cudaMallocAsync(&v, (last + 1) * sizeof(int), stream);
    stamp<<<1, 1, 0, stream>>>(v, last, i);
    total<<<1, 1, 0, stream>>>(v, last, sum);
    cudaFreeAsync(v, stream);
  }
  cudaStreamSynchronize(stream);
  printf("stream-ordered allocations %ld\n", *sum);

  cudaMemLocation device = {cudaMemLocationTypeDevice, 0};
  show("prefetch", cudaMemPrefetchAsync(sum, sizeof *sum, device, 0, stream));
  show("advise", cudaMemAdvise(sum, sizeof *sum, cudaMemAdviseSetPreferredLocation, device));

  std::vector<char> host(8 << 20);
  char* small;
  cudaMalloc(&small, 1024);
  show("copy past the end", cudaMemcpy(small, host.data(), host.size(), cudaMemcpyHostToDevice));
  show("fill past the end", cudaMemset(small, 0, host.size()));
  show("copy to null", cudaMemcpy(nullptr, host.data(), 4, cudaMemcpyHostToDevice));
  show("copy within a device as peers", cudaMemcpyPeer(small, 0, small + 512, 0, 512));
  show("register", cudaHostRegister(host.data(), 1 << 20, cudaHostRegisterDefault));
  show("register again", cudaHostRegister(host.data(), 1 << 20, cudaHostRegisterDefault));
  show("unregister", cudaHostUnregister(host.data()));
  show("unregister again", cudaHostUnregister(host.data()));
}
