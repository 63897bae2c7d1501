#include "mapping.h"

#include <sys/mman.h>
#include <unistd.h>

#include <utility>

namespace anywarp::cpu {

size_t page_size() {
  static const size_t bytes = sysconf(_SC_PAGESIZE);
  return bytes;
}

Mapping::Mapping(size_t bytes, Pages pages) {
  bool huge = pages == Pages::Huge;
  size_t alignment = huge ? kHugePage : page_size();
  size_t moat = huge ? 32 * kMiB : kMiB;
  bytes = round_up(bytes, alignment);

  size_t total = bytes + 2 * moat + alignment;
  void* area = mmap(nullptr, total, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (area == MAP_FAILED) return;
  reserved_ = static_cast<char*>(area);
  reserved_bytes_ = total;

  char* start = align_up(reserved_ + moat, alignment);
  if (mprotect(start, bytes, PROT_READ | PROT_WRITE) != 0) return;
  madvise(start, bytes, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  start_ = start;
  bytes_ = bytes;
}

Mapping::~Mapping() {
  if (reserved_) munmap(reserved_, reserved_bytes_);
}

void Mapping::retire() {
  mmap(start_, bytes_, PROT_NONE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

bool Mapping::covers_from_below(const void* address) const {
  auto at = reinterpret_cast<uintptr_t>(address);
  return at >= reinterpret_cast<uintptr_t>(reserved_) &&
         at < reinterpret_cast<uintptr_t>(start_) + bytes_;
}

void Mapping::swap(Mapping& other) {
  std::swap(reserved_, other.reserved_);
  std::swap(reserved_bytes_, other.reserved_bytes_);
  std::swap(start_, other.start_);
  std::swap(bytes_, other.bytes_);
}

char* Workspace::reserve(size_t bytes) {
  size_t needed = bytes + 2 * kSlack;
  if (mapping_.bytes() < needed) {
    mapping_ = Mapping(needed, Mapping::Pages::Small);
    // A masked access is very slow if its idle lanes reach into a page that was never touched.
    for (size_t offset = kSlack - 1; mapping_ && offset < kSlack + 256 * kKiB; offset += 4 * kKiB)
      if (offset < kSlack + bytes + 4 * kKiB) mapping_.start()[offset] = 0;
  }
  return mapping_ ? mapping_.start() + kSlack : nullptr;
}

}  // namespace anywarp::cpu
