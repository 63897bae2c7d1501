// Memory from the kernel, with unmapped space on both sides so that a wild access faults.
#pragma once

#include "../support/numbers.h"

namespace anywarp::cpu {

constexpr size_t kHugePage = 2 * kMiB;

// A GPU lets a small overrun pass, and public programs depend on it. Ours land in this much slack.
constexpr size_t kSlack = 64 * kKiB;

size_t page_size();

class Mapping {
 public:
  enum class Pages { Small, Huge };

  Mapping() = default;
  // Zeroed, and committed only where touched. Empty if the kernel refuses.
  Mapping(size_t bytes, Pages pages);
  Mapping(Mapping&& other) noexcept { swap(other); }
  Mapping& operator=(Mapping&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Mapping();

  explicit operator bool() const { return start_; }
  char* start() const { return start_; }
  size_t bytes() const { return bytes_; }
  // Whether an address is in the mapping or in the unmapped space below it.
  bool covers_from_below(const void* address) const;
  // Gives the memory back but keeps its addresses, so that any access to them faults.
  void retire();

 private:
  void swap(Mapping& other);

  char* reserved_ = nullptr;
  size_t reserved_bytes_ = 0;
  char* start_ = nullptr;
  size_t bytes_ = 0;
};

// A reusable area with slack around it: a block's shared window, or its scratch.
class Workspace {
 public:
  // Aligned to a page. Null when memory has run out.
  char* reserve(size_t bytes);
  bool covers(const void* address) const { return mapping_.covers_from_below(address); }

 private:
  Mapping mapping_;
};

}  // namespace anywarp::cpu
