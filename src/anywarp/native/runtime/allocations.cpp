#include "allocations.h"

#include "observer.h"

namespace anywarp {

void* Allocations::allocate(size_t bytes, cudaMemoryType type, unsigned flags, uint64_t stream) {
  release_finished();
  char* start = nullptr;
  // An observer must see one allocation end before the next begins in its place.
  for (auto it = deferred_.begin(); it != deferred_.end() && stream && !observer; ++it) {
    if (it->stream != stream || it->allocation.bytes != bytes || it->allocation.type != type)
      continue;
    start = it->allocation.start;
    deferred_.erase(it);
    break;
  }
  if (!start) {
    start = static_cast<char*>(observer ? observer->allocate(device_, bytes, type)
                                        : device_.allocate(bytes, type));
  }
  if (start) adopt({start, bytes, type, Allocation::Origin::Allocated, flags});
  return start;
}

void Allocations::adopt(const Allocation& allocation) {
  by_start_.emplace(allocation.start, allocation);
  if (observer) observer->adopted(allocation);
}

void Allocations::remove(const void* start) {
  auto found = by_start_.find(start);
  if (found == by_start_.end()) return;
  release(found->second);
  by_start_.erase(found);
}

void Allocations::remove_after(const void* start, uint64_t stream, MarkerRef marker) {
  auto found = by_start_.find(start);
  if (!marker || found == by_start_.end()) return remove(start);
  deferred_.push_back({found->second, stream, std::move(marker)});
  by_start_.erase(found);
}

void Allocations::clear() {
  for (const auto& entry : by_start_) release(entry.second);
  for (const Deferred& entry : deferred_) release(entry.allocation);
  by_start_.clear();
  deferred_.clear();
}

const Allocation* Allocations::find(const void* pointer) const {
  auto after = by_start_.upper_bound(pointer);
  if (after == by_start_.begin()) return nullptr;
  const Allocation& allocation = (--after)->second;
  return pointer < allocation.start + allocation.bytes ? &allocation : nullptr;
}

bool Allocations::overlaps(const void* start, size_t bytes) const {
  auto after = by_start_.upper_bound(start);
  const char* end = static_cast<const char*>(start) + bytes;
  return find(start) || (after != by_start_.end() && after->second.start < end);
}

MarkerRef Allocations::pending_release() const {
  return deferred_.empty() ? nullptr : deferred_.front().marker;
}

void Allocations::release_finished() {
  for (size_t i = deferred_.size(); i-- > 0;) {
    if (!deferred_[i].marker->reached()) continue;
    release(deferred_[i].allocation);
    deferred_.erase(deferred_.begin() + i);
  }
}

void Allocations::release(const Allocation& allocation) {
  if (observer) observer->removed(allocation);
  if (allocation.origin == Allocation::Origin::Registered) device_.unpin(allocation.start);
  if (allocation.origin != Allocation::Origin::Allocated) return;
  if (observer)
    observer->release(device_, allocation);
  else
    device_.release(allocation.start, allocation.bytes, allocation.type);
}

}  // namespace anywarp
