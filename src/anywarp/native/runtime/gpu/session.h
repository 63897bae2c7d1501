// What the parts of the GPU device share: the driver, and the fault.
#pragma once

#include <atomic>

#include "driver.h"

namespace anywarp::gpu {

class Session {
 public:
  explicit Session(const Driver& driver) : driver_(driver) {}

  // The driver, ready for this thread's calls.
  const Driver* operator->() const {
    driver_.enter();
    return &driver_;
  }

  // The runtime has checked each call already. So work that fails is a fault, and it stays.
  bool check(Status status) {
    Status none = cudaSuccess;
    if (status) fault_.compare_exchange_strong(none, status);
    return !status;
  }
  Status fault() const { return fault_; }

  void* pinned_address(void* pointer) const {
    void* found;
    return driver_.find_pinned && !(*this)->find_pinned(&found, pointer, 0) ? found : pointer;
  }

  // A reset destroys every handle. One that was made in an earlier epoch must not be used again.
  unsigned epoch() const { return epoch_; }
  void reset() {
    ++epoch_;
    fault_ = (*this)->reset();
  }

 private:
  const Driver& driver_;
  std::atomic<Status> fault_{cudaSuccess};
  std::atomic<unsigned> epoch_{1};
};

}  // namespace anywarp::gpu
