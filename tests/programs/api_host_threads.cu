// Several host threads use the runtime at once. Each has its own last error.
#include <cstdio>
#include <thread>
#include <vector>

constexpr int THREADS = 6, ROUNDS = 200, N = 300;

__global__ void add(int* v, int k) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < N) v[i] += k + i;
}

static void work(int id, long* sum, cudaError_t* error) {
  cudaStream_t own;
  cudaStreamCreateWithFlags(&own, id % 2 ? cudaStreamNonBlocking : cudaStreamDefault);
  cudaStream_t stream = id == 0 ? 0 : id == 1 ? cudaStreamPerThread : own;
  if (id == 3) cudaSetDevice(1000);
  for (int round = 0; round < ROUNDS; round++) {
    int *v, host[N];
    if (round % 2) cudaMallocAsync(&v, sizeof host, stream);
    else cudaMalloc(&v, sizeof host);
    cudaMemsetAsync(v, 0, sizeof host, stream);
    add<<<5, 64, 0, stream>>>(v, id);
    add<<<3, 100, 0, stream>>>(v, round);
    cudaMemcpyAsync(host, v, sizeof host, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);
    add<<<3, 100, 0, stream>>>(v, -1);
    if (round % 2) cudaFreeAsync(v, stream);
    else cudaFree(v);
    for (int value : host) *sum += value;
  }
  cudaStreamDestroy(own);
  *error = cudaGetLastError();
}

int main() {
  long sums[THREADS] = {};
  cudaError_t errors[THREADS];
  std::vector<std::thread> threads;
  for (int id = 0; id < THREADS; id++) threads.emplace_back(work, id, sums + id, errors + id);
  for (auto& thread : threads) thread.join();
  for (int id = 0; id < THREADS; id++) printf("%ld %s\n", sums[id], cudaGetErrorName(errors[id]));
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
