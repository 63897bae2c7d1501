#include "thread_block.h"

#include "../device.h"

namespace anywarp::cpu {
namespace {

// How long a block may poll before the worker looks at its other blocks.
constexpr unsigned kPollsPerTurn = 1024;
// A lone poller cannot be waiting for its own block.
constexpr unsigned kLonePollsPerTurn = 16;
// A vector goes round its loop many times before it parks, so that counts as several polls.
constexpr unsigned kPollsPerVector = 8;

// A polling lane is often about to leave its loop, and then the warp should reconverge with it.
// But it may be waiting for a converging lane, so those go on alone after this many rounds. The
// count starts again only when nobody polls, or each lane that won a lock would wait that long.
constexpr unsigned kConvergencePatience = 32;

void release(Warp& warp, uint64_t& waiting, uint64_t group) {
  waiting &= ~group;
  warp.runnable |= group;
}

template <class Predicate> uint64_t lanes_where(const Warp& warp, uint64_t among, Predicate holds) {
  uint64_t found = 0;
  for (unsigned index : Bits{among}) found |= uint64_t(holds(warp.lanes[index])) << index;
  return found;
}

// Completes each collective that all of its live members have reached with the same mask.
bool settle_meetings(Warp& warp) {
  for (uint64_t unseen = warp.meeting; unseen;) {
    const Lane& first = warp.lanes[lowest_bit(unseen)];
    uint64_t needed = first.members & warp.live;
    uint64_t group = lanes_where(warp, needed & warp.meeting, [&](const Lane& lane) {
      return lane.operation == first.operation && (lane.members & warp.live) == needed;
    });
    unseen &= ~group;
    if (group != needed) continue;
    complete_collective(warp, group);
    release(warp, warp.meeting, group);
  }
  return warp.runnable;
}

// Lanes that reach one instruction with differing masks are a bug, but hardware lets them through.
bool settle_mismatched_meeting(Warp& warp) {
  for (uint64_t unseen = warp.meeting; unseen;) {
    const Lane& first = warp.lanes[lowest_bit(unseen)];
    uint64_t group = lanes_where(warp, unseen, [&](const Lane& lane) {
      return lane.site == first.site && lane.operation == first.operation;
    });
    unseen &= ~group;
    auto differs = [&](const Lane& lane) -> bool {
      return (lane.members ^ first.members) & warp.live;
    };
    if (!lanes_where(warp, group, differs)) continue;
    complete_collective(warp, group);
    release(warp, warp.meeting, group);
    return true;
  }
  return false;
}

bool settle_convergence(Warp& warp) {
  if (!warp.converging) return false;
  if (warp.polling && ++warp.rounds_waited < kConvergencePatience) return false;
  const abi::Site* earliest = warp.lanes[lowest_bit(warp.converging)].site;
  for (unsigned index : Bits{warp.converging})
    if (warp.lanes[index].site->order < earliest->order) earliest = warp.lanes[index].site;
  uint64_t group = lanes_where(warp, warp.converging,
                               [&](const Lane& lane) { return lane.site == earliest; });
  for (unsigned index : Bits{group}) warp.lanes[index].result = group;
  release(warp, warp.converging, group);
  if (!warp.converging && !warp.polling) warp.rounds_waited = 0;
  return true;
}

// Tries to get lanes of a stalled warp going, with no help from other warps.
bool settle(Warp& warp) {
  if (settle_meetings(warp) || settle_convergence(warp)) return true;
  return warp.meeting == warp.live && settle_mismatched_meeting(warp);
}

}  // namespace

void ThreadBlock::shape(unsigned row, unsigned width, unsigned warp_size, bool last_warp_first) {
  width_ = width;
  warp_size_ = smaller(warp_size, width);
  thread_count_ = volume(block.size);
  lanes_.resize(thread_count_ + kPrefetchDistance);
  warps_.assign(divide_up(row, width) * (thread_count_ / row), Warp{});
  barriers_in_use_ = low_bits(kBarriers);

  abi::Dim3 index = {0, 0, 0};
  Lane* lane = lanes_.data();
  for (size_t number = 0; number < warps_.size(); ++number) {
    Warp& warp = warps_[last_warp_first ? warps_.size() - 1 - number : number];
    warp.lanes = lane;
    unsigned left_in_row = row - (lane - lanes_.data()) % row;
    warp.launched = low_bits(smaller(width, left_in_row));
    for (unsigned position : Bits{warp.launched}) {
      lane->thread = {&block, index, position};
      lane->warp = &warp;
      lane->yields_passed = 0;
      lane++->stack = nullptr;
      if (++index.x == block.size.x) index.x = 0, ++index.y;
      if (index.y == block.size.y) index.y = 0, ++index.z;
    }
  }
}

void ThreadBlock::start() {
  for (Warp& warp : warps_) warp.live = warp.runnable = warp.launched;
  // The last block may have signalled a barrier that nobody waited at.
  for (unsigned id : Bits{barriers_in_use_}) {
    barriers_[id] = {};
    for (Warp& warp : warps_) warp.arrived[id] = 0;
  }
  barriers_in_use_ = 0;
  live_ = thread_count_;
  cursor_ = pollers_ = polls_in_turn_ = 0;
  doomed_ = false;
}

void ThreadBlock::retire(Warp& warp, uint64_t lanes) {
  warp.live &= ~lanes;
  live_ -= count_bits(lanes);
  polls_in_turn_ = 0;
  for (unsigned id : Bits{barriers_in_use_}) open_if_complete(id, 0);
}

void ThreadBlock::converge(Lane& lane) { lane.warp->converging |= lane.bit(); }

void ThreadBlock::poll(Warp& warp, uint64_t lanes) {
  warp.polling |= lanes;
  ++pollers_;
  polls_in_turn_ += lanes & warp.parked ? kPollsPerVector : 1;
}

void ThreadBlock::open(unsigned id) {
  Barrier& barrier = barriers_[id];
  for (Warp& warp : warps_) {
    uint64_t told = warp.at_barrier[id] & ~(barrier.votes ? 0 : warp.parked);  // those have a 0
    for (unsigned index : Bits{told}) warp.lanes[index].result = barrier.votes;
    release(warp, warp.at_barrier[id], warp.at_barrier[id]);
    warp.arrived[id] = 0;
  }
  barrier = {};
  barriers_in_use_ &= ~bit(id);
  cursor_ = 0;
}

unsigned ThreadBlock::absent_from_arrived_warps(unsigned id) const {
  unsigned absent = 0;
  for (const Warp& warp : warps_) {
    for (unsigned first = 0; first < width_; first += warp_size_) {
      uint64_t logical_warp = low_bits(warp_size_) << first;
      if (warp.arrived[id] & logical_warp)
        absent += count_bits(logical_warp & ~warp.live & ~warp.arrived[id]);
    }
  }
  return absent;
}

// Hardware counts arrivals in whole warps, however many of their lanes are alive.
bool ThreadBlock::open_barriers_of_partial_warps() {
  for (unsigned id : Bits{barriers_in_use_})
    if (barriers_[id].needed && open_if_complete(id, absent_from_arrived_warps(id))) return true;
  return false;
}

bool ThreadBlock::open_tile(unsigned first, unsigned size) {
  Lane *begin = &lanes_[first], *end = &lanes_[smaller(first + size, thread_count_)];
  for (const Lane* lane = begin; lane != end; ++lane) {
    bool is_there = lane->warp->at_tile & lane->bit() && lane->value == size;
    if (!is_there && lane->warp->live & lane->bit()) return false;
  }
  for (Lane* lane = begin; lane != end; ++lane)
    release(*lane->warp, lane->warp->at_tile, lane->warp->at_tile & lane->bit());
  return true;
}

// Lets each tile go on whose live threads all wait for it.
bool ThreadBlock::open_tiles() {
  bool opened = false;
  for (const Warp& warp : warps_) {
    for (unsigned index : Bits{warp.at_tile}) {
      if (!(warp.at_tile & bit(index))) continue;
      unsigned thread = warp.lanes + index - lanes_.data(), size = warp.lanes[index].value;
      opened |= open_tile(thread & -size, size);
    }
  }
  return opened;
}

bool ThreadBlock::open_implicit_barriers() {
  bool opened = false;
  for (Warp& warp : warps_) {
    opened |= warp.at_implicit_barrier != 0;
    release(warp, warp.at_implicit_barrier, warp.at_implicit_barrier);
  }
  return opened;
}

// The last resorts, when no thread can run or will ever be able to.
bool ThreadBlock::break_stall() {
  for (Warp& warp : warps_)
    if (settle_mismatched_meeting(warp)) return true;
  unsigned absent = round_up(thread_count_, warp_size_) - live_;
  for (unsigned id : Bits{barriers_in_use_})
    if (open_if_complete(id, absent)) return true;
  return false;
}

Lane* ThreadBlock::search() {
  for (;;) {
    for (; cursor_ < warps_.size(); ++cursor_) {
      Warp& warp = warps_[cursor_];
      if (warp.runnable ? warp.runnable_threads() : settle(warp)) return take_lowest(warp);
    }
    cursor_ = 0;
    if (doomed_) return stop(Pause::Stuck);
    for (const Warp& warp : warps_) {
      if (!warp.runnable) continue;
      pause_ = Pause::OnlyParkedLanesCanRun;
      return nullptr;
    }
    if (live_ == 0) return stop(Pause::Finished);
    if (open_tiles() || open_barriers_of_partial_warps() || open_implicit_barriers()) continue;
    if (pollers_ == 0) {
      if (break_stall()) continue;
      return stop(Pause::Stuck);
    }
    bool is_patient = false;
    for (Warp& warp : warps_) {
      if (!warp.polling) warp.rounds_waited = 0;
      is_patient |= warp.converging && warp.rounds_waited < kConvergencePatience;
      release(warp, warp.polling, warp.polling);
    }
    // In a cooperative launch the wait is most likely for another block.
    unsigned most_polls = block.grid_arrivals ? 0 : kPollsPerTurn;
    // Converging lanes may hold the lock that the pollers want, so their patience is sat out.
    if (is_patient) most_polls = larger(most_polls, 2 * kConvergencePatience * pollers_);
    if (pollers_ == 1) most_polls = smaller(most_polls, kLonePollsPerTurn);
    pollers_ = 0;
    if (polls_in_turn_ >= most_polls) return stop(Pause::Polling);
  }
}

Lane* ThreadBlock::stop(Pause reason) {
  pause_ = reason;
  polls_in_turn_ = 0;
  return nullptr;
}

}  // namespace anywarp::cpu
