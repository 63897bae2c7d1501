// A launch borrows the signals that it needs, since an interpreter changes handlers as it likes.
#pragma once

#include <iterator>

#include "../support/processor.h"

namespace anywarp::embedding {

// The pages that hold an image's instructions.
struct Code {
  static Code around(const void* instruction);

  char* start;
  size_t bytes;
};

// Keeps kernels' faults ours, even if a handler such as Python's faulthandler has come or gone.
class FaultScope {
 public:
  FaultScope();
  FaultScope(const FaultScope&) = delete;
  ~FaultScope();

 private:
  bool is_borrowing_;
  struct sigaction hosts_[std::size(kFaultSignals)];
};

// On the main thread, lets SIGINT stop a kernel as well as reach the host's own handler.
//
// It takes the code's pages away. So each worker faults at its next instruction of device code,
// where it holds no lock, and a kernel that is not interrupted pays nothing.
class InterruptScope {
 public:
  explicit InterruptScope(Code code);
  InterruptScope(const InterruptScope&) = delete;

  // Call this once no worker runs the code. Returns whether an interrupt came.
  bool end();

 private:
  bool is_active_ = false;
};

}  // namespace anywarp::embedding
