// The runtime's side of `mailbox.h`. It takes no memory until a module asks for it.
#pragma once

#include "../support/threading.h"
#include "mailbox.h"
#include "session.h"

namespace anywarp::gpu {

class KernelServices {
 public:
  explicit KernelServices(Session& session) : session_(session) {}

  // Fills in a module's variable `anywarp.services`.
  Status connect(void* variable, bool needs_heap);
  // These two need an idle device.
  Status configure(const Settings& settings);
  void reset();
  // Writes what kernels have posted, and takes their failure as the session's. Calls no driver.
  void drain();

 private:
  Status open_mailbox(size_t output_bytes);
  Status open_heap(size_t bytes);
  bool deliver(Message& message);

  Session& session_;
  Settings settings_;
  Mutex mutex_;  // for `drain`, which any thread may call
  Mailbox* mailbox_ = nullptr;
  Count delivered_ = 0;
};

}  // namespace anywarp::gpu
