// The blocks of a launch that one worker takes, in chunks that are sized by the time they take.
#pragma once

#include "grid.h"

namespace anywarp::cpu {

class BlockClaims {
 public:
  explicit BlockClaims(Grid& grid) : grid_(grid) {}

  // Gives the index of the worker's next block. False when none is left or the device has failed.
  // `held` of those that it has given are unfinished.
  bool next(abi::Dim3& index, size_t held = 0) {
    if (left_ == 0 && !claim(held)) return false;
    --left_;
    index = next_;
    if (++next_.x == size_.x) {
      next_.x = 0;
      if (++next_.y == size_.y) next_.y = 0, ++next_.z;
    }
    return true;
  }

  // How many it has claimed and not yet given.
  uint64_t left() const { return left_; }
  // The place in the grid of the last block that it gave.
  uint64_t last_given() const { return last_.first + last_.count - left_ - 1; }
  // Adds to Grid::finished.
  void report(size_t held);

 private:
  bool claim(size_t held);
  uint64_t chunk_size();

  Grid& grid_;
  const abi::Dim3 size_ = grid_.size();
  abi::Dim3 next_ = {};
  ParallelTask::Claim last_ = {};
  uint64_t left_ = 0, started_ = 0;
  uint64_t unreported_ = 0;  // claimed blocks
};

}  // namespace anywarp::cpu
