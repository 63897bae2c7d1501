// Runs the scene that argv[1] names, and prints what it saw.
#include <cfenv>
#include <cstdio>
#include <string>
#include <sys/resource.h>

__managed__ unsigned long long counter;
__managed__ float quotient;

__global__ void say(int number) { printf("device %d\n", number); }
__global__ void countBlocks() {
  if (threadIdx.x == 0 && blockIdx.x % 1024 == 0) atomicAdd(&counter, 1ull);
}
__global__ void divide(float a, float b) { quotient = a / b; }

__global__ void announce() {
  if (threadIdx.x % 31 == 0) printf("%u.%u ", blockIdx.x, threadIdx.x);
  __syncthreads();
  if (threadIdx.x % 31 == 0) printf("%u.%u' ", blockIdx.x, threadIdx.x);
}

// Every block waits for all the others, so they must all be resident at once.
__global__ void meet() {
  __shared__ unsigned own;
  if (threadIdx.x == 0) {
    own = blockIdx.x;
    atomicAdd(&counter, 1ull);
    while (*(volatile unsigned long long*)&counter < gridDim.x) {}
  }
  __syncthreads();
  if (own != blockIdx.x) printf("block %u lost its shared memory\n", blockIdx.x);
}

// Each lane waits for the one above, whose volatile accesses come later in the code than the wait.
__global__ void relay() {
  __shared__ volatile int turn, sum;
  if (threadIdx.x == 0) turn = blockDim.x - 1, sum = 0;
  __syncthreads();
  while (turn != threadIdx.x) {}
  sum = sum + threadIdx.x;
  turn = threadIdx.x - 1;
  if (threadIdx.x == 0) printf("%d\n", sum);
}

// Lane 0 names the whole warp and the others name only their half.
__global__ void mismatched() {
  unsigned mask = threadIdx.x == 0 ? ~0u : threadIdx.x < 16 ? 0xffffu : 0xffff0000u;
  int value = __shfl_sync(mask, threadIdx.x + 100, threadIdx.x == 1 ? 20 : 3);
  if (threadIdx.x < 3) printf("%d ", value);
  __syncthreads();
}

__global__ void formats(const char* null) {
  printf("[%*d] [%-*.*f] [%zu] [%hhd] [%s] [%100d]\n", 5, 42, 8, 2, 0.5, sizeof(long), 300, null, 1);
}

__global__ void exhaustHeap() {
  while (volatile char* piece = (char*)malloc(64 << 10)) *piece = 1, ++counter;
}

static void callCuda(void*) { printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize())); }

static long peakKibibytes() {
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

static struct UsesCudaAtExit {
  bool armed;
  ~UsesCudaAtExit() {
    if (!armed) return;
    say<<<1, 1>>>(2);
    printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  }
} atExit;

int main(int, char** argv) {
  std::string scene = argv[1];
  if (scene == "print-order") {
    say<<<1, 1>>>(1);
    countBlocks<<<1, 1>>>();
    while (*(volatile unsigned long long*)&counter == 0) {}
    printf("host 1\n");
    cudaDeviceSynchronize();
    printf("host 2\n");
  } else if (scene == "exit") {
    atExit.armed = true;
    say<<<1, 1>>>(1);
    return 0;
  } else if (scene == "memory") {
    countBlocks<<<1 << 10, 1024>>>();
    cudaDeviceSynchronize();
    long small = peakKibibytes();
    countBlocks<<<1 << 20, 1024>>>();
    for (int i = 0; i < 100000; i++) countBlocks<<<1, 1>>>();
    cudaDeviceSynchronize();
    printf("%llu %ld\n", counter, peakKibibytes() - small);
  } else if (scene == "rounding") {
    fesetround(FE_DOWNWARD);
    divide<<<1, 1>>>(1, 3);
    cudaDeviceSynchronize();
    printf("%a %d\n", quotient, fegetround() == FE_DOWNWARD);
  } else if (scene == "properties") {
    cudaDeviceProp p;
    cudaGetDeviceProperties(&p, 0);
    printf("%s, %d.%d, %d workers\n", p.name, p.major, p.minor, p.multiProcessorCount);
  } else if (scene == "heap") {
    cudaDeviceSetLimit(cudaLimitMallocHeapSize, 5 << 20);
    exhaustHeap<<<1, 1>>>();
    cudaError_t late = cudaDeviceSetLimit(cudaLimitMallocHeapSize, 6 << 20);
    printf("%llu %s\n", counter, cudaGetErrorName(late));
  } else if (scene == "stale-handles") {
    cudaStream_t stream, newer;
    cudaEvent_t event;
    cudaStreamCreate(&stream), cudaStreamDestroy(stream), cudaStreamCreate(&newer);
    cudaEventCreate(&event), cudaEventDestroy(event);
    say<<<1, 1, 0, stream>>>(1);
    printf("%d %d %d\n", cudaGetLastError(), cudaStreamSynchronize(stream), cudaEventRecord(event));
  }
  if (scene == "order") announce<<<2, 64>>>();
  if (scene == "meet") meet<<<100, 96>>>();
  if (scene == "relay") relay<<<1, 48>>>();
  if (scene == "mismatched") mismatched<<<1, 32>>>();
  if (scene == "formats") formats<<<1, 1>>>(nullptr);
  if (scene == "callback") cudaLaunchHostFunc(0, callCuda, nullptr);
  return cudaDeviceSynchronize();
}
