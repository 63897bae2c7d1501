// Gets code that an image does not hold: from the cache, or else from anywarp's compiler, which runs
// beside the program for as long as it is needed. `compiler/image/jit.py` is the other side.
#pragma once

#include <string>

#include "../image_abi.h"

namespace anywarp::cpu {

class Scheduler;

struct CodeRequest {
  static constexpr int kWholeImage = -1;

  const abi::Image& image;
  abi::Instrumentation tool;
  int kernel;                        // its place in `kernel_symbols`
  const abi::Dim3* block = nullptr;  // without one, the kernel's table is enough
};

// Says why on stderr when it fails. Calls are serialised. The wait is taken off the device's clock.
bool obtain_code(const CodeRequest& request, Scheduler& scheduler, std::string& library);

}  // namespace anywarp::cpu
