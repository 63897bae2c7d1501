#include "container.h"

#include <string.h>

#include "support/report.h"

namespace anywarp {
namespace {

const char* find_damage(const Container& container) {
  uint64_t total = container.total_bytes;
  auto holds = [=](uint64_t offset, uint64_t bytes) {
    return offset <= total && bytes <= total - offset;
  };
  if (!holds(sizeof container, uint64_t(container.entry_count) * sizeof(ContainerEntry)))
    return "its table of images is cut short";
  for (const ContainerEntry& entry : container) {
    if (!memchr(entry.device, '\0', sizeof entry.device)) return "a device's name has no end";
    if (!holds(entry.code_offset, entry.code_bytes)) return "an image is cut short";
  }
  return nullptr;
}

}  // namespace

const Container* Container::open(const void* data) {
  auto* container = static_cast<const Container*>(data);
  if (!container || memcmp(container->magic, "ANYWARP", sizeof container->magic) != 0) {
    report_error("the device code in this program is damaged, or was not compiled by anywarp");
    return nullptr;
  }
  if (container->version != kVersion) {
    report_error("the device code in this program was built by another version of anywarp");
    report_help("build it again");
    return nullptr;
  }
  if (const char* damage = find_damage(*container)) {
    report_error("the device code in this program is damaged: %s", damage);
    return nullptr;
  }
  return container;
}

const ContainerEntry* Container::first_for_cpu() const {
  for (const ContainerEntry& entry : *this)
    if (entry.kind == ContainerEntry::kCpuSharedObject) return &entry;
  return nullptr;
}

bool Container::has_gpu_image() const {
  for (const ContainerEntry& entry : *this)
    if (entry.kind == ContainerEntry::kNvidia || entry.kind == ContainerEntry::kAmd) return true;
  return false;
}

}  // namespace anywarp
