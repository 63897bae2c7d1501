// Where ROCm gives a name another meaning than CUDA does. The expectations follow the sources of
// ROCm 6.3, and have not been run on AMD's hardware.
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#include <cassert>

#include "expect.h"

static_assert(alignof(double4) == 32 && alignof(ulonglong4) == 32 && alignof(double2) == 16);

__global__ void numbers(float one, float nan, float infinity, unsigned bit) {
  const __half2 low = __floats2half2_rn(one, one), mixed = __floats2half2_rn(one, 2 * one);
  const __half2 unknown = __floats2half2_rn(nan, nan);
  assert(low != mixed && mixed <= low && low >= mixed && !(low < mixed));
  assert(__hne(__float2half(nan), __float2half(one)) && __hbne2(unknown, low));
  assert(__hequ(unknown.x, low.x) && !__hbequ2(unknown, low) && !__hbltu2(unknown, low));
  assert(__hisinf(__float2half(-infinity)) == 1 && __hisinf(__float2bfloat16(-infinity)) == 1);
  assert(__half2int_rn(__float2half(1.75f * one)) == 1);
  assert(__half2ll_rd(__float2half(-one / 2)) == 0);
  assert(__half2float(__int2half_rz(2051 * bit)) == 2052);
  assert(__hisnan(__hadd_sat(unknown.x, low.x)) && __half2float(__hadd_sat(low.x, low.x)) == 1);
  assert(__hne(__float2bfloat16(nan), __float2bfloat16(one)));
  assert(__floats2bfloat162_rn(one, one) != __floats2bfloat162_rn(one, 2 * one));
  assert(!(__popc(bit) - 2 < 0) && !(__popcll(bit) - 2 < 0) && __umul24(bit, bit) - 2 < 0);
}

__global__ void wait_for(volatile int* flag) { while (!*flag) {} }

void copies() {
  int *device, *pinned, in = 7, out = 0;
  hipMalloc(&device, 8);
  hipHostMalloc(&pinned, 12);
  // The addresses decide the direction.
  EXPECT(!hipMemcpy(device, &in, 4, hipMemcpyDeviceToDevice));
  EXPECT(!hipMemcpy(&out, device, 4, hipMemcpyHostToDevice) && out == 7);
  EXPECT(!hipMemcpyHtoDAsync(&(out = 0), device, 4, 0) && !hipStreamSynchronize(0) && out == 7);
  EXPECT(hipMemcpy(&out, &in, 4, hipMemcpyHostToDevice) == hipErrorInvalidValue);
  EXPECT(hipMemcpy2D(device, 0, &in, 0, 4, 1, hipMemcpyDefault) == hipErrorInvalidPitchValue);
  // A copy within pinned memory does not hold the host up.
  pinned[0] = 0, pinned[1] = 5;
  wait_for<<<1, 1>>>(pinned);
  EXPECT(!hipMemcpyAsync(pinned + 2, pinned + 1, 4, hipMemcpyHostToHost));
  *(volatile int*)pinned = 1;
  EXPECT(!hipDeviceSynchronize() && pinned[2] == 5);
}

// ROCm forbids fewer calls during a capture.
void captures() {
  hipStream_t stream, other;
  hipGraph_t graph;
  unsigned flags;
  void* memory;
  hipStreamCreate(&stream), hipStreamCreate(&other);
  hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal);
  EXPECT(!hipStreamGetFlags(stream, &flags) && !hipStreamSynchronize(other));
  EXPECT(hipMalloc(&memory, 4) == hipErrorStreamCaptureUnsupported);
  EXPECT(hipStreamEndCapture(stream, &graph) == hipErrorStreamCaptureInvalidated);
}

int main() {
  numbers<<<1, 1>>>(1, NAN, INFINITY, 1);
  copies();
  captures();
  return finish();
}
