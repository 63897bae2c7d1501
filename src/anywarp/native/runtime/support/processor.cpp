#include "processor.h"

#include <stdint.h>

namespace anywarp {

#ifdef ANYWARP_USE_UCONTEXT

namespace {

// makecontext passes only ints, so each pointer travels in two halves.
void enter_continuation(unsigned body_high, unsigned body_low, unsigned high, unsigned low) {
  auto body = reinterpret_cast<void (*)(void*)>(uint64_t(body_high) << 32 | body_low);
  body(reinterpret_cast<void*>(uint64_t(high) << 32 | low));
}

}  // namespace

void prepare_continuation(Continuation& start, char* stack, size_t bytes, void (*body)(void*),
                          void* argument) {
  getcontext(&start.context);
  start.context.uc_stack.ss_sp = stack;
  start.context.uc_stack.ss_size = bytes;
  start.context.uc_link = nullptr;
  auto code = reinterpret_cast<uint64_t>(body), data = reinterpret_cast<uint64_t>(argument);
  makecontext(&start.context, reinterpret_cast<void (*)()>(enter_continuation), 4,
              unsigned(code >> 32), unsigned(code), unsigned(data >> 32), unsigned(data));
}

void switch_continuation(Continuation& save, const Continuation& next) {
  swapcontext(&save.context, &next.context);
}

#else

// A switch is a call, so it keeps only the registers that a callee must: SavedRegisters, on the
// stack. A new continuation "returns" to anywarp_enter_continuation, where backtraces end.
#define FUNCTION(name, code)                                                                 \
  __asm__(".pushsection .text\n.p2align 4\n.globl " #name "\n.hidden " #name "\n"            \
          ".type " #name ", %function\n" #name ":\n" code ".size " #name ", . - " #name "\n" \
          ".popsection")

#if defined(__x86_64__)

struct SavedRegisters {
  void* r15_to_r13[3];
  void* argument;       // r12
  void (*body)(void*);  // rbx
  void* frame_pointer;
  void (*resume_at)();
};

FUNCTION(anywarp_switch_continuation, R"(
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov (%rsi), %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret
)");

FUNCTION(anywarp_enter_continuation, R"(
  .cfi_startproc
  .cfi_undefined %rip
  mov %r12, %rdi
  call *%rbx
  .cfi_endproc
)");

#else

struct SavedRegisters {
  void* argument;       // x19
  void (*body)(void*);  // x20
  void* x21_to_x28[8];
  void* frame_pointer;
  void (*resume_at)();
  double d8_to_d15[8];
};

FUNCTION(anywarp_switch_continuation, R"(
  sub sp, sp, #160
  stp x19, x20, [sp, #0];   stp x21, x22, [sp, #16];  stp x23, x24, [sp, #32]
  stp x25, x26, [sp, #48];  stp x27, x28, [sp, #64];  stp x29, x30, [sp, #80]
  stp d8, d9, [sp, #96];    stp d10, d11, [sp, #112]
  stp d12, d13, [sp, #128]; stp d14, d15, [sp, #144]
  mov x2, sp
  str x2, [x0]
  ldr x2, [x1]
  mov sp, x2
  ldp x19, x20, [sp, #0];   ldp x21, x22, [sp, #16];  ldp x23, x24, [sp, #32]
  ldp x25, x26, [sp, #48];  ldp x27, x28, [sp, #64];  ldp x29, x30, [sp, #80]
  ldp d8, d9, [sp, #96];    ldp d10, d11, [sp, #112]
  ldp d12, d13, [sp, #128]; ldp d14, d15, [sp, #144]
  add sp, sp, #160
  ret
)");

FUNCTION(anywarp_enter_continuation, R"(
  .cfi_startproc
  .cfi_undefined x30
  mov x0, x19
  blr x20
  .cfi_endproc
)");

#endif

#undef FUNCTION

extern "C" __attribute__((visibility("hidden"))) void anywarp_enter_continuation();

void prepare_continuation(Continuation& start, char* stack, size_t bytes, void (*body)(void*),
                          void* argument) {
  auto top = reinterpret_cast<uintptr_t>(stack + bytes) & ~uintptr_t(15);
  auto* saved = reinterpret_cast<SavedRegisters*>(top) - 1;
  saved->argument = argument;
  saved->body = body;
  saved->frame_pointer = nullptr;
  saved->resume_at = anywarp_enter_continuation;
  start.stack_pointer = saved;
}

#endif

}  // namespace anywarp
