// The device code that the process has registered, and the host addresses that stand for its parts.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "container.h"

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

  // ANYWARP_DEVICE, else the device of the first image that was registered.
  const char* device_name() const;
  unsigned hardware_width() const;
  // The width that all registered kernels see, else the hardware's.
  unsigned shared_warp_size() const;

  // Null if the binary has no image for the device.
  const ContainerEntry* choose_image(const Binary& binary) const;
  void explain_missing_image(const Binary& binary) const;

 private:
  const char* requested_device_;
  std::vector<std::unique_ptr<Binary>> binaries_;
  // A template or inline kernel is registered by each unit that uses it. The first one counts.
  std::map<const void*, Definition> kernels_;
};

}  // namespace anywarp
