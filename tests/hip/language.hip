// HIP's types, atomics and built-ins within one thread, and its host API.
#include <hip/hip_bf16.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_complex.h>
#include <hip/hip_ext.h>
#include <hip/hip_fp8.h>
#include <hip/hip_math_constants.h>

#include "expect.h"

#if !defined(__HIPCC__) || !defined(__HIP_PLATFORM_AMD__) || HIP_VERSION < 60000000
#error HIP must say what it is
#endif
#if defined(__CUDACC__) || defined(__CUDA_ARCH__) || defined(__NVCC__) || defined(CUDART_VERSION)
#error HIP must not look like CUDA
#endif

// As ports do, to keep one source for both vendors.
#define cudaMalloc hipMalloc
#define cudaSuccess hipSuccess
#define cudaStreamNonBlocking hipStreamNonBlocking
typedef hipError_t cudaError_t;
typedef __hip_fp8_e4m3 __nv_fp8_e4m3;
__device__ inline void __syncwarp() {}
static __device__ unsigned __vcmpeq4(unsigned a, unsigned b) { return a == b; }
__host__ __device__ inline float3 operator*(float3 a, float3 b) { return float3(-1); }

#define ON_DEVICE(...) (++*count, (__VA_ARGS__) ? 0 : printf("line %d\n", __LINE__))

__constant__ int table[2];
__device__ float2 pair = {1, 2};

template <class Narrow> __device__ unsigned bits(float x) { return Narrow(x).__x; }

template <class T, int n> __global__ void within_a_thread(int* count, T one) {
  ON_DEVICE(hipBlockDim_x == n && hipThreadIdx_x == 0 && __HIP_ARCH_HAS_WARP_SHUFFLE__);
  ON_DEVICE(table[1] == 5 && __vcmpeq4(1, 1));
  __syncwarp();

  float4 v(one, 2, 3.0, 4u);
  v += v * 2 - 1;
  ON_DEVICE(v == make_float4(2, 5, 8, 11) && v != 2 && v[2] == 8 && 22 / v != v);
  ON_DEVICE((-pair).y == -2 && (float3(one) * float3(one)).x == -1);
  ON_DEVICE(((int3(5) % 3 << 2 | int3{1, 2, 3}) == HIP_vector_type<int, 3>(9, 10, 11)));
  uchar2 bytes(255, 1);
  ON_DEVICE(bytes++ != 0 && ~bytes == uchar2(255, 253));
  ON_DEVICE(hipCimagf(hipCmulf(make_hipComplex(one, 2), make_hipComplex(3, 4))) == 10);

  ON_DEVICE(float(__hip_bfloat16(one) + __float2bfloat16(2)) == 3);
  ON_DEVICE(hip_bfloat16(1.00390625f + 0x1p-9f).data == 0x3f81);
  ON_DEVICE(hip_bfloat16(1.00390625f + 0x1p-9f, hip_bfloat16::truncate).data == 0x3f80);
  ON_DEVICE(bits<__hip_fp8_e4m3>(one) == 0x38 && bits<__hip_fp8_e4m3_fnuz>(one) == 0x40);
  ON_DEVICE(bits<__hip_fp8_e4m3_fnuz>(1e9) == 0x7f && bits<__hip_fp8_e4m3_fnuz>(-1e-9) == 0);
  ON_DEVICE(float(__hip_fp8_e4m3_fnuz(1e9)) == 240 && float(__hip_fp8_e5m2_fnuz(1e9)) == 57344);
  ON_DEVICE(__hip_cvt_float_to_fp8(247, __HIP_NOSAT, __HIP_E4M3_FNUZ) == 0x7f);
  ON_DEVICE(__hip_cvt_float_to_fp8(248, __HIP_NOSAT, __HIP_E4M3_FNUZ) == 0x80);

  __shared__ float real;
  __shared__ unsigned long whole;
  real = whole = 1;
  atomicMax(&real, 3.5f), atomicSub(&real, 1), unsafeAtomicAdd(&real, 2), atomicAdd(&whole, 4);
  ON_DEVICE(atomicCAS(&real, 4.5f, 9) == 4.5f && atomicMin(&real, -1) == 9 && real == -1);
  ON_DEVICE(__hip_atomic_fetch_add(&whole, 1, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT) == 5);

  const int unit = one;
  ON_DEVICE(__builtin_amdgcn_perm(0x77665544, 0x83221100 * unit, 0x0c0d0905) == 0x00ffff55);
  ON_DEVICE(__builtin_amdgcn_perm(0x77665544, 0x83221100 * unit, 0x080b0703) == 0x00007783);
  ON_DEVICE(__builtin_amdgcn_alignbyte(0x77665544, 0x33221100, unit) == 0x44332211);
  ON_DEVICE(__builtin_amdgcn_sbfe(0xf0 * unit, 4, 4) == ~0u && __bitextract_u32(0xf0, 4, 3) == 7);
  ON_DEVICE(__builtin_amdgcn_sdot4(0x01ff0203 * unit, 0x040506ff, 10, false) == 18);
  ON_DEVICE(__builtin_amdgcn_udot4(0x01ff0203 * unit, 0x040506ff, 10, false) == 2066);
  ON_DEVICE(__builtin_amdgcn_sudot4(true, 0xff * unit, false, 0xff, 0, false) == -255);
  ON_DEVICE(__builtin_amdgcn_sdot8(0x7f * unit, 0x22, INT_MAX - 1, true) == INT_MAX);
  ON_DEVICE(amd_mixed_dot(short2(-2, 3), short2(4, 5), unit, false) == 8);
  ON_DEVICE(amd_mixed_dot(__floats2half2_rn(one, 2), __floats2half2_rn(3, 4), 0.5f, false) == 11.5);
  ON_DEVICE(__builtin_amdgcn_fmed3f(3, one, 2) == 2 && __builtin_amdgcn_logf(8 * one) == 3);
  ON_DEVICE(__builtin_amdgcn_sinf(one / 4) == 1 && HIP_PI_F > 3.14f);

  float sum = 0.5f;
  const __half2 left = __floats2half2_rn(one, 2), right = __floats2half2_rn(3, 4);
  asm volatile("v_dot2_f32_f16 %0, %1, %2, %0" : "+v"(sum) : "v"(left), "v"(right));
  int total;
  asm("s_waitcnt lgkmcnt(0) ; a comment\n v_add_u32_e32 %0, 7, %1" : "=v"(total) : "s"(unit));
  ON_DEVICE(sum == 11.5f && total == 8);

  __shared__ char many[60000];
  constexpr int lanes = warpSize;  // as before HIP 7
  many[unit] = lanes;
  ON_DEVICE(many[1] == __AMDGCN_WAVEFRONT_SIZE);
}

