// Which of a program's devices runs it.
#pragma once

#include <string>

#include "container.h"

namespace anywarp {

struct Target {
  // "cpu64", "sm_90" or "gfx942", as the user or a container spells it.
  explicit Target(const char* device);

  // Whether it runs code built for that device. NVIDIA's GPUs run what was built for older ones.
  bool runs(const char* device) const;
  // The best image that it runs, or null.
  const ContainerEntry* find_image(const Container& container) const;

  std::string name;
  uint32_t kind;  // of the container's entries
  unsigned width;
  std::string hardware;  // the architecture of the GPU that was opened for it
  std::string obstacle;  // why there is no such device here, if there is none
};

}  // namespace anywarp
