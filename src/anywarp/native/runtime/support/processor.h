// All that depends on the instruction set: switching stacks, and the spin-loop hint.
#pragma once

#include <signal.h>
#include <stddef.h>

#if !defined(ANYWARP_USE_UCONTEXT) && !defined(__x86_64__) && !defined(__aarch64__)
#define ANYWARP_USE_UCONTEXT
#endif

#ifdef ANYWARP_USE_UCONTEXT
#include <ucontext.h>
#endif

namespace anywarp {

// The signals that an instruction raises.
constexpr int kFaultSignals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};

inline void relax_processor() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}

// A suspended flow of control.
struct Continuation {
#ifdef ANYWARP_USE_UCONTEXT
  ucontext_t context;
#else
  void* stack_pointer;
#endif
};

// Makes `start` call `body(argument)` on the given stack when it is resumed. `body` never returns.
void prepare_continuation(Continuation& start, char* stack, size_t bytes, void (*body)(void*),
                          void* argument);

// Suspends the caller into `save` and resumes `next`.
void switch_continuation(Continuation& save, const Continuation& next)
    __asm__("anywarp_switch_continuation") __attribute__((visibility("hidden")));

// Starts fetching what resuming it will read first. Harmless if it is stale.
inline void prefetch_continuation([[maybe_unused]] const Continuation& later) {
#ifndef ANYWARP_USE_UCONTEXT
  for (int line = 0; line < 3; ++line)
    __builtin_prefetch(static_cast<const char*>(later.stack_pointer) + 64 * line);
#endif
}

[[noreturn]] inline void resume_continuation(const Continuation& next) {
  Continuation never_resumed;
  switch_continuation(never_resumed, next);
  __builtin_unreachable();
}

}  // namespace anywarp
