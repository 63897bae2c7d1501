// Flags:
// Managed variables are managed memory, in which the host and a kernel can update one word at once.
#include <cstdio>
#include <initializer_list>

__managed__ int total = 5, signed_low, table[4] = {1, 2, 3, 4};
static __device__ __managed__ unsigned long long wide;
namespace inner {
struct Pair { char tag; double value; };
__managed__ Pair pair = {'a', 0.5};
}  // namespace inner
__managed__ unsigned by_ptx, ordered, subtracted;

constexpr int kRounds = 400, kThreads = 128;

__global__ void add() {
  for (int i = 0; i < kRounds; i++) {
    atomicAdd_system(&total, 1);
    atomicAdd_system(&wide, 1ull << 33);
    atomicSub_system(&subtracted, 1u);
    atomicMin_system(&signed_low, -i);
    asm volatile("red.relaxed.sys.add.u32 [%0], 1;" ::"l"(&by_ptx) : "memory");
    __nv_atomic_add(&ordered, 1u, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_SYSTEM);
  }
}

__global__ void scale(int* same_as_table) {
  inner::pair.value *= table[3] + (same_as_table == table);
}

__global__ void answer() {
  while (atomicAdd_system(&total, 0) != -1) {}
  table[0] = 7;
  __threadfence_system();
  atomicExch_system(&total, -2);
}

int main(int count, char**) {
  int* addresses[] = {&total, &table[2], count > 1 ? &signed_low : &table[1]};
  printf("initial %d %d %d %c\n", *addresses[0], *addresses[1], *addresses[2], inner::pair.tag);

  unsigned by_host = 0;
  add<<<kThreads / 32, 32>>>();
  while (cudaStreamQuery(0) == cudaErrorNotReady)
    for (int i = 0; i < 100; i++, by_host++) {
      for (unsigned* word : {(unsigned*)&total, &by_ptx, &ordered}) __sync_fetch_and_add(word, 1);
      __sync_fetch_and_sub(&subtracted, 1);
      __sync_fetch_and_add(&wide, 1ull << 33);
    }
  cudaDeviceSynchronize();
  const unsigned all = by_host + kRounds * kThreads;
  printf("lost %d %d %d %d %d, lowest %d\n", all + 5 - total, all - by_ptx, all - ordered,
         all + subtracted, int((all - (wide >> 33)) << 1), signed_low);

  answer<<<1, 1>>>();
  __atomic_store_n(&total, -1, __ATOMIC_SEQ_CST);
  while (__atomic_load_n(&total, __ATOMIC_SEQ_CST) != -2) {}
  printf("answered %d\n", table[0]);
  cudaDeviceSynchronize();

  void* address;
  size_t size;
  cudaPointerAttributes attributes;
  cudaMemcpyToSymbol(table, &count, sizeof count, 3 * sizeof count);
  cudaGetSymbolAddress(&address, table);
  cudaGetSymbolSize(&size, table);
  cudaPointerGetAttributes(&attributes, &table[1]);
  scale<<<1, 1>>>(table);
  cudaDeviceSynchronize();
  printf("symbol %d %zu %d %g %s\n", address == table, size, attributes.type, inner::pair.value,
         cudaGetErrorName(cudaGetLastError()));

  cudaDeviceReset();
  cudaFree(nullptr);
  scale<<<1, 1>>>(table);
  cudaDeviceSynchronize();
  printf("after a reset %d %g %d\n", total, inner::pair.value, address == table);
}
