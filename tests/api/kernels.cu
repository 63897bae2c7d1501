// One of each thing that a Module has to find, convert or survive.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cassert>
#include <cstdio>

enum class Colour : short { Red, Green };
struct Base { char tag; };
struct Scale : Base { double factor; int offsets[2]; const float* input; };
struct Point { float x; int id; };
struct Node { Node* next; int value; };
union Bits { int whole; float real; };

static __device__ int calls;
static __constant__ float weights[2][2] = {{1, 2}, {3, 4}};
__managed__ Point origin = {1.5f, 7};
__device__ const int fixed = 5;
__device__ float* target;

__global__ void fill(float* out, float value, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = value;
}
__global__ void copy(float* out, const float* in) { out[threadIdx.x] = in ? in[threadIdx.x] : -1; }
__global__ void scalars(double* out, bool b, signed char c, unsigned short s, size_t n, half h,
                        __nv_bfloat16 f, Colour colour, Bits bits) {
  double all[] = {double(b), double(c), double(s), double(n), float(h), float(f), double(colour), bits.real};
  for (int i = 0; i < 8; ++i) out[i] = all[i];
}
__global__ void narrow(float* out, const half* h, const __nv_bfloat16* b) { *out = float(*h) + float(*b); }
__global__ void scale(double* out, Scale s, float2 z) {
  *out = s.input[s.offsets[1]] * s.factor + s.tag + z.y;
}
__global__ void move(Point* points, Point by) { points[threadIdx.x].x += by.x * points[threadIdx.x].id; }
__global__ void vectors(float4* v) { v[threadIdx.x].w = v[threadIdx.x].x; }
__global__ void anything(void* bytes, Node*) { *static_cast<char*>(bytes) = 1; }
__global__ void tables(const float* const*, Node**, void**) {}
__global__ void shape(unsigned* out) {
  extern __shared__ unsigned last[];
  last[20000] = gridDim.z * 100 + blockDim.y * 10 + blockDim.x;
  atomicMax(out, last[20000]);
}
__global__ void __launch_bounds__(64) bounded() {}

__global__ void twice(int* x) { *x *= 2; }
__global__ void twice(float* x) { *x *= 2; }
__global__ void set(float* x, int value) { *x = value; }
__global__ void set(float* x, float value) { *x = -value; }
namespace one { namespace { __global__ void inner(int* x) { *x = 1; } } __global__ void same() {} }
namespace two { __global__ void same() {} }
extern "C" __global__ void plain(int* x) { *x = 3; }

__global__ void count() {
  calls += weights[1][0] + fixed + origin.id;
  if (target) *target = calls;
}
namespace deep {
template <class T, int N = 2> __global__ void add(T* x) { *x += N + calls++; }
}

__global__ void greet(int n) { printf("hello %d\n", n); }
__global__ void fail(int how, volatile int* p) {
  if (how == 0) *p = 1;
  if (how == 1) __trap();
  assert(how != 2);
}
__global__ void deadlock() {
  if (threadIdx.x < 16) __syncwarp(~0ull);
  else __syncthreads();
}
__global__ void handshake(volatile int* flags) {
  flags[0] = 1;
  while (!flags[1]) {}
}
