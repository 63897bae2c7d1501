// The stacks of one worker's fibers.
#pragma once

#include <vector>

#include "mapping.h"

namespace anywarp::cpu {

// The unmapped gap below a stack. A service probes half of it before taking a lock.
constexpr size_t kStackGuard = 64 * kKiB;

class StackPool {
 public:
  // Takes back every stack, and makes sure that each has at least `bytes`.
  void reset(size_t bytes);
  size_t stack_bytes() const { return stack_bytes_; }

  bool has_free() const { return !free_.empty(); }
  // The stack's lowest address. Null when memory has run out.
  char* take() {
    if (free_.empty()) return create();
    char* stack = free_.back();
    free_.pop_back();
    return stack;
  }
  void give_back(char* stack) { free_.push_back(stack); }

  // Whether a fault at this address means that a stack overflowed.
  bool guards(const void* address) const;

  ~StackPool() { release(); }

 private:
  char* create();
  void install_guard(char* guard);
  void release();

  std::vector<Mapping> slabs_;
  std::vector<char*> free_;
  size_t stack_bytes_ = 0;
  size_t created_ = 0;
  size_t protected_guards_ = 0;  // those that cost a mapping
};

}  // namespace anywarp::cpu
