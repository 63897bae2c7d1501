#include "worker.h"

#include <fenv.h>
#include <ucontext.h>

#include "grid.h"

namespace anywarp::cpu {
namespace {

constexpr size_t kWorkerStack = 16 * kMiB;
constexpr size_t kSignalStack = 256 * kKiB;

// The default model may allocate on first use, which a signal handler must not.
__attribute__((tls_model("initial-exec"))) thread_local Worker* running_worker = nullptr;

struct sigaction earlier_actions[NSIG];

// A handler needs a stack of its own to report an overflow. One that the thread has is kept.
class SignalStack {
 public:
  SignalStack() {
    stack_t current;
    if (sigaltstack(nullptr, &current) != 0 || !(current.ss_flags & SS_DISABLE)) return;
    memory_ = Mapping(kSignalStack, Mapping::Pages::Small);
    if (memory_) set(memory_.start(), 0);
  }

  ~SignalStack() {
    stack_t current;
    if (memory_ && sigaltstack(nullptr, &current) == 0 && current.ss_sp == memory_.start())
      set(nullptr, SS_DISABLE);
  }

 private:
  static void set(void* start, int flags) {
    stack_t stack = {};
    stack.ss_sp = start;
    stack.ss_size = kSignalStack;
    stack.ss_flags = flags;
    sigaltstack(&stack, nullptr);
  }

  Mapping memory_;
};

bool is_from_instruction(const siginfo_t& info) { return info.si_code > 0; }

// Treats a signal that is not ours as if we had never installed a handler.
void pass_on(int signal, siginfo_t* info, void* context) {
  const struct sigaction earlier = earlier_actions[signal];
  if (earlier.sa_handler == SIG_IGN && !is_from_instruction(*info)) return;
  if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) {
    // On return the instruction faults again, so a core dump shows the right place.
    ::signal(signal, SIG_DFL);
    if (!is_from_instruction(*info)) raise(signal);
    return;
  }
  if (earlier.sa_flags & SA_RESETHAND) earlier_actions[signal].sa_handler = SIG_DFL;
  pthread_sigmask(SIG_BLOCK, &earlier.sa_mask, nullptr);
  if (earlier.sa_flags & SA_SIGINFO)
    earlier.sa_sigaction(signal, info, context);
  else
    earlier.sa_handler(signal);
}

// Operands and results alike, until the floating-point environment is next set.
void flush_subnormals() {
  fenv_t environment;
  fegetenv(&environment);
#if defined(__x86_64__)
  environment.__mxcsr |= 1 << 15 | 1 << 6;
#elif defined(__aarch64__)
  environment.__fpcr |= 1 << 24;
#endif
  fesetenv(&environment);
}

}  // namespace

Worker* Worker::current() { return running_worker; }

const struct sigaction& Worker::fault_action() {
  static const struct sigaction installed = [] {
    struct sigaction action = {};
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigemptyset(&action.sa_mask);
    for (int signal : kFaultSignals) sigaction(signal, &action, &earlier_actions[signal]);
    return action;
  }();
  return installed;
}

void Worker::on_signal(int signal, siginfo_t* info, void* context) {
  Worker* worker = running_worker;
  if (!worker || !is_from_instruction(*info)) return pass_on(signal, info, context);
  worker->fault_ = {signal, info->si_addr};
  // The handler never returns, so it has to unblock the signal itself.
  pthread_sigmask(SIG_SETMASK, &static_cast<ucontext_t*>(context)->uc_sigmask, nullptr);
  worker->abandon();
}

bool Worker::prepare() {
  fault_action();
  static thread_local SignalStack signal_stack;
  if (!stack_) stack_ = Mapping(kWorkerStack, Mapping::Pages::Small);
  return bool(stack_);
}

Worker::Fault Worker::run(void (*body)(Worker&)) {
  // The host's rounding mode and flush-to-zero setting must not reach device code.
  fenv_t host_environment;
  fegetenv(&host_environment);
  fesetenv(FE_DFL_ENV);
  if (grid->kernel().flushes_subnormals) flush_subnormals();

  auto enter = [](void* argument) {
    auto& self = *static_cast<Worker*>(argument);
    self.body_(self);
    self.abandon();
  };
  body_ = body;
  fault_ = {};
  failed_assertion = false;
  if (!is_paused_) prepare_continuation(body_state_, stack_.start(), stack_.bytes(), enter, this);
  is_paused_ = false;
  running_worker = this;
  switch_continuation(caller_, body_state_);
  running_worker = nullptr;

  fesetenv(&host_environment);
  return fault_;
}

void Worker::abandon() { resume_continuation(caller_); }

void Worker::pause() {
  is_paused_ = true;
  switch_continuation(body_state_, caller_);
}

bool Worker::is_stack_guard(const void* address) const {
  return stack_.covers_from_below(address) || threads.stacks().guards(address);
}

void probe_stack() {
  auto* frame = static_cast<volatile const char*>(__builtin_frame_address(0));
  (void)*(frame - kStackGuard / 2);
}

}  // namespace anywarp::cpu
