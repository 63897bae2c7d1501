// Built twice into one program, with UNIT naming each: once with a per-thread default stream.
// Each says how many nodes its uses of stream 0 add to a capture of the thread's own stream.
#ifdef __HIP__
#include <hip/hip_runtime.h>
#define API(name) hip##name
#else
#define API(name) cuda##name
#endif
#include <cstdio>

static __device__ int symbol;
template <class T> __global__ void store(T* to) { *to = 1; }

void UNIT(const char* name) {
  int* device;
  void* arguments[] = {&device};
  API(Malloc)(&device, 8);
  auto nodes = [](auto use) {
    API(Graph_t) graph;
    size_t count = 0;
    API(StreamBeginCapture)(API(StreamPerThread), API(StreamCaptureModeRelaxed));
    use();
    if (!API(StreamEndCapture)(API(StreamPerThread), &graph))
      API(GraphGetNodes)(graph, nullptr, &count);
    printf(" %zu", count);
  };
  printf("%s:", name);
  nodes([&] { store<<<1, 1>>>(device); });
  nodes([&] { API(LaunchKernel)(store<int>, 1, 1, arguments); });
  nodes([&] { API(MemsetAsync)(device, 0, 4); });
  nodes([&] { API(MemcpyToSymbolAsync)(symbol, device, 4, 0, API(MemcpyDeviceToDevice)); });
  nodes([&] { API(MallocAsync)(&device, 4, 0), API(FreeAsync)(device, 0); });
  nodes([&] { store<<<1, 1, 0, (API(Stream_t))1>>>(device); });  // the legacy stream, by its name
  puts("");
}

#ifdef MAIN
void legacy(const char*), per_thread(const char*);
int main() { legacy("legacy"), per_thread("per-thread"), legacy("legacy"); }
#endif
