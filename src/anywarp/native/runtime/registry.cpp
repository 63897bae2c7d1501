#include "registry.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/report.h"

namespace anywarp {
namespace {

constexpr char kDefaultDevice[] = "cpu32";

}  // namespace

Registry::Registry() {
  const char* name = getenv("ANYWARP_DEVICE");
  if (name && *name) chosen_.emplace(name);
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

Device& Registry::open_device(bool may_take_gpu) {
  if (chosen_ && chosen_->kind != ContainerEntry::kCpuSharedObject) {
    if (!may_take_gpu) chosen_->obstacle = "a checked run needs a CPU device";
    if (Device* gpu = may_take_gpu ? open_gpu_device(*chosen_) : nullptr) return *gpu;
  }
  if (chosen_ || !may_take_gpu) return open_cpu_device();
  for (const auto& binary : binaries_) {
    if (!binary->container) continue;
    for (const ContainerEntry& entry : *binary->container) {
      if (entry.kind != ContainerEntry::kNvidia && entry.kind != ContainerEntry::kAmd) continue;
      Target candidate(entry.device);
      if (Device* gpu = open_gpu_device(candidate)) {
        chosen_.emplace(candidate.hardware.c_str());
        return *gpu;
      }
      gpu_obstacle_ = candidate.obstacle;
    }
  }
  return open_cpu_device();
}

Target Registry::target() const {
  if (chosen_) return *chosen_;
  for (const auto& binary : binaries_)
    if (auto* entry = binary->container ? binary->container->first_for_cpu() : nullptr)
      return Target(entry->device);
  return Target(kDefaultDevice);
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

bool Registry::has_gpu_code() const {
  for (const auto& binary : binaries_)
    if (binary->container && binary->container->has_gpu_image()) return true;
  return false;
}

const ContainerEntry* Registry::choose_image(const Binary& binary) const {
  if (!binary.container) return nullptr;
  const ContainerEntry* image = target().find_image(*binary.container);
  return image || chosen_ ? image : binary.container->first_for_cpu();
}

void Registry::explain_missing_image(const Binary& binary) const {
  char held[512] = "";
  for (const ContainerEntry& entry : *binary.container) {
    size_t length = strlen(held);
    snprintf(held + length, sizeof held - length, "%s%s", length ? ", " : "", entry.device);
  }
  if (!*held) strcpy(held, "nothing");
  const Target device = target();
  if (!device.obstacle.empty()) {
    report_error("the device `%s` cannot be used: %s; this program holds %s", device.name.c_str(),
                 device.obstacle.c_str(), held);
    report_help("run it on a machine with that GPU, or set ANYWARP_DEVICE to a CPU device");
  } else if (!gpu_obstacle_.empty()) {
    report_error("this program holds %s, and %s", held, gpu_obstacle_.c_str());
    report_help("run it on a machine with such a GPU, or add cpu32 or cpu64 to --offload-arch");
  } else {
    // Other files of the program may have been built for other devices.
    std::string owner = "this program";
    if (binaries_.size() > 1 && !binary.kernels.empty())
      owner = std::string("the file of kernel `") + SourceName(binary.kernels[0].name).text() + "`";
    report_error("%s has no code for the device `%s`; it holds %s", owner.c_str(),
                 device.name.c_str(), held);
    report_help("set ANYWARP_DEVICE to a device that it holds, or rebuild it with --offload-arch");
  }
}

}  // namespace anywarp
