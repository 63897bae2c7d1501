// Flags:
// A load that passes by the first cache sees what another block has published, and one with any
// cache operator can poll.
#include <cstdio>

#define PTX_LOAD(name, opcode)                                                 \
  __device__ int name(const int* p) {                                          \
    int value;                                                                 \
    asm volatile(opcode " %0, [%1];" : "=r"(value) : "l"(p) : "memory");       \
    return value;                                                              \
  }
PTX_LOAD(ptx_ca, "ld.global.ca.s32")
PTX_LOAD(ptx_cs, "ld.global.cs.s32")
PTX_LOAD(ptx_lu, "ld.global.lu.s32")
PTX_LOAD(ptx_cv, "ld.cv.s32")
__device__ int ptx_cg(const int* p) {
  int value;
  asm("ld.global.cg.s32 %0, [%1];" : "=r"(value) : "l"(p) : "memory");
  return value;
}
__device__ int ptx_cg_vector(const int* p) {
  int4 v;
  asm("ld.global.cg.v4.s32 {%0, %1, %2, %3}, [%4];"
      : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w) : "l"(p) : "memory");
  return v.x;
}
__device__ void ptx_store_cg(int* p, int value) {
  asm volatile("st.global.cg.s32 [%0], %1;" ::"l"(p), "r"(value) : "memory");
}

template <class T> __device__ int cg_as(const int* p) {
  const T value = __ldcg((const T*)p);
  return *(const char*)&value;
}
template <class T> __device__ int cv_as(const int* p) {
  const T value = __ldcv((const T*)p);
  return *(const char*)&value;
}
__device__ int ca(const int* p) { return __ldca(p); }
__device__ int cs(const int* p) { return __ldcs((const int4*)p).x; }
__device__ int lu(const int* p) { return __ldlu((const short*)p); }
__device__ void store_cg(int* p, int value) { __stcg((int2*)p, make_int2(value, 0)); }
__device__ void store_wt(int* p, int value) { __stwt((int4*)p, make_int4(value, 0, 0, 0)); }
__device__ void store_wb(int* p, int value) { __stwb(p, value); }
__device__ void store_cs(int* p, int value) { __stcs(p, value); }

struct Memory {
  alignas(128) int data[32], step[32], seen[32];
  volatile int rounds;
};

// The first load brings the line into the cache, if anything does.
template <int load(const int*)> __global__ void across_blocks(Memory* m) {
  if (blockIdx.x == 0) {
    atomicAdd(m->step, 1 + load(m->data + 4));
    while (atomicAdd(m->step, 0) != 2) {}
    m->seen[0] = load(m->data);
  } else {
    while (atomicAdd(m->step, 0) != 1) {}
    m->data[0] = 42;
    __threadfence();
    atomicAdd(m->step, 1);
  }
}

// NVIDIA's assembler takes the load out of a loop that does nothing else.
#ifdef __ANYWARP_WARP_SIZE__
#define ROUND
#else
#define ROUND m->rounds = 1
#endif

template <int load(const int*), void store(int*, int)> __global__ void poll(Memory* m) {
  if (blockIdx.x + threadIdx.x == 0) {
    atomicAdd(m->step, 1 + load(m->data));
    while (!(m->seen[0] = load(m->data))) ROUND;
  } else if (blockIdx.x == gridDim.x - 1 && threadIdx.x == blockDim.x - 1) {
    while (atomicAdd(m->step, 0) != 1) {}
    store(m->data, 42);
  }
}

void run(const char* name, void kernel(Memory*), int blocks, int threads) {
  Memory *memory, result;
  cudaMalloc(&memory, sizeof *memory);
  cudaMemset(memory, 0, sizeof *memory);
  kernel<<<blocks, threads>>>(memory);
  cudaMemcpy(&result, memory, sizeof result, cudaMemcpyDeviceToHost);
  printf("%s: %d\n", name, result.seen[0]);
}
#define RUN(blocks, threads, ...) run(#__VA_ARGS__, __VA_ARGS__, blocks, threads)

int main() {
  RUN(2, 1, across_blocks<cg_as<char>>);
  RUN(2, 1, across_blocks<cg_as<int>>);
  RUN(2, 1, across_blocks<cg_as<double>>);
  RUN(2, 1, across_blocks<cg_as<float4>>);
  RUN(2, 1, across_blocks<cv_as<uchar4>>);
  RUN(2, 1, across_blocks<ptx_cg>);
  RUN(2, 1, across_blocks<ptx_cg_vector>);
  RUN(2, 1, poll<cg_as<int>, store_cg>);
  RUN(2, 1, poll<cv_as<longlong2>, store_wt>);
  RUN(2, 1, poll<ptx_cg, ptx_store_cg>);
  RUN(2, 1, poll<ptx_cv, store_wt>);
  RUN(1, 64, poll<ca, store_wb>);
  RUN(1, 64, poll<cs, store_cs>);
  RUN(1, 64, poll<lu, store_wb>);
  RUN(1, 64, poll<ptx_ca, store_wb>);
  RUN(1, 64, poll<ptx_cs, store_cs>);
  RUN(1, 64, poll<ptx_lu, store_cg>);
}
