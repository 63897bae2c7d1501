// The __nv_atomic functions. Every result follows from arithmetic, whatever the threads' order.
#include <cstdio>

struct Cells {
  unsigned long long sum;
  long long least;
  unsigned bits, swaps;
  int counted, stored, loaded, replaced;
  float real;
};

__global__ void update(Cells* c) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  __nv_atomic_fetch_add(&c->sum, i, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
  __nv_atomic_min(&c->least, 50 - i, __NV_ATOMIC_ACQ_REL);
  __nv_atomic_or(&c->bits, 1u << i % 12, __NV_ATOMIC_RELEASE);
  __nv_atomic_add(&c->real, 0.5f, __NV_ATOMIC_RELAXED);
  unsigned expected = 0;
  if (__nv_atomic_compare_exchange_n(&c->swaps, &expected, 7, false, __NV_ATOMIC_SEQ_CST,
                                     __NV_ATOMIC_RELAXED))
    __nv_atomic_sub(&c->counted, 1, __NV_ATOMIC_RELAXED);
  if (i == 0) {
    __nv_atomic_store_n(&c->stored, 3, __NV_ATOMIC_RELEASE);
    __nv_atomic_thread_fence(__NV_ATOMIC_SEQ_CST, __NV_THREAD_SCOPE_BLOCK);
    c->replaced = __nv_atomic_exchange_n(&c->stored, 4, __NV_ATOMIC_RELAXED);
    __nv_atomic_load(&c->stored, &c->loaded, __NV_ATOMIC_ACQUIRE);
    c->loaded += __nv_atomic_load_n(&c->swaps, __NV_ATOMIC_RELAXED);
  }
}

int main() {
  Cells* c;
  cudaMallocManaged(&c, sizeof *c);
  *c = {};
  update<<<2, 50>>>(c);
  cudaDeviceSynchronize();
  printf("%llu %lld %x %g %d %d %d\n", c->sum, c->least, c->bits, c->real, c->counted, c->replaced,
         c->loaded);
}
