#include "registry.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/report.h"

namespace anywarp {
namespace {

constexpr char kDefaultDevice[] = "cpu32";
constexpr unsigned kDefaultWidth = 32;

}  // namespace

Registry::Registry() {
  const char* name = getenv("ANYWARP_DEVICE");
  requested_device_ = name && *name ? strdup(name) : nullptr;
}

Binary* Registry::add(const void* container, bool is_in_main_program) {
  binaries_.emplace_back(new Binary{Container::open(container), is_in_main_program, {}, {}});
  return binaries_.back().get();
}

void Registry::add_kernel(Binary& binary, Binary::Symbol symbol) {
  binary.kernels.push_back(symbol);
  kernels_.insert({symbol.host, {&binary, symbol.name}});
}

void Registry::remove(const Binary* binary) {
  kernels_.clear();
  for (auto it = binaries_.begin(); it != binaries_.end();) {
    if (it->get() == binary) {
      it = binaries_.erase(it);
      continue;
    }
    for (Binary::Symbol symbol : (*it)->kernels)
      kernels_.insert({symbol.host, {it->get(), symbol.name}});
    ++it;
  }
}

const Registry::Definition* Registry::find_kernel(const void* host) const {
  auto found = kernels_.find(host);
  return found == kernels_.end() ? nullptr : &found->second;
}

const char* Registry::device_name() const {
  if (requested_device_) return requested_device_;
  for (const auto& binary : binaries_)
    if (auto* entry = binary->container ? binary->container->first_runnable() : nullptr)
      return entry->device;
  return kDefaultDevice;
}

unsigned Registry::hardware_width() const {
  unsigned width = 0;
  return sscanf(device_name(), "cpu%u", &width) == 1 && width ? width : kDefaultWidth;
}

unsigned Registry::shared_warp_size() const {
  unsigned shared = 0;
  for (const auto& binary : binaries_) {
    const ContainerEntry* image = binary->kernels.empty() ? nullptr : choose_image(*binary);
    if (!image) continue;
    if (shared && shared != image->warp_size) return hardware_width();
    shared = image->warp_size;
  }
  return shared ? shared : hardware_width();
}

const ContainerEntry* Registry::choose_image(const Binary& binary) const {
  if (!binary.container) return nullptr;
  const ContainerEntry* image = binary.container->find(device_name());
  return image || requested_device_ ? image : binary.container->first_runnable();
}

void Registry::explain_missing_image(const Binary& binary) const {
  char held[512] = "";
  for (const ContainerEntry& entry : *binary.container) {
    size_t length = strlen(held);
    snprintf(held + length, sizeof held - length, "%s%s", length ? ", " : "", entry.device);
  }
  report_error("this program has no code for the device `%s`; it holds %s", device_name(),
               *held ? held : "nothing");
  report_help("set ANYWARP_DEVICE to a device that it holds, or rebuild it with --offload-arch");
}

}  // namespace anywarp
