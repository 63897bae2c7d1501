// What a host can do while a kernel or a callback is still running.
#include <atomic>
#include <cstdio>

__global__ void await(volatile int* flag, int* seen) {
  while (*flag == 0) {}
  *seen = *flag;
}
__global__ void twice(int* value) { *value *= 2; }

static void holdStream(void* open) {
  while (!*(std::atomic<bool>*)open) {}
}

static void show(const char* label, cudaError_t e) { printf("%s: %s\n", label, cudaGetErrorName(e)); }

int main() {
  int *pinned, *device;
  cudaMallocHost(&pinned, 4 * sizeof(int));
  cudaMalloc(&device, sizeof(int));
  cudaStream_t first, second;
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  cudaEvent_t start, stop;
  cudaEventCreate(&start), cudaEventCreate(&stop);
  // A GPU loads a kernel on first use, and waits for running ones to do that.
  twice<<<1, 1>>>(device);
  cudaMemset(device, 0, sizeof(int));
  cudaDeviceSynchronize();

  pinned[0] = 0;
  cudaEventRecord(start, first);
  await<<<1, 1, 0, first>>>(pinned, pinned + 1);
  cudaEventRecord(stop, first);
  float ms;
  show("stream of a polling kernel", cudaStreamQuery(first));
  show("event after it", cudaEventQuery(stop));
  show("time between events", cudaEventElapsedTime(&ms, start, stop));
  show("last error", cudaGetLastError());
  *(volatile int*)pinned = 5;
  while (cudaEventQuery(stop) == cudaErrorNotReady) {}
  printf("the kernel saw the host's %d\n", pinned[1]);

  pinned[0] = 6;
  await<<<1, 1, 0, first>>>(device, pinned + 1);
  cudaMemcpyAsync(device, pinned, sizeof(int), cudaMemcpyHostToDevice, second);
  cudaStreamSynchronize(second);
  cudaStreamSynchronize(first);
  printf("the kernel saw another stream's %d\n", pinned[1]);

  std::atomic<bool> open(false);
  cudaLaunchHostFunc(first, holdStream, &open);
  twice<<<1, 1, 0, second>>>(device);
  cudaMemcpyAsync(pinned + 2, device, sizeof(int), cudaMemcpyDeviceToHost, second);
  cudaStreamSynchronize(second);
  printf("one stream passed a held one with %d\n", pinned[2]);

  int pageable = 21;
  cudaMemcpyAsync(device, &pageable, sizeof(int), cudaMemcpyHostToDevice, first);
  pageable = -1;
  twice<<<1, 1, 0, first>>>(device);
  open = true;
  cudaMemcpyAsync(&pageable, device, sizeof(int), cudaMemcpyDeviceToHost, first);
  printf("pageable memory is read and written during the call: %d\n", pageable);
  show("synchronize", cudaDeviceSynchronize());
}
