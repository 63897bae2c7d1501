#include "signals.h"

#include <errno.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <utility>

#include "../cpu/worker.h"

namespace anywarp::embedding {
namespace {

// The handler may run on any thread.
enum class Phase { Idle, Running, Stopping, Stopped };
std::atomic<Phase> phase{Phase::Idle};
Code running_code;
struct sigaction hosts_interrupt;

bool host_has_handler() {
  return hosts_interrupt.sa_handler != SIG_DFL && hosts_interrupt.sa_handler != SIG_IGN;
}

void on_interrupt(int signal, siginfo_t* info, void* context) {
  if (!host_has_handler()) return;
  int saved_error = errno;
  if (hosts_interrupt.sa_flags & SA_SIGINFO)
    hosts_interrupt.sa_sigaction(signal, info, context);
  else
    hosts_interrupt.sa_handler(signal);
  if (Phase expected = Phase::Running; phase.compare_exchange_strong(expected, Phase::Stopping)) {
    mprotect(running_code.start, running_code.bytes, PROT_READ);
    phase = Phase::Stopped;
  }
  errno = saved_error;
}

int find_segment(dl_phdr_info* object, size_t, void* result) {
  Code& code = *static_cast<Code*>(result);
  for (int i = 0; i < object->dlpi_phnum; ++i) {
    const ElfW(Phdr)& segment = object->dlpi_phdr[i];
    uintptr_t start = object->dlpi_addr + segment.p_vaddr, slack = start % getpagesize();
    if (segment.p_type != PT_LOAD || uintptr_t(code.start) - start >= segment.p_memsz) continue;
    code = {reinterpret_cast<char*>(start - slack), segment.p_memsz + slack};
    return 1;
  }
  return 0;
}

}  // namespace

Code Code::around(const void* instruction) {
  Code code = {static_cast<char*>(const_cast<void*>(instruction)), 0};
  dl_iterate_phdr(find_segment, &code);
  return code;
}

FaultScope::FaultScope() {
  const struct sigaction& ours = cpu::Worker::fault_action();
  sigaction(SIGSEGV, nullptr, hosts_);
  is_borrowing_ = hosts_->sa_sigaction != ours.sa_sigaction;
  for (size_t i = 0; is_borrowing_ && i < std::size(kFaultSignals); ++i)
    sigaction(kFaultSignals[i], &ours, &hosts_[i]);
}

FaultScope::~FaultScope() {
  for (size_t i = 0; is_borrowing_ && i < std::size(kFaultSignals); ++i)
    sigaction(kFaultSignals[i], &hosts_[i], nullptr);
}

InterruptScope::InterruptScope(Code code) {
  static thread_local const bool is_main_thread = syscall(SYS_gettid) == getpid();
  if (!is_main_thread) return;
  running_code = code;
  phase = Phase::Running;
  struct sigaction ours = {};
  ours.sa_sigaction = on_interrupt;
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGINT, &ours, &hosts_interrupt);
  is_active_ = true;
  if (!host_has_handler()) end();
}

bool InterruptScope::end() {
  if (!std::exchange(is_active_, false)) return false;
  sigaction(SIGINT, &hosts_interrupt, nullptr);
  if (Phase expected = Phase::Running; phase.compare_exchange_strong(expected, Phase::Idle))
    return false;
  while (phase != Phase::Stopped) relax_processor();
  mprotect(running_code.start, running_code.bytes, PROT_READ | PROT_EXEC);
  return true;
}

}  // namespace anywarp::embedding
