#include "environment.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "support/report.h"

namespace anywarp {
namespace {

constexpr int kWaitAfter = 2;  // a bit of ROCm's AMD_SERIALIZE variables

int number(const char* name) {
  const char* value = getenv(name);
  return value ? atoi(value) : 0;
}

// A list ends at its first entry that is no index or UUID. A CPU is visible if it names any.
bool lists_no_device(const char* name, bool if_empty) {
  const char* list = getenv(name);
  if (!list || (!*list && !if_empty)) return false;
  list += strspn(list, " +");
  if (isdigit(*list) || !strncmp(list, "GPU-", 4) || !strncmp(list, "MIG-", 4)) return false;
  report_error("%s hides every device from this program, anywarp's too", name);
  report_help("unset it to run the program's kernels");
  return true;
}

}  // namespace

// Where a program has code for a GPU, the vendor's driver reads the lists of devices.
Environment::Environment(const Registry& registry) {
  const bool is_hip = registry.has_hip;
  launches_block = number("CUDA_LAUNCH_BLOCKING") == 1 ||
                   (is_hip && number("HIP_LAUNCH_BLOCKING")) ||
                   (is_hip && number("AMD_SERIALIZE_KERNEL") & kWaitAfter);
  copies_block = is_hip && number("AMD_SERIALIZE_COPY") & kWaitAfter;
  const char* hip_list = is_hip ? getenv("HIP_VISIBLE_DEVICES") : nullptr;
  const char* name = hip_list && *hip_list ? "HIP_VISIBLE_DEVICES" : "CUDA_VISIBLE_DEVICES";
  hides_device = !registry.has_gpu_code() &&
                 (lists_no_device(name, !is_hip) ||
                  (is_hip && lists_no_device("ROCR_VISIBLE_DEVICES", true)));
}

}  // namespace anywarp
