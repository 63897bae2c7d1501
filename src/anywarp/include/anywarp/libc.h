// The parts of the C and C++ libraries that device code may call, math aside.
#pragma once

#include "prelude.h"
#include "primitives.h"

// Programs written for nvcc count on getting these unasked.
#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <new>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <utility>

extern "C" {
// clang packs the arguments of printf and calls vprintf, which the compiler binds.
__device__ int printf(const char* format, ...) __attribute__((format(printf, 1, 2)));
__device__ int vprintf(const char* format, const char* arguments);
}

__ANYWARP_DEVICE void* memcpy(void* to, const void* from, size_t bytes) {
  return __builtin_memcpy(to, from, bytes);
}
__ANYWARP_DEVICE void* memset(void* to, int value, size_t bytes) {
  return __builtin_memset(to, value, bytes);
}

// clang's <new> has the other forms. An over-aligned object keeps malloc's pointer just below it.
#ifdef __cpp_aligned_new
__device__ inline void* operator new(size_t bytes, std::align_val_t alignment) {
  const size_t step = size_t(alignment) < sizeof(void*) ? sizeof(void*) : size_t(alignment);
  char* const block = (char*)malloc(bytes + step);
  if (!block) return block;
  void** const object = (void**)(block + (step - size_t(block) % step));
  object[-1] = block;
  return object;
}
__device__ inline void operator delete(void* object, std::align_val_t) noexcept {
  if (object) free(((void**)object)[-1]);
}
__device__ inline void* operator new[](size_t bytes, std::align_val_t alignment) {
  return operator new(bytes, alignment);
}
__device__ inline void operator delete[](void* object, std::align_val_t alignment) noexcept {
  operator delete(object, alignment);
}
__device__ inline void operator delete(void* object, size_t, std::align_val_t alignment) noexcept {
  operator delete(object, alignment);
}
__device__ inline void operator delete[](void* object, size_t,
                                         std::align_val_t alignment) noexcept {
  operator delete(object, alignment);
}
#endif

// A vtable names these in place of a pure or deleted function.
extern "C" inline __device__ void __cxa_pure_virtual() { __anywarp_trap(); }
extern "C" inline __device__ void __cxa_deleted_virtual() { __anywarp_trap(); }

__attribute__((noreturn)) __ANYWARP_DEVICE void __trap() { __anywarp_trap(); }
// With no debugger attached, a breakpoint ends the kernel as a trap does.
__ANYWARP_DEVICE void __brkpt() { __anywarp_trap(); }

__attribute__((noreturn)) __ANYWARP_DEVICE void __assert_fail(const char* text, const char* file,
                                                              unsigned line, const char* function) {
  __anywarp_assertion_failed(text, file, line, function);
  __anywarp_trap();
}

// It counts an event for a profiler, and none is attached.
__ANYWARP_DEVICE void __prof_trigger(int) {}

// A sleep may be as short as zero, so it only has to let other threads run.
__ANYWARP_DEVICE void __nanosleep(unsigned) { __anywarp_pause(); }
__ANYWARP_DEVICE long long clock64() { return __anywarp_cycles(); }
__ANYWARP_DEVICE clock_t clock() { return __anywarp_cycles(); }

// A kernel never starts before the one ahead of it in its stream has ended, so these hold already.
__ANYWARP_DEVICE void cudaGridDependencySynchronize() {}
__ANYWARP_DEVICE void cudaTriggerProgrammaticLaunchCompletion() {}
