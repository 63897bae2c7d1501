// The variables of CUDA and ROCm that change what a program's calls do.
#pragma once

#include "registry.h"

namespace anywarp {

struct Environment {
  explicit Environment(const Registry& registry);

  bool launches_block, copies_block;  // each has ended when its call returns
  bool hides_device;
};

}  // namespace anywarp