__global__ void use_shared(int* count, int last) {
  HIP_DYNAMIC_SHARED(char, bytes)
  bytes[last] = 1;
  *count += bytes[last];
}

bool is(const char* text, const char* expected) { return strcmp(text, expected) == 0; }

void errors() {
  void* pointer;
  EXPECT(cudaMalloc(&pointer, size_t(1) << 60) == hipErrorOutOfMemory);
  EXPECT(is(hipGetErrorName(hipGetLastError()), "hipErrorOutOfMemory"));
  EXPECT(is(hipGetErrorString(hipErrorOutOfMemory), "out of memory"));
  EXPECT(is(hipGetErrorName(hipSuccess), "hipSuccess"));
  EXPECT(is(hipGetErrorName(hipErrorInvalidResourceHandle), "hipErrorInvalidHandle"));
  EXPECT(is(hipGetErrorString(hipError_t(4321)), "unknown error"));
  use_shared<<<1, 2048>>>(nullptr, 0);
  EXPECT(hipGetLastError() == hipErrorInvalidConfiguration);
  EXPECT(hipMemsetD32(nullptr, 0, 1) == hipErrorInvalidValue);
  EXPECT(hipDeviceGet(nullptr, 3) == hipErrorInvalidDevice);
  hipGetLastError();
}

void memory() {
  int *device, *host;
  EXPECT(hipMalloc(&device, 16) == cudaSuccess);
  EXPECT(hipHostMalloc(&host, 16, hipHostMallocMapped | hipHostMallocCoherent) == hipSuccess);
  hipStream_t stream;
  hipStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  hipMemsetD32Async(device, 0x01020304, 4, stream);
  hipMemsetD16Async(device + 3, 0xffff, 1, stream);
  hipMemcpyWithStream(host, device, 16, hipMemcpyKind::hipMemcpyDeviceToHost, stream);
  EXPECT(host[2] == 0x01020304 && host[3] == 0x0102ffff);
  hipPointerAttribute_t attributes;
  hipPointerGetAttributes(&attributes, host);
  EXPECT(attributes.type == hipMemoryTypeHost && !attributes.isManaged);
  decltype(&hipFree) release = hipFree;
  EXPECT(release(host) == hipSuccess && hipHostFree(device) == hipSuccess);
}

int main() {
  errors();
  memory();

  int* count = shared_with_device<int>(1);
  *count = 0;
  const int five = 5;
  hipMemcpyToSymbol(HIP_SYMBOL(table), &five, sizeof five, sizeof five);
  hipLaunchKernelGGL(HIP_KERNEL_NAME(within_a_thread<float, 1>), dim3(1), dim3(1), 0, 0, count, 1);

  struct hipDeviceProp_t properties;
  hipGetDeviceProperties(&properties, 0);
  int bytes;
  hipDeviceGetAttribute(&bytes, hipDeviceAttributeMaxSharedMemoryPerBlock, 0);
  EXPECT(bytes == 65536 && properties.sharedMemPerBlock == 65536 && properties.arch.hasDoubles);

  hipGraph_t graph;
  hipGraphExec_t executable;
  hipStreamBeginCapture(hipStreamPerThread, hipStreamCaptureModeRelaxed);
  hipExtLaunchKernelGGL(use_shared, 1, 1, bytes, hipStreamPerThread, 0, 0, 0, count, bytes - 1);
  hipStreamEndCapture(hipStreamPerThread, &graph);
  hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0);
  EXPECT(hipGraphLaunch(executable, 0) == hipSuccess && hipGetLastError() == hipSuccess);

  hipDeviceSynchronize();
  expectations += *count;
  printf("%s %d.%d\n", properties.gcnArchName, properties.major, properties.minor);
  return finish();
}
