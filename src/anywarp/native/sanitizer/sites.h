// The sites of every checked image, and the faults that are found at them.
#pragma once

#include <vector>

#include "checks_abi.h"
#include "trace.h"

namespace anywarp::checker {

// Why the values that come from a site are undefined, going by the last one.
struct Origin {
  enum class Cause { Unwritten, Shift, NeverLaunched, Exited, Unnamed } cause;
  uint64_t detail;  // an offset, an amount or a lane
  uint64_t members, present;
  unsigned lane;
  const Region* region;
};

struct SiteRecord {
  uint32_t flags;
  bool has_run;
  Origin origin;
};

// By id. It never moves, since a library may be loaded while a kernel runs.
extern SiteRecord* const site_records;

inline uint32_t site_flags(uint32_t id) { return site_records[id].flags; }

// Numbers an image's sites and describes them in the trace. False if there are too many.
bool add_sites(Checks& checks);
// The number for a site that is in no image, or zero if there are too many.
uint32_t reserve_site();
void note_first_run(const Site& site);
inline void note_run(const Site& site) {
  if (!site_records[site.id].has_run) note_first_run(site);
}
// Whether the address is in an image: in a string, a table or a static variable.
bool is_in_image(const char* address);
// Counts the whole library that holds an address as part of an image.
void add_library(const void* inside);

// Counts a fault. True the first time for these sites, and then the caller must `report` it.
bool is_new_fault(const char* rule, uint32_t site, uint32_t other = 0);
// Adds the launch and the running thread to `details`.
void report(const char* rule, uint32_t site, uint32_t other, Fields details);
void report_use(const Site& site, Label label);
// Writes the counts that have changed.
void report_counts();

}  // namespace anywarp::checker
