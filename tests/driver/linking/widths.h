// Inline code that `narrow.cu` and `wide.cu` both define, each in its own mode.
#pragma once

#include <cstdio>

struct Widths {
  int variable, ballot, ptx, builtin, virtual_call;
};

struct Asker {
  __device__ virtual int ask() const { return warpSize; }
};

template <class T>
__device__ __noinline__ T ptx_width() {
  T width;
  asm("mov.u32 %0, WARP_SZ;" : "=r"(width));
  return width;
}

inline __device__ Widths measure() {
  Asker asker, *volatile hidden = &asker;
  int lanes = __popcll(__ballot_sync(~0ull, 1));
  return {warpSize, lanes, ptx_width<int>(), (int)__nvvm_read_ptx_sreg_warpsize(), hidden->ask()};
}

inline __device__ void show(const char* who, Widths w) {
  if (threadIdx.x == 63)
    printf("%s %d %d %d %d %d\n", who, w.variable, w.ballot, w.ptx, w.builtin, w.virtual_call);
}

template <class T>
__global__ void report(T) {
  show("template", measure());
}

inline void launch_report() {
  report<<<1, 64>>>(0);
  cudaDeviceSynchronize();
}

inline int asked_width() {
  int width = 0;
  cudaDeviceGetAttribute(&width, cudaDevAttrWarpSize, 0);
  return width;
}

__device__ Widths measure_wide();
void run_wide();
