// CUDA's keywords, and the width that this translation unit sees.
#pragma once

#ifdef __CUDA__
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#ifdef __HIP_DEVICE_COMPILE__
#define __global__ __attribute__((global, annotate("anywarp.hip")))
#else
#define __global__ __attribute__((global))
#endif
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#ifdef __ANYWARP_HOST_OF_GPU__
// The driver decides where the variable lives. clang makes a call for each use of a thread-local
// one, which `anywarp/driver/host/managed.py` turns into a question to the runtime.
#define __managed__ __attribute__((device, section("anywarp.managed"))) thread_local
#else
// The number is the version of that agreement with host code.
#define __managed__ __attribute__((device, annotate("anywarp.managed")))
#endif
#define __maxnreg__(...) __attribute__((annotate("anywarp.registers", __VA_ARGS__)))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
// __noinline__ is a keyword of clang's CUDA mode. As a macro it would break libstdc++.
#else
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __managed__
#define __maxnreg__(...)
#define __launch_bounds__(...)
#endif

// HIP has no __CUDA_ARCH__, and its ports may define one for both passes.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define __ANYWARP_DEVICE_PASS
#if !defined(__ANYWARP_NVIDIA__) && !defined(__ANYWARP_AMD__)
#define __ANYWARP_CPU_DEVICE_PASS
#endif
#endif

// Narrows the atomics and fences in a function's own body from the system's scope to that of the
// `block` or the `device`. A CPU has only the one.
#if defined(__ANYWARP_NVIDIA__) || defined(__ANYWARP_AMD__)
#define __ANYWARP_SCOPE(name) __attribute__((annotate("anywarp.scope." #name)))
#else
#define __ANYWARP_SCOPE(name)
#endif

#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __no_return__ __attribute__((noreturn))
#define __thread__ __thread
#define __annotate__(attribute) __attribute__((attribute))
#ifdef __CUDA__
#define __location__(space) __annotate__(space)
#else
#define __location__(space)
#endif

// These mark what is built into nvcc, or serve Windows.
#define __device_builtin__
#define __device_builtin_surface_type__
#define __device_builtin_texture_type__
#define __cudart_builtin__
#define __specialization_static
#define __export__
#ifndef __cdecl
#define __cdecl
#endif

// Whatever could tell a block's cluster is missing, so the clusters' size makes no difference.
#define __cluster_dims__(...)
#define __block_size__(...) \
  _Pragma("GCC error \"__block_size__ is not supported: give the block's size in the launch\"")

// We have no instruction that is particular to one architecture or family.
#define __CUDA_ARCH_HAS_FEATURE__(feature) 0
#define __CUDA_HAS_ARCH_SPECIFIC(architecture) 0
#define __CUDA_HAS_ARCH_FAMILY_SPECIFIC(architecture) 0

// Hints to a GPU's code generator, which change no result.
#define __inline_hint__
#define __nv_pure__
#define __local_maxnreg__(registers)

#if defined(__CUDA__) && defined(__ANYWARP_DEVICE_PASS)
#define __grid_constant__ __attribute__((annotate("anywarp.grid_constant")))
#else
#define __grid_constant__
#endif

#define __ANYWARP_DEVICE static __device__ __forceinline__
#define __ANYWARP_HOST_DEVICE static __host__ __device__ __forceinline__

// For functions that programs often define for themselves, such as min or a double atomicAdd.
// Being a template, ours neither clashes with theirs nor wins over it.
#define __ANYWARP_YIELDING template <int = 0> static __forceinline__

#if defined(__HIP__) || (defined(__ANYWARP_WARP_SIZE__) && __ANYWARP_WARP_SIZE__ == 64)
typedef unsigned long long cudaLaneMask_t;
#else
typedef unsigned int cudaLaneMask_t;
#endif
