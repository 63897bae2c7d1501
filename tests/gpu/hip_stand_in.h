// How a test gives the stand-in for HIP something to do in place of a kernel.
#pragma once

struct Dispatch {
  const char* name;
  const void *file, *descriptor;  // the code object, and the kernel's place in its loaded copy
  unsigned grid[3], block[3], shared_bytes, is_cooperative, stack_bytes, parameter_bytes;
  const char* parameters;
  const void* module;
  void* (*find_global)(const void* module, const char* name);
};

// The library's variable `stand_in_execute` holds one. A result other than 0 is a fault.
using Execute = int (*)(const Dispatch*);
