// The lanes of a SIMD block that its code has left to the scheduler.
//
// SIMD code runs a block by itself until a vector has to wait for something other than
// `__syncthreads()`, or finds that lockstep would be wrong. It then parks those lanes, ends its
// phase and returns, with all of the block's state in the scratch memory. From there on the block
// has a ThreadBlock, which says who may run. Lanes that can go on together do so as a vector again.
// The others run as threads, to the end of the region.
#pragma once

#include <vector>

#include "thread_block.h"

namespace anywarp::cpu {

// One call of Services::park or park_at_barrier.
struct Parking {
  uint32_t vector;
  uint64_t lanes;
  uint32_t point;
  uint32_t id = 0, count = 0, votes = 0, wait = 1;
};

class ParkedLanes {
 public:
  // `parkings` is where the services put what the entry's code tells them.
  ParkedLanes(ThreadBlock& threads, std::vector<Parking>& parkings)
      : threads_(threads), parkings_(parkings) {}

  // Gets ready for the blocks of another launch.
  void reset(const abi::Entry& entry, unsigned warp_size);
  // Runs a new block for as long as it needs no scheduler. Returns whether it has finished.
  bool start() {
    entry_->run(&threads_.block);
    while (!parkings_.empty() && all_barriers_open()) pass_barriers();
    return parkings_.empty();
  }
  // Takes over a block that `start` has not finished.
  void adopt();
  // Runs parked lanes that can run as vectors, and turns those that must be threads into threads.
  void resume();
  // Runs a thread to the end of its region, on its fiber. It is then parked again, or has exited.
  void run_thread(Lane& lane);
  // Gives each parked lane the site at which it waits, for a report.
  void note_sites();

 private:
  struct Group {
    uint32_t vector, point;
    uint64_t lanes;
    bool came_together;  // from one run of vector code, so that its affine slots are sure to hold
  };

  bool all_barriers_open() const;
  void pass_barriers();
  void offer(uint32_t vector, uint64_t lanes, uint32_t region);
  void run_vectors(abi::Resumption resumption, uint32_t votes);
  bool can_be_vector(const Group& group, uint64_t lanes) const;
  bool is_affine(const abi::AffineSlot& slot, uint32_t vector, uint64_t lanes) const;
  void make_threads(Warp& warp, uint64_t lanes, uint32_t point);
  void collect();
  void stop(const Parking& parking);
  void park(const Group& group);
  char* record(size_t vector) const;
  size_t mask_bytes() const { return divide_up(entry_->lanes, 8); }

  ThreadBlock& threads_;
  std::vector<Parking>& parkings_;
  const abi::Entry* entry_ = nullptr;
  unsigned warp_size_ = 0, row_ = 0, vectors_ = 0;
  bool is_shaped_ = false;  // most launches never park a lane, and need not pay for that
  std::vector<Group> groups_;
  std::vector<uint64_t> in_vector_code_;  // the lanes of each vector
};

}  // namespace anywarp::cpu
