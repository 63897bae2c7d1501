// Device malloc for an AMD GPU. It takes no lock, since a lane could not wait for its neighbour.
#include "services.h"

using namespace anywarp::gpu;

namespace {

struct alignas(16) Header {
  Count granules, seal;
};

Count seal_of(const Header* header) { return ~Count(header) ^ header->granules; }

Count update(Count* word, Count set, Count clear) {
  return set ? __scoped_atomic_fetch_or(word, set, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE)
             : __scoped_atomic_fetch_and(word, ~clear, __ATOMIC_RELEASE, __MEMORY_SCOPE_DEVICE);
}

// The bits from `first` up to `end`, as far as they lie in the word of `first`.
Count bits(Count first, Count end) {
  const Count count = end - first;
  return (count < 64 ? (1ull << count) - 1 : ~0ull) << first % 64;
}

void give_back(const Heap& heap, Count first, Count end) {
  for (; first < end; first = (first | 63) + 1) update(heap.used + first / 64, 0, bits(first, end));
}

// Takes the granules and returns 0, or returns where the next attempt should start.
Count claim(const Heap& heap, Count first, Count end) {
  for (Count at = first; at < end; at = (at | 63) + 1) {
    Count* const word = heap.used + at / 64;
    const Count wanted = bits(at, end);
    Count old = __scoped_atomic_load_n(word, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
    if (!(old & wanted)) {
      old = update(word, wanted, 0);
      if (!(old & wanted)) continue;
      update(word, 0, wanted & ~old);
    }
    give_back(heap, first, at);
    const Count free_above = ~old & ~0ull << (63 - __builtin_clzll(old & wanted));
    return (at & ~63ull) + (free_above ? __builtin_ctzll(free_above) : 64);
  }
  return 0;
}

}  // namespace

// Each request starts its search where the one before ends, so threads seldom collide.
extern "C" __attribute__((noinline)) void* anywarp_heap_allocate(Services* services, Count bytes) {
  const Heap heap = services->mailbox->heap;
  if (bytes >= heap.granules * Heap::kGranule) return nullptr;
  const Count count = (bytes + sizeof(Header) + Heap::kGranule - 1) / Heap::kGranule;
  Count first = __atomic_fetch_add(heap.cursor, count, __ATOMIC_RELAXED) % heap.granules;
  for (int pass = 0; pass < 2; ++pass, first = 0) {
    while (first + count <= heap.granules) {
      if (const Count next = claim(heap, first, first + count)) {
        first = next;
        continue;
      }
      Header* const header = (Header*)(heap.start + first * Heap::kGranule);
      header->granules = count;
      header->seal = seal_of(header);
      return header + 1;
    }
  }
  return nullptr;
}

extern "C" __attribute__((noinline)) void anywarp_heap_release(
    Services* services, const char* complaint, void* pointer) {
  if (!pointer) return;
  const Heap heap = services->mailbox->heap;
  Header* const header = (Header*)pointer - 1;
  const Count offset = Count(header) - Count(heap.start), first = offset / Heap::kGranule;
  if (offset % Heap::kGranule || first >= heap.granules || header->seal != seal_of(header))
    return anywarp_services_stop(services, complaint);
  header->seal = 0;
  give_back(heap, first, first + header->granules);
}
