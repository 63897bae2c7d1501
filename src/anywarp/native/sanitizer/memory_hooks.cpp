// The checks of each access: where it goes, what it finds there, and what it races with.
#include <utility>

#include "hooks.h"
#include "races.h"

namespace anywarp::checker {
namespace {

constexpr size_t kLargestScalar = 32;

uint32_t (*is_private)(const void*);

// Where an access that is refused goes instead.
char* sink(size_t bytes) {
  static std::vector<max_align_t> zeros;
  zeros.assign(divide_up(bytes, sizeof zeros[0]) + 1, {});
  return reinterpret_cast<char*>(zeros.data());
}

// Placing an access

struct Place {
  Region* region;  // null for memory that has no shadow
  bool is_refused;
};

RARE void report_stray(const char* rule, const Site& site, const char* address, size_t bytes,
                       const Region* region, const char* start = nullptr) {
  if (!is_new_fault(rule, site.id)) return;
  Fields details;
  details.add("bytes", bytes).mask("address", reinterpret_cast<uintptr_t>(address));
  details.add("alignment", site.misalignment + 1).add("extent", site.extent);
  if (region) details.add("region", region->describe());
  if (start || region) details.add("offset", address - (start ? start : region->start));
  report(rule, site.id, 0, details);
}

Place refuse(const char* rule, const Site& site, const char* address, size_t bytes,
             const Region* region, const char* start = nullptr) {
  report_stray(rule, site, address, bytes, region, start);
  return {nullptr, true};
}

bool is_near_shared(const char* pointer) {
  const Region& shared = running.of->shared;
  return size_t(pointer - shared.start + kKiB) < shared.bytes + 2 * kKiB;
}

RARE Place search(Site& site, char* address, char* base, size_t bytes) {
  Region& shared = running.of->shared;
  if (site.extent &&
      (size_t(address - base) >= site.extent || bytes > site.extent - (address - base)))
    return refuse("out-of-bounds", site, address, bytes, nullptr, base);
  if (shared.holds(address, bytes)) return {&shared, false};
  if (is_near_shared(base) || is_near_shared(address))
    return refuse("out-of-bounds", site, address, bytes, &shared);
  if (launch.arrivals.holds(address, bytes)) return {site.region = &launch.arrivals, false};
  if (is_private(address)) return {nullptr, false};
  if (size_t(address - launch.parameters) < launch.parameter_bytes) return {nullptr, false};

  Region *region = regions.find(address), *home = regions.find(base);
  if (home && !home->is_live()) return refuse("use-after-free", site, address, bytes, home);
  // Hosts pass pointers that are offset to before their array, and those may point anywhere.
  bool left_home = home && home != region && (!region || base == home->start);
  if (left_home) return refuse("out-of-bounds", site, address, bytes, home);
  if (region && region->holds(address, bytes)) return {site.region = region, false};
  if (region) {
    const char* rule = region->is_live() ? "out-of-bounds" : "use-after-free";
    return refuse(rule, site, address, bytes, region);
  }
  if (is_in_image(address)) return {nullptr, false};
  if (Region* near = regions.nearest(address, 4 * kKiB))
    return refuse("out-of-bounds", site, address, bytes, near);
  return refuse("invalid-pointer", site, address, bytes, nullptr);
}

template <bool kShared> INLINE Place place(Site& site, char* address, char* base, size_t bytes) {
  if (!LIKELY(!(reinterpret_cast<uintptr_t>(address) & site.misalignment)))
    report_stray("misaligned-access", site, address, bytes, regions.find(address));
  Region* region = kShared ? &running.of->shared : site.region;
  size_t offset = address - base;
  bool is_within = kShared ? (site.extent ? offset < site.extent && offset + bytes <= site.extent
                                          : address >= base)
                           : size_t(base - region->start) <= region->bytes;
  if (LIKELY(is_within && region->holds(address, bytes))) return {region, false};
  if (kShared && !site.extent) return refuse("out-of-bounds", site, address, bytes, region, base);
  return search(site, address, base, bytes);
}

// Definedness

RARE Label label_of_unwritten(const Site& site, const Region& region, size_t offset) {
  if (Label stored = region.labels ? region.labels[offset / 4] : 0) return stored;
  site_records[site.id].origin = {Origin::Cause::Unwritten, offset};
  if (region.space != Space::Shared) site_records[site.id].origin.region = &region;
  return site.id;
}

// A value that is partly defined counts as defined: the rest is padding, or unused bit-fields.
INLINE Label label_at(const Site& site, const Region& region, size_t offset) {
  if (LIKELY(region.defined_bits(offset, smaller<size_t>(site.bytes, kLargestScalar)))) return 0;
  return label_of_unwritten(site, region, offset);
}

RARE void store_label(const Site& site, Region& region, size_t offset, Label label) {
  if (label && !(site.flags & kCopies)) label |= kComputed;
  if (label & kComputed && !region.labels) report_use(site, std::exchange(label, 0));
  region.define(offset, site.bytes, !label);
  for (size_t at = offset; region.labels && at < offset + site.bytes; at += 4)
    region.labels[at / 4] = label;
}

INLINE void set_label(const Site& site, Region& region, size_t offset, Label label) {
  if (LIKELY(!label && offset % 8 + site.bytes <= 8))
    region.defined[offset / 8] |= ((1u << site.bytes) - 1) << offset % 8;
  else
    store_label(site, region, offset, label);
}

// Windows

bool is_quiet_in_shared(const Site& site) { return site.flags & kQuiet && running.of->is_in_step; }

void open_shared_window(Site& site, const Region& region, const char* base) {
  if (!is_quiet_in_shared(site) || !region.holds(base, site.extent)) return;
  size_t offset = base - region.start, size = site.extent ? site.extent : region.bytes - offset;
  shared_windows.open(site, base, [&] { return region.defined_run(offset, size); });
}

void open_global_window(Site& site, Region& region, const char* base) {
  if (!is_read_only(region) || !region.holds(base, 1)) return;
  global_windows.open(site, base, [&] {
    size_t &end = region.defined_start, offset = base - region.start;
    end += region.defined_run(end, region.bytes - end);
    return smaller<size_t>(end - smaller(end, offset), site.extent ? site.extent : SIZE_MAX);
  });
}

// The hooks

template <bool kShared>
RARE Answer load(abi::Thread* thread, Site* site, char* address, char* base) {
  if (!follow(thread)) {
    global_windows.open(*site, base, [] { return SIZE_MAX; });
    return {address, 0};
  }
  auto [region, is_refused] = place<kShared>(*site, address, base, site->bytes);
  if (!LIKELY(region && site->bytes)) return {is_refused ? sink(site->bytes) : address, 0};
  size_t offset = address - region->start;
  if (kShared)
    open_shared_window(*site, *region, base);
  else
    open_global_window(*site, *region, base);
  read_cells<kShared>(*site, *region, offset, site->bytes);
  return {address, label_at(*site, *region, offset)};
}

template <bool kShared, bool kReads>
RARE Answer store(abi::Thread* thread, Site* site, char* address, char* base, uint64_t value,
                  Label label) {
  if (!follow(thread)) return {address, 0};
  auto [region, is_refused] = place<kShared>(*site, address, base, site->bytes);
  if (!LIKELY(region && site->bytes)) return {is_refused ? sink(site->bytes) : address, 0};
  size_t offset = address - region->start;
  Label found = kReads ? label_at(*site, *region, offset) : 0;
  write_cells<kShared>(*site, *region, offset, site->bytes, value);
  set_label(*site, *region, offset, site->flags & kCopies ? label : larger(label, found));
  return {address, found};
}

// Nearly every access is of a whole word that is in bounds and races with nothing. These settle
// that case in few steps, and leave all else to the hooks above.

constexpr size_t kWord = 4;

template <bool kShared>
INLINE Region* plain_word(const abi::Thread* thread, const Site& site, char* address, char* base) {
  if (!LIKELY(site.bytes == kWord && follows_at_once(thread))) return nullptr;
  Region* region = kShared ? &running.of->shared : site.region;
  size_t offset = address - region->start;
  bool is_within = kShared
                       ? size_t(address - base) < (site.extent ? site.extent & -kWord : -kWord / 2)
                       : size_t(base - region->start) <= region->bytes;
  bool is_aligned =
      !((offset & (kWord - 1)) | (reinterpret_cast<uintptr_t>(address) & site.misalignment));
  bool is_plain =
      is_within && is_aligned && offset < (region->bytes & -kWord) && region->cell_shift == 2;
  return LIKELY(is_plain) ? region : nullptr;
}

INLINE bool is_word_defined(const Region& region, size_t offset) {
  return region.defined[offset / 8] >> offset % 8 & 1;
}

template <bool kShared>
Answer load_word(abi::Thread* thread, Site* site, char* address, char* base) {
  Region* region = plain_word<kShared>(thread, *site, address, base);
  if (LIKELY(region && is_word_defined(*region, address - region->start))) {
    size_t cell = (address - region->start) / kWord;
    if (kShared ? is_quiet_in_shared(*site) : is_read_only(*region)) {
      if (site->window || !(site->flags & kQuiet)) return {address, 0};
    } else if (LIKELY(!may_race<kShared>(region->writes[cell], *region))) {
      keep_read<kShared>(*site, *region, cell);
      return {address, 0};
    }
  }
  return load<kShared>(thread, site, address, base);
}

template <bool kShared, bool kReads>
Answer store_word(abi::Thread* thread, Site* site, char* address, char* base, uint64_t value,
                  Label label) {
  constexpr uint32_t kUnusual = kReads ? kReleases : kAtomic | kVolatile;
  Region* region = plain_word<kShared>(thread, *site, address, base);
  if (LIKELY(region && !label && !(site->flags & kUnusual) &&
             (kShared || region->number != settings.watched_allocation))) {
    size_t offset = address - region->start, cell = offset / kWord;
    Stamp write = region->writes[cell];
    bool is_safe =
        kReads ? !may_race_write<kShared>(*site, *region, write) && is_word_defined(*region, offset)
               : !may_race<kShared>(write, *region);
    if (LIKELY(is_safe && !may_race<kShared>(kept_read<kShared>(*region, cell), *region))) {
      if (kReads) tick();
      region->writes[cell] = running.stamp(*site);
      if (!kShared) region->written = region->unseen = true;
      running.of->writers[running.number] = true;
      region->defined[offset / 8] |= 0xf << offset % 8;
      return {address, 0};
    }
  }
  return store<kShared, kReads>(thread, site, address, base, value, label);
}

Answer update(abi::Thread* thread, Site* site, char* address, char* base, uint64_t value,
              Label label) {
  if (site->extent && running.of && running.of->shared.holds(base, 1))
    return store_word<true, true>(thread, site, address, base, value, label);
  return store_word<false, true>(thread, site, address, base, value, label);
}

// A copy's two hooks are called one after the other.
struct {
  const Region* region;
  size_t offset;
} copy_source;

Answer read_range(abi::Thread* thread, Site* site, char* address, char* base, uint64_t bytes) {
  if (!bytes || !follow(thread)) return {address, 0};
  auto [region, is_refused] = place<false>(*site, address, base, bytes);
  copy_source = {region, region ? size_t(address - region->start) : 0};
  if (region) read_cells<false>(*site, *region, copy_source.offset, bytes);
  return {is_refused ? nullptr : address, 0};
}

Answer write_range(abi::Thread* thread, Site* site, char* address, char* base, uint64_t bytes) {
  if (!bytes || !follow(thread)) return {address, 0};
  auto [region, is_refused] = place<false>(*site, address, base, bytes);
  if (!region) return {is_refused ? nullptr : address, 0};
  size_t offset = address - region->start;
  write_cells<false>(*site, *region, offset, bytes, 0);
  if (site->flags & kCopies && copy_source.region)
    region->copy_definedness(offset, *copy_source.region, copy_source.offset, bytes);
  else
    region->define(offset, bytes, true);
  return {address, 0};
}

// Reading what an atomic or volatile write left is how a thread learns of what came before it.
Answer acquire(abi::Thread* thread, Site* site, char* address) {
  if (!follow(thread)) return {};
  Region* region = running.of->shared.holds(address, 1) ? &running.of->shared : site->region;
  if (!region->holds(address, 1)) return {};
  Stamp write = region->writes[(address - region->start) >> region->cell_shift];
  if (write >= running.launch && site_flags(site_of(write)) & (kAtomic | kVolatile)) {
    running.thread().acquired = larger(running.thread().acquired, time_of(write));
    running.of->has_acquired = true;
  }
  return {};
}

Answer overrun(abi::Thread* thread, Site* site, int64_t offset) {
  if (!follow(thread)) return {};
  bool is_inside = uint64_t(offset) <= site->extent - site->bytes;
  const char* start = reinterpret_cast<char*>(site);  // only the distance from it matters
  report_stray(is_inside ? "misaligned-access" : "out-of-bounds", *site, start + offset,
               site->bytes, nullptr, start);
  return {};
}

Answer allocated(abi::Thread*, Site* site, char* start, uint64_t bytes) {
  if (start && bytes) {
    Region& region = regions.add(start, bytes, Space::Heap, false);
    region.made_at = site->id;
    region.is_owed = true;
  }
  return {};
}

Answer releasing(abi::Thread* thread, Site* site, char* start) {
  Region* region = regions.find(start);
  if (region && region->is_live() && region->start == start && region->space == Space::Heap) {
    region->freed_at = site->id;
    regions.retire(*region);
  } else if (region && follow(thread)) {
    report_stray("invalid-free", *site, start, 0, region);
  }
  return {};
}

// A pointer into the middle of a region may be one that is offset to before another.
Answer may_write(abi::Thread*, Site*, char* base) {
  Region* region = regions.find(base);
  if (region && region->start == base)
    region->writable_in = launch.number;
  else if (base && (region || !is_in_image(base)))
    launch.knows_writes = false;
  return {};
}

}  // namespace

void provide_memory_hooks(Hooks& hooks, uint32_t (*private_test)(const void*)) {
  is_private = private_test;
  hooks.load = load_word<false>;
  hooks.load_shared = load_word<true>;
  hooks.store = store_word<false, false>;
  hooks.store_shared = store_word<true, false>;
  hooks.update = update;
  hooks.read_range = read_range;
  hooks.write_range = write_range;
  hooks.acquire = acquire;
  hooks.overrun = overrun;
  hooks.allocated = allocated;
  hooks.releasing = releasing;
  hooks.may_write = may_write;
}

}  // namespace anywarp::checker
