// The device code that the process has registered, and the host addresses that stand for its parts.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "device.h"
#include "target.h"

namespace anywarp {

// One translation unit's device code.
struct Binary {
  struct Symbol {
    const void* host;  // a kernel's stub, or a variable's host copy
    const char* name;
  };

  const Container* container;  // null if it was refused
  bool is_in_main_program;
  std::vector<Symbol> kernels, variables;
};

class Registry {
 public:
  struct Definition {
    const Binary* binary;
    const char* name;
  };

  Registry();

  Binary* add(const void* container, bool is_in_main_program);
  void add_kernel(Binary& binary, Binary::Symbol symbol);
  void remove(const Binary* binary);

  const Definition* find_kernel(const void* host) const;
  const std::vector<std::unique_ptr<Binary>>& binaries() const { return binaries_; }

  // Opens ANYWARP_DEVICE, else a GPU that there is an image for, else the CPU. It opens the CPU
  // too for a GPU that is not there, so that calls can say so.
  Device& open_device(bool may_take_gpu);
  // The device that was opened. Where any CPU device will do, it is that of the first image.
  Target target() const;
  unsigned hardware_width() const { return target().width; }
  // The width that all registered kernels see, else the hardware's.
  unsigned shared_warp_size() const;

  bool has_gpu_code() const;
  // Null if the binary has no image for the device.
  const ContainerEntry* choose_image(const Binary& binary) const;
  void explain_missing_image(const Binary& binary) const;

  bool has_hip = false;  // some of the program's source was HIP

 private:
  std::optional<Target> chosen_;
  std::string gpu_obstacle_;
  std::vector<std::unique_ptr<Binary>> binaries_;
  // A template or inline kernel is registered by each unit that uses it. The first one counts.
  std::map<const void*, Definition> kernels_;
};

}  // namespace anywarp
