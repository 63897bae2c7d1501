#include "target.h"

#include <stdlib.h>
#include <string.h>

namespace anywarp {
namespace {

unsigned number_after(const char* prefix, const char* name) {
  size_t length = strlen(prefix);
  return strncmp(name, prefix, length) ? 0 : strtoul(name + length, nullptr, 10);
}

}  // namespace

Target::Target(const char* device) : name(device), kind(ContainerEntry::kCpuSharedObject), width(32) {
  if (number_after("sm_", device)) kind = ContainerEntry::kNvidia;
  if (number_after("gfx", device)) kind = ContainerEntry::kAmd;
  if (!strncmp(device, "gfx9", 4)) width = 64;
  if (unsigned lanes = number_after("cpu", device)) width = lanes;
}

bool Target::runs(const char* device) const {
  if (Target(device).kind != kind) return false;
  if (kind == ContainerEntry::kNvidia)
    return number_after("sm_", device) <= number_after("sm_", name.c_str());
  // "cpu64" and "cpu64:gfx906" run each other's code, but neither pose runs another's.
  const size_t length = strcspn(device, ":");
  if (!device[length] || name.find(':') == name.npos)
    return name.substr(0, name.find(':')) == std::string(device, length);
  return name == device;
}

const ContainerEntry* Target::find_image(const Container& container) const {
  const ContainerEntry* best = nullptr;
  for (const ContainerEntry& entry : container) {
    if (entry.kind != kind || !obstacle.empty() || !runs(entry.device)) continue;
    if (name == entry.device) return &entry;
    if (!best || number_after("sm_", entry.device) > number_after("sm_", best->device)) best = &entry;
  }
  return best;
}

}  // namespace anywarp
