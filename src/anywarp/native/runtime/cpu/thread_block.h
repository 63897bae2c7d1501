// The threads of one block in the threads executor: who waits for what, and who runs next.
//
// This is bookkeeping only; the executor does the switching. The order is fixed, so a run can be
// repeated: the lowest runnable lane of the lowest warp goes first. Lanes merely note what they
// bring to a collective, and the meetings of a warp are settled once none of its lanes can run.
//
// In a SIMD block a warp is a vector, and lanes may be parked: they have no fiber, and when they
// can run, vector code is to run them. They wait for the same things as other lanes.
#pragma once

#include <vector>

#include "../image_abi.h"
#include "../support/numbers.h"
#include "../support/processor.h"

namespace anywarp::cpu {

constexpr unsigned kBarriers = 16;

enum class Primitive : uint32_t { Ballot, Permute, Match, Reduce, Sync };

// Lanes meet when they bring the same operation and the same members.
constexpr uint64_t operation(Primitive primitive, uint32_t kind) {
  return uint64_t(primitive) << 32 | kind;
}

struct Warp;

struct Lane {
  abi::Thread thread;  // first, so that a service can get from it to the rest
  Warp* warp;
  char* stack;  // null before the thread starts and after it ends
  Continuation continuation;

  // What the lane is waiting at, and what it is given when that ends.
  const abi::Site* site;
  uint64_t operation, members, value;
  uint32_t source;
  uint64_t result;
  unsigned yields_passed;  // since it last stopped at one
  uint32_t point;          // where a lane of a SIMD block starts as a thread

  uint64_t bit() const { return anywarp::bit(thread.lane); }
};

// Sets of lanes. A live lane is running or in exactly one of the sets from `runnable` on.
struct Warp {
  Lane* lanes;
  uint64_t launched, live, parked;
  uint64_t runnable, meeting, converging, polling, at_tile, at_implicit_barrier;
  uint64_t at_barrier[kBarriers];
  uint64_t arrived[kBarriers];  // those at a barrier, and those that signalled it and went on
  unsigned rounds_waited;       // by converging lanes, for polling ones

  uint64_t runnable_threads() const { return runnable & ~parked; }
};

// Gives each lane of `group` the result of the collective that they all wait at.
void complete_collective(Warp& warp, uint64_t group);

class ThreadBlock {
 public:
  // Why `next` found no lane.
  enum class Pause { Finished, Polling, Stuck, OnlyParkedLanesCanRun };

  abi::Block block;

  // Cuts each run of `row` threads into warps of `width`. `warp_size` is what the kernel sees.
  void shape(unsigned row, unsigned width, unsigned warp_size, bool last_warp_first);
  void start();

  Lane* next() {
    Warp& warp = warps_[cursor_];
    return warp.runnable_threads() ? take_lowest(warp) : search();
  }
  Pause pause() const { return pause_; }

  // The running lanes stop for one of these reasons. Then the caller asks for the next.
  void retire(Warp& warp, uint64_t lanes);
  void meet(Lane& lane) { lane.warp->meeting |= lane.bit(); }
  void converge(Lane& lane);
  void poll(Warp& warp, uint64_t lanes);
  void arrive(Warp& warp, uint64_t lanes, unsigned id, unsigned count, unsigned votes, bool wait) {
    Barrier& barrier = barriers_[id];
    barrier.needed = count;
    barrier.votes += votes;
    barrier.arrived += count_bits(lanes);
    barriers_in_use_ |= bit(id);
    warp.arrived[id] |= lanes;
    if (wait) warp.at_barrier[id] |= lanes;
    open_if_complete(id, 0);
  }
  void wait_for_tile(Warp& warp, uint64_t lanes, unsigned size) {
    for (unsigned index : Bits{lanes}) warp.lanes[index].value = size;
    warp.at_tile |= lanes;
  }
  void let_block_catch_up(Warp& warp, uint64_t lanes) { warp.at_implicit_barrier |= lanes; }
  void go_on(Warp& warp, uint64_t lanes) {
    warp.runnable |= lanes;
    cursor_ = smaller<size_t>(cursor_, &warp - warps_.data());
  }
  // The lane has failed. The others run as far as they can, so that their failures are heard too.
  void doom() { doomed_ = true; }

  bool is_doomed() const { return doomed_; }
  unsigned live_count() const { return live_; }
  unsigned warp_size() const { return warp_size_; }
  std::vector<Warp>& warps() { return warps_; }
  const std::vector<Warp>& warps() const { return warps_; }

 private:
  struct Barrier {
    unsigned arrived, votes;
    unsigned needed;  // 0: every live thread
  };

  // A block's stacks are on more pages than the first-level TLB holds, so a switch would stall.
  static constexpr unsigned kPrefetchDistance = 3;

  static Lane* take_lowest(Warp& warp) {
    unsigned index = lowest_bit(warp.runnable_threads());
    Lane* lane = warp.lanes + index;
    warp.runnable ^= bit(index);
    prefetch_continuation(lane[kPrefetchDistance].continuation);
    return lane;
  }

  // `excused` threads will never come, but count towards a barrier that names a number.
  bool open_if_complete(unsigned id, unsigned excused) {
    const Barrier& barrier = barriers_[id];
    if (barrier.needed ? barrier.arrived + excused < barrier.needed : barrier.arrived < live_)
      return false;
    open(id);
    return true;
  }

  Lane* search();
  Lane* stop(Pause reason);
  void open(unsigned id);
  unsigned absent_from_arrived_warps(unsigned id) const;
  bool open_barriers_of_partial_warps();
  bool open_tile(unsigned first, unsigned size);
  bool open_tiles();
  bool open_implicit_barriers();
  bool break_stall();

  std::vector<Lane> lanes_;  // and a few unused ones, to prefetch from
  std::vector<Warp> warps_;
  Barrier barriers_[kBarriers];
  uint64_t barriers_in_use_;
  unsigned thread_count_, width_, warp_size_;
  unsigned cursor_;  // no thread of a warp below it can run
  unsigned live_, polls_in_turn_;
  unsigned pollers_;  // threads, and vectors of parked lanes
  bool doomed_;
  Pause pause_;
};

}  // namespace anywarp::cpu
