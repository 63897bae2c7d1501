#include "routines.h"

#include <set>

#include "regions.h"
#include "sites.h"
#include "transfers.h"

namespace anywarp::checker {
namespace {

struct RoutineCall {
  CallSite caller;
  std::string name;
  std::map<std::string, uint32_t> writes;  // the site for each type that it stores
  std::set<std::string> reported;
};

using RoutineKey = std::tuple<const char*, uint32_t, uint32_t, std::string>;

std::mutex routines_mutex;
auto& routine_calls = *new std::map<RoutineKey, RoutineCall>;

// A site gives the bytes a type, so that `diff` compares them as it does a kernel's.
uint32_t write_site(RoutineCall& call, const char* type) {
  uint32_t& id = call.writes[type];
  if (id || !(id = reserve_site())) return id;
  Fields fields;
  fields.add("site", id).text("name", call.name.c_str()).text("type", type);
  write_event("routine-site", fields.add("at", call.caller));
  return id;
}

void report_operand(RoutineCall& call, const char* rule, const Operand& operand,
                    const Region* region, size_t offset) {
  if (!call.reported.insert(std::string(rule) + operand.name).second) return;
  Fields fields;
  fields.text("rule", rule).text("name", call.name.c_str()).text("operand", operand.name);
  if (region) fields.add("region", region->describe()).add("offset", offset);
  write_event("misused", fields.add("at", call.caller));
}

void note_stored(Region& region, size_t offset, size_t bytes, uint32_t site) {
  region.define(offset, bytes, true);
  size_t last = (offset + bytes - 1) >> region.cell_shift;
  for (size_t cell = offset >> region.cell_shift; cell <= last; ++cell) region.writes[cell] = site;
  region.written = region.unseen = true;
}

}  // namespace

uint64_t note_routine(const char* name, const CallSite& caller) {
  std::lock_guard<std::mutex> lock(routines_mutex);
  auto [entry, is_new] = routine_calls.insert(
      {{caller.file, caller.line, caller.column, name}, RoutineCall{caller, name}});
  if (is_new) write_event("routine", Fields().text("name", name));
  return reinterpret_cast<uint64_t>(&entry->second);
}

bool admit_operand(uint64_t ticket, const Operand& operand) {
  settle_offers();  // or its accesses would pass for the host's
  auto& call = *reinterpret_cast<RoutineCall*>(ticket);
  Region* region = regions.find(operand.start);
  size_t span = (operand.runs - 1) * operand.pitch + operand.bytes;
  if (!region || !region->holds(operand.start, span)) {
    region = region ? region : regions.nearest(operand.start, 4 * kKiB);
    const char* rule = !region             ? "invalid-pointer"
                       : region->is_live() ? "out-of-bounds"
                                           : "use-after-free";
    ptrdiff_t first = region ? operand.start - region->start : 0;
    report_operand(call, rule, operand, region, first < 0 ? first : first + span - 1);
    return false;
  }
  uint32_t site = operand.is_written ? write_site(call, operand.type) : 0;
  bool is_packed = operand.pitch == operand.bytes;
  size_t bytes = is_packed ? span : operand.bytes;
  for (size_t run = 0; run < (is_packed ? 1 : operand.runs); ++run) {
    size_t offset = operand.start - region->start + run * operand.pitch;
    if (size_t good = operand.is_read ? region->defined_run(offset, bytes) : bytes; good < bytes)
      report_operand(call, "uninitialized-use", operand, region, offset + good);
    if (operand.is_written) note_stored(*region, offset, bytes, site);
  }
  return true;
}

}  // namespace anywarp::checker
