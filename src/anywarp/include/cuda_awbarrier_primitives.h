// The C form of the barrier at which threads arrive and wait apart. It lives in shared memory.
#pragma once

#include "cuda_runtime.h"

#include <stdint.h>

typedef uint64_t __mbarrier_t;
typedef uint64_t __mbarrier_token_t;

__ANYWARP_HOST_DEVICE uint32_t __mbarrier_maximum_count(void) { return (1u << 20) - 1; }

#ifdef __CUDA__
__ANYWARP_DEVICE void __mbarrier_init(__mbarrier_t* barrier, uint32_t count) {
  __asm__ volatile("mbarrier.init.b64 [%0], %1;" ::"l"(barrier), "r"(count) : "memory");
}
__ANYWARP_DEVICE void __mbarrier_inval(__mbarrier_t* barrier) {
  __asm__ volatile("mbarrier.inval.b64 [%0];" ::"l"(barrier) : "memory");
}

#define __ANYWARP_ARRIVE(name, instruction)                                               \
  __ANYWARP_DEVICE __mbarrier_token_t name(__mbarrier_t* barrier) {                       \
    __mbarrier_token_t token;                                                             \
    __asm__ volatile(instruction ".b64 %0, [%1];" : "=l"(token) : "l"(barrier) : "memory"); \
    return token;                                                                         \
  }
__ANYWARP_ARRIVE(__mbarrier_arrive, "mbarrier.arrive")
__ANYWARP_ARRIVE(__mbarrier_arrive_and_drop, "mbarrier.arrive_drop")
#undef __ANYWARP_ARRIVE

__ANYWARP_DEVICE bool __mbarrier_test_wait(__mbarrier_t* barrier, __mbarrier_token_t token) {
  unsigned is_over;
  __asm__ volatile("{ .reg .pred p; mbarrier.test_wait.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                   : "=r"(is_over) : "l"(barrier), "l"(token) : "memory");
  return is_over;
}
__ANYWARP_DEVICE bool __mbarrier_test_wait_parity(__mbarrier_t* barrier, bool parity) {
  unsigned is_over;
  __asm__ volatile(
      "{ .reg .pred p; mbarrier.test_wait.parity.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
      : "=r"(is_over) : "l"(barrier), "r"(unsigned(parity)) : "memory");
  return is_over;
}

// A wait may end at any time before its limit.
__ANYWARP_DEVICE bool __mbarrier_try_wait(__mbarrier_t* barrier, __mbarrier_token_t token,
                                          uint32_t) {
  return __mbarrier_test_wait(barrier, token);
}
__ANYWARP_DEVICE bool __mbarrier_try_wait_parity(__mbarrier_t* barrier, bool parity, uint32_t) {
  return __mbarrier_test_wait_parity(barrier, parity);
}
#endif
