#include "stack_pool.h"

#include <sys/mman.h>

#include <atomic>

#include "machine.h"

namespace anywarp::cpu {
namespace {

constexpr size_t kStacksPerSlab = 32;
constexpr size_t kStacksKept = 2048;  // between launches
constexpr int kGuardInstall = 102;    // MADV_GUARD_INSTALL, in Linux since 6.13

// mprotect splits a mapping in three, and a process may have only so many. We use up to half.
std::atomic<long>& protection_budget() {
  static std::atomic<long> guards(mapping_limit() / 4);
  return guards;
}

}  // namespace

void StackPool::reset(size_t bytes) {
  bool all_returned = free_.size() == created_;
  if (bytes <= stack_bytes_ && all_returned && created_ <= kStacksKept) return;
  release();
  stack_bytes_ = round_up(bytes, page_size());
}

char* StackPool::create() {
  // The extra page is room for colouring. An odd number of pages spreads stacks over the TLB.
  size_t stride = ((kStackGuard + stack_bytes_) / page_size() + 1) | 1;
  stride *= page_size();
  size_t slot = created_ % kStacksPerSlab;
  if (slot == 0) {
    Mapping slab(kStacksPerSlab * stride, Mapping::Pages::Small);
    if (!slab) return nullptr;
    slabs_.push_back(std::move(slab));
    free_.reserve(round_up(created_ + 1, 1024));  // give_back must not allocate
  }
  char* guard = slabs_.back().start() + slot * stride;
  install_guard(guard);
  // Only the top of a stack is hot. Staggering the tops keeps them in different cache sets.
  size_t colour = 4096 - created_++ * 5 % 48 * 64;
  return guard + kStackGuard + colour;
}

// Past the budget the gap stays, unprotected, and a runaway stack stops at the foot of its slab.
void StackPool::install_guard(char* guard) {
  if (madvise(guard, kStackGuard, kGuardInstall) == 0) return;
  if (protection_budget()-- > 0 && mprotect(guard, kStackGuard, PROT_NONE) == 0)
    ++protected_guards_;
  else
    ++protection_budget();
}

bool StackPool::guards(const void* address) const {
  for (const Mapping& slab : slabs_)
    if (slab.covers_from_below(address)) return true;
  return false;
}

void StackPool::release() {
  if (protected_guards_) protection_budget() += protected_guards_;
  slabs_.clear();
  free_.clear();
  created_ = protected_guards_ = 0;
}

}  // namespace anywarp::cpu
