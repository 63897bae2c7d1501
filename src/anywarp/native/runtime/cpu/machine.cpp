#include "machine.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../support/numbers.h"
#include "../support/report.h"

namespace anywarp::cpu {
namespace {

constexpr unsigned kMostWorkers = 1024;
constexpr uint64_t kUnlimited = ~uint64_t(0);

// The positive number on the first line of a file that matches `format`, else `fallback`.
uint64_t read_number(const char* folder, const char* name, const char* format, uint64_t fallback) {
  char path[PATH_MAX], line[256];
  if (snprintf(path, sizeof path, "%s/%s", folder, name) >= PATH_MAX) return fallback;
  FILE* file = fopen(path, "re");
  if (!file) return fallback;
  long long number = 0;
  while (fgets(line, sizeof line, file) && sscanf(line, format, &number) != 1) {}
  fclose(file);
  return number > 0 ? number : fallback;
}

// The tightest limit on this process's cgroup and its ancestors.
uint64_t cgroup_limit(uint64_t (*limit_of)(const char* folder)) {
  constexpr char kRoot[] = "/sys/fs/cgroup";
  char folder[PATH_MAX], line[1024];
  strcpy(folder, kRoot);
  if (FILE* file = fopen("/proc/self/cgroup", "re")) {
    while (fgets(line, sizeof line, file))
      if (sscanf(line, "0::%1000[^\n]", folder + strlen(kRoot)) == 1) break;
    fclose(file);
  }
  uint64_t limit = kUnlimited;
  for (; strlen(folder) >= strlen(kRoot); *strrchr(folder, '/') = '\0')
    limit = smaller(limit, limit_of(folder));
  return limit;
}

// Each of these two tries the file of cgroup version 2, then that of version 1.
uint64_t processor_quota(const char* folder) {
  if (uint64_t quota = read_number(folder, "cpu.max", "%lld", 0))
    return divide_up(quota, read_number(folder, "cpu.max", "%*s %lld", quota));
  if (uint64_t quota = read_number(folder, "cpu/cpu.cfs_quota_us", "%lld", 0))
    return divide_up(quota, read_number(folder, "cpu/cpu.cfs_period_us", "%lld", quota));
  return kUnlimited;
}

uint64_t memory_quota(const char* folder) {
  if (uint64_t bytes = read_number(folder, "memory.max", "%lld", 0)) return bytes;
  return read_number(folder, "memory/memory.limit_in_bytes", "%lld", kUnlimited);
}

}  // namespace

unsigned worker_count(const char* variable) {
  const char* text = getenv(variable);
  if (text && *text) {
    char* end;
    long count = strtol(text, &end, 10);
    if (!*end && count >= 1 && count <= long(kMostWorkers)) return count;
    report_at(nullptr, "warning", "ignoring %s=%s: it must be a number from 1 to %u", variable,
              text, kMostWorkers);
  }
  cpu_set_t allowed;
  bool has_mask = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  uint64_t count = has_mask ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
  return smaller<uint64_t>(smaller(count, cgroup_limit(processor_quota)), kMostWorkers);
}

size_t physical_memory() {
  uint64_t installed = uint64_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  return smaller(installed, cgroup_limit(memory_quota));
}

size_t available_memory() {
  uint64_t physical = physical_memory();
  uint64_t kibibytes = read_number("/proc", "meminfo", "MemAvailable: %lld", physical / kKiB);
  return smaller<uint64_t>(physical, kibibytes * kKiB);
}

size_t mapping_limit() { return read_number("/proc/sys/vm", "max_map_count", "%lld", 65530); }

}  // namespace anywarp::cpu
