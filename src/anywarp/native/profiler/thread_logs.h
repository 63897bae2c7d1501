// A block of the threads executor. Each thread logs its sites, and a warp's logs are played
// together as soon as they reach far enough.
#pragma once

#include <deque>

#include "block_count.h"

namespace anywarp::counter {

class ThreadLogs {
 public:
  // `count` is null if the block is not counted.
  ThreadLogs(const abi::Block& block, std::unique_ptr<BlockCount> count);

  bool is_counted() const { return bool(count_); }
  bool is_of(const abi::Block& block) const;
  void log(abi::Thread* thread, uint32_t site, uint64_t value);
  void finish();

 private:
  struct Event {
    Position at;
    uint64_t value;
  };

  struct Log {
    std::deque<Event> events;
    uint32_t depth = 0;
    uint64_t length = 0;  // played or not
  };

  // Stops where a lane that has not ended has no more events, unless `regardless`.
  void play(unsigned warp, bool regardless);

  const abi::Dim3 index_;
  std::unique_ptr<BlockCount> count_;
  std::vector<Log> logs_;
  std::vector<uint64_t> running_;  // by warp, the lanes that have not ended
};

}  // namespace anywarp::counter
