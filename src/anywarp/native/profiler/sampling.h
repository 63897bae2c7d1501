// Chooses the blocks of a launch that are counted.
//
// The grid is cut into runs of consecutive blocks. One block of each run is counted, and stands
// for the whole run. The first blocks are all counted, and their cost sets the length of later runs.
#pragma once

#include <atomic>

#include "../runtime/support/numbers.h"
#include "settings.h"

namespace anywarp::counter {

class Sampler {
 public:
  // How many blocks this one stands for, or 0 if it is not counted.
  uint64_t weight(uint64_t block, uint64_t blocks) {
    uint64_t stride = settings.stride ? settings.stride : stride_at(block, blocks);
    if (stride == 1) return 1;
    uint64_t first = block - block % stride, length = smaller(stride, blocks - first);
    // A fixed place in each run would keep hitting the same column of a two-dimensional grid.
    uint64_t scattered = (first + 1) * 0x9E3779B97F4A7C15;
    scattered = (scattered ^ scattered >> 32) * 0x9E3779B97F4A7C15 >> 32;
    return block == first + scattered % length ? length : 0;
  }

  void note_cost(uint64_t events) {
    events_ += events;
    ++counted_;
  }

 private:
  static constexpr uint64_t kFirstBlocks = 32;
  static constexpr uint64_t kFewestCounted = 128;
  static constexpr uint64_t kAffordableEvents = 4'000'000;

  // The stride is settled anew each time that the block's number doubles.
  uint64_t stride_at(uint64_t block, uint64_t blocks) {
    if (block < kFirstBlocks) return 1;
    unsigned epoch = 63 - __builtin_clzll(block);
    uint64_t settled = strides_[epoch].load(std::memory_order_relaxed), stride = 1;
    if (settled) return settled;
    double whole = double(events_) / larger<uint64_t>(counted_, 1) * blocks;
    uint64_t longest = smaller(bit(epoch), blocks / kFewestCounted);
    while (whole / stride > kAffordableEvents && 2 * stride <= longest) stride *= 2;
    return strides_[epoch].compare_exchange_strong(settled, stride) ? stride : settled;
  }

  std::atomic<uint64_t> strides_[64] = {}, events_{0}, counted_{0};
};

}  // namespace anywarp::counter
