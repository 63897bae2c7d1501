// Device printf. As on a GPU, its text reaches stdout when the host synchronises.
#pragma once

#include <atomic>
#include <vector>

#include "../support/threading.h"

namespace anywarp::cpu {

using Text = std::vector<char>;

// Formats as CUDA's vprintf does: `arguments` holds each one at its natural alignment, with floats
// as doubles. Returns how many it used. A wild pointer faults here, outside any lock.
int format_packed(Text& text, const char* format, const void* arguments);

class Output {
 public:
  void append(const Text& text);
  void flush();

 private:
  void write_out();

  Mutex mutex_;
  Text pending_;
  std::atomic<bool> has_pending_{false};
};

}  // namespace anywarp::cpu
