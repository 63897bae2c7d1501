#include "sites.h"

#include <link.h>

#include <atomic>

#include "threads.h"

namespace anywarp::checker {
namespace {

constexpr uint32_t kMostSites = (1u << kSiteBits) - 1;

struct Tally {
  uint64_t count, written;
};

using FaultKey = std::tuple<uint32_t, uint32_t, std::string_view>;

auto& tallies = *new std::map<FaultKey, Tally>;
auto& images = *new std::vector<std::pair<uintptr_t, uintptr_t>>;
std::mutex images_mutex;
std::atomic<uint32_t> next_id = 1;

int add_if_it_holds(dl_phdr_info* object, size_t, void* address) {
  uintptr_t low = UINTPTR_MAX, high = 0, wanted = reinterpret_cast<uintptr_t>(address);
  for (int i = 0; i < object->dlpi_phnum; ++i) {
    const ElfW(Phdr) & segment = object->dlpi_phdr[i];
    if (segment.p_type != PT_LOAD) continue;
    low = smaller<uintptr_t>(low, object->dlpi_addr + segment.p_vaddr);
    high = larger<uintptr_t>(high, object->dlpi_addr + segment.p_vaddr + segment.p_memsz);
  }
  if (wanted < low || wanted >= high) return 0;
  std::lock_guard<std::mutex> lock(images_mutex);
  images.push_back({low, high});
  return 1;
}

const char* rule_for(Origin::Cause cause) {
  switch (cause) {
    case Origin::Cause::Unwritten: return "uninitialized-use";
    case Origin::Cause::Shift: return "shift-too-wide";
    default: return "absent-lane";
  }
}

}  // namespace

SiteRecord* const site_records = static_cast<SiteRecord*>(calloc(kMostSites, sizeof(SiteRecord)));

bool add_sites(Checks& checks) {
  static Region nowhere;
  if (checks.site_count > kMostSites - next_id) return false;
  uint32_t id = next_id.fetch_add(checks.site_count);
  write_event("image", Fields().add("first", id).json("description", checks.description));
  for (Site* site = checks.sites; site != checks.sites + checks.site_count; ++site) {
    site->region = &nowhere;
    site->id = id++;
    site_records[site->id].flags = site->flags;
  }
  return true;
}

void add_library(const void* inside) {
  if (!is_in_image(static_cast<const char*>(inside)))
    dl_iterate_phdr(add_if_it_holds, const_cast<void*>(inside));
}

uint32_t reserve_site() { return next_id < kMostSites ? next_id++ : 0; }

RARE void note_first_run(const Site& site) {
  site_records[site.id].has_run = true;
  write_event("ran", Fields().add("site", site.id));
}

bool is_in_image(const char* address) {
  std::lock_guard<std::mutex> lock(images_mutex);
  uintptr_t place = reinterpret_cast<uintptr_t>(address);
  for (auto [low, high] : images)
    if (low <= place && place < high) return true;
  return false;
}

bool is_new_fault(const char* rule, uint32_t site, uint32_t other) {
  return ++tallies[{site, other, rule}].count == 1;
}

void report(const char* rule, uint32_t site, uint32_t other, Fields details) {
  tallies[{site, other, rule}].written = 1;
  details.text("rule", rule).add("site", site).add("other", other).add("launch", launch.number);
  details.add("kernel", launch.kernel_site).add("warp_size", launch.warp_size);
  write_event("fault", details.add("by", describe_running()));
}

void report_use(const Site& site, Label label) {
  static const char* const kCauses[] = {"unwritten", "shift", "never-launched", "exited",
                                        "unnamed"};
  uint32_t source = label & ~kComputed;
  const Origin& origin = site_records[source].origin;
  const char* rule = rule_for(origin.cause);
  if (!is_new_fault(rule, source, site.id)) return;
  Fields details;
  details.text("cause", kCauses[int(origin.cause)]).add("detail", origin.detail);
  details.add("reader", origin.lane)
      .mask("members", origin.members)
      .mask("present", origin.present);
  if (origin.region) details.add("region", origin.region->describe());
  report(rule, source, site.id, details);
}

void report_counts() {
  for (auto& [fault, tally] : tallies) {
    if (tally.count == tally.written) continue;
    tally.written = tally.count;
    auto [site, other, rule] = fault;
    Fields fields;
    fields.text("rule", rule.data()).add("site", site).add("other", other);
    write_event("count", fields.add("count", tally.count));
  }
}

}  // namespace anywarp::checker
