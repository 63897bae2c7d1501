// Uses the runtime API over the stand-in for HIP. `hip_kernels.cpp` plays these kernels.
#include <dlfcn.h>

#include <cassert>
#include <cstdio>
#include <map>
#include <string>
#include <thread>

struct Triple {
  short values[3];
};

__device__ int table[3] = {1, 2, 3};
__managed__ int total = 5;

extern "C" {
__global__ void store(int* to, int value) { *to = value; }
__global__ void __launch_bounds__(64) echo(char c, double d, Triple t) { table[c] = d + t.values[c]; }
__global__ void add_up() { total += table[0] + table[1] + table[2]; }
__global__ void chatter(int lines) {
  while (lines--) printf("%d", lines);
}
__global__ void fail(int how) { assert(how); }
__global__ void churn(void** kept) { *kept = malloc(1); }
}

void play_kernels();

void say(const char* what, cudaError_t error) { printf("%s: %s\n", what, cudaGetErrorName(error)); }

int stored(int value) {
  int *cell, found = 0;
  cudaMalloc(&cell, sizeof found);
  store<<<1, 1>>>(cell, value);
  if (!cudaPeekAtLastError()) cudaMemcpy(&found, cell, sizeof found, cudaMemcpyDeviceToHost);
  return found;
}

void device() {
  const int found = stored(7);
  say("launch", cudaGetLastError());
  cudaDeviceProp p;
  if (!found || cudaGetDeviceProperties(&p, 0)) return;
  printf("%s, %d lanes, capability %d.%d, %zu shared\n", p.name, p.warpSize, p.major, p.minor,
         p.sharedMemPerBlockOptin);
}

void launches() {
  char c = 'a';
  double d = 2.5;
  Triple t = {{7, 8, 9}};
  void* arguments[] = {&c, &d, &t};
  echo<<<dim3(2, 3, 4), dim3(8, 4, 2), 100>>>(c, d, t);
  cudaLaunchCooperativeKernel((void*)echo, 2, 64, arguments);
  say("launches", cudaDeviceSynchronize());
  echo<<<1, 65>>>(c, d, t);
  say("too many threads", cudaGetLastError());
  cudaDeviceSetLimit(cudaLimitStackSize, 4096);
  echo<<<1, 1>>>(c, d, t);
  say("larger stack", cudaDeviceSynchronize());
}

void memory() {
  int values[3], more = 30;
  cudaMemcpyToSymbol(table, &more, sizeof more, 2 * sizeof more);
  cudaMemcpyFromSymbol(values, table, sizeof values);
  add_up<<<1, 1>>>();
  cudaDeviceSynchronize();
  printf("%d %d %d, total %d\n", values[0], values[1], values[2], total);

  char *rows, text[] = "........";
  size_t pitch;
  cudaMallocPitch(&rows, &pitch, 4, 2);
  cudaMemset(rows, 'x', 2 * pitch);
  cudaMemset2D(rows + 1, pitch, 'o', 2, 2);
  cudaMemcpy2D(text, 4, rows, pitch, 4, 2, cudaMemcpyDeviceToHost);
  puts(text);
  say("too much", cudaMalloc(&rows, size_t(1) << 40));
}

void streams() {
  cudaStream_t older, newer;
  cudaEvent_t start, done;
  int *cell, *copy;
  cudaStreamCreate(&older), cudaStreamCreate(&newer), cudaEventCreate(&start), cudaEventCreate(&done);
  cudaMalloc(&cell, 4), cudaMallocHost(&copy, 4);
  cudaEventRecord(start, older);
  for (int value = 1; value <= 20; ++value) store<<<1, 1, 0, older>>>(cell, value);
  cudaEventRecord(done, older);
  cudaStreamWaitEvent(newer, done);
  cudaMemcpyAsync(copy, cell, 4, cudaMemcpyDeviceToHost, newer);
  cudaLaunchHostFunc(newer, [](void* copy) { printf("after the event %d\n", *(int*)copy); }, copy);
  while (cudaStreamQuery(newer) == cudaErrorNotReady) {}
  float elapsed = 0;
  cudaEventElapsedTime(&elapsed, start, done);
  std::thread([&] { printf("timed %d, from a thread %d\n", elapsed > 0, stored(3)); }).join();
}

void faults() {
  for (int how = 0; how < 3; ++how) {
    cudaMemcpyToSymbol(table, &how, sizeof how);
    fail<<<1, 1>>>(how);
    say("fault", cudaDeviceSynchronize());
    void* pointer;
    say("still", cudaMalloc(&pointer, 4));
    cudaDeviceReset();
    int first = 0;
    cudaMemcpyFromSymbol(&first, table, sizeof first);
    printf("after the reset %d %d\n", first, stored(4));
  }
}

void printing() {
  chatter<<<1, 1>>>(1);
  cudaDeviceSynchronize();
  cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 512 << 10);
  for (int lines : {10000, 1}) {
    chatter<<<1, 1>>>(lines);
    say("printed", cudaDeviceSynchronize());
  }
}

void heap() {
  say("before use", cudaDeviceSetLimit(cudaLimitMallocHeapSize, 4 << 20));
  churn<<<1, 1>>>(nullptr);
  say("churned", cudaDeviceSynchronize());
  say("after use", cudaDeviceSetLimit(cudaLimitMallocHeapSize, 5 << 20));
}

// That would rule out a fork.
const bool opened_at_start = dlopen("libamdhip64.so", RTLD_NOW | RTLD_NOLOAD);

void managed() {
  printf("opened %d\n", opened_at_start);
  total += 1;
  cudaDeviceReset();
  add_up<<<1, 1>>>();
  cudaDeviceSynchronize();
  printf("total %d\n", total);
}

int main(int, char** arguments) {
  play_kernels();
  const std::map<std::string, void (*)()> scenarios = {
      {"device", device}, {"launches", launches}, {"memory", memory}, {"streams", streams},
      {"faults", faults}, {"printing", printing}, {"heap", heap}, {"managed", managed}};
  scenarios.at(arguments[1])();
}
