// A launch that is running, and what one worker knows of it.
#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "../runtime/device.h"
#include "sampling.h"
#include "tally.h"

namespace anywarp::counter {

struct CountedImage {
  const abi::Image* image;
  const Counters* counters;
  unsigned number;
};

struct Launch {
  Launch(uint64_t ticket, const abi::Kernel& kernel, const CountedImage& image)
      : ticket(ticket), kernel(kernel), image(image) {}

  const uint64_t ticket;
  const abi::Kernel& kernel;
  const CountedImage image;
  Sampler sampler;
  std::atomic<uint64_t> turns_kept{0};

  // Settled by the first block to start.
  std::once_flag opening;
  bool is_wanted = false;
  abi::Block shape = {};

  // Under the observer's lock.
  unsigned workers = 0;
  Tally tally;
};

// Decides whether the launch is counted at all, and records that it has begun.
void open_launch(Launch& launch, const abi::Block& first);

class BlockCount;
class ThreadLogs;

struct Worker {
  explicit Worker(Launch& launch);
  ~Worker();

  // The count for a block that starts, or null if it is not to be counted.
  std::unique_ptr<BlockCount> begin(const abi::Block& block);
  // Finishes the blocks of the threads executor, which gives no notice of their ends.
  void finish_blocks();

  Launch& launch;
  Tally tally;
  Distinct seen;
  std::vector<std::unique_ptr<Pricer>> pricers;             // by site
  std::vector<unsigned> excess_to_beat;                     // by site, to become its example
  std::vector<std::pair<const void*, uint64_t>> constants;  // the image's, with their sizes
  std::unique_ptr<BlockCount> simd_block;
  std::map<const abi::Block*, std::unique_ptr<ThreadLogs>> scalar_blocks;
  const abi::Block* last_block = nullptr;
  ThreadLogs* last_logs = nullptr;
};

// The default model costs a call on each use.
__attribute__((tls_model("initial-exec"))) inline thread_local Worker* worker = nullptr;

void provide_hooks(Hooks& hooks);

}  // namespace anywarp::counter
