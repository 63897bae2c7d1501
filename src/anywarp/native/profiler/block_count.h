// Counts what the warps of one block do.
#pragma once

#include "launch.h"

namespace anywarp::counter {

class BlockCount {
 public:
  BlockCount(Worker& worker, const abi::Block& block, uint64_t number, uint64_t weight);

  unsigned width() const { return width_; }
  const Site& site(uint32_t number) const { return sites_[number]; }

  void passed(unsigned warp, Position at, uint64_t active, uint64_t taken);
  void accessed(unsigned warp, uint32_t site, uint64_t active, const uint64_t* addresses);
  // `slowness` is what an event cost, against one of a warp in lockstep.
  void finish(unsigned slowness);

 private:
  struct Warp {
    Trace trace;
    std::vector<Turn> turns;
  };

  bool parts_logical_warps(uint64_t active, uint64_t taken) const;
  Space classify(uint64_t address) const;
  void request(unsigned warp, uint32_t site, Space space, uint64_t active, const uint64_t* addresses);
  void note(unsigned warp, const Step& step);
  void keep_turn(Warp& warp, Turn turn);

  Worker& worker_;
  Tally& tally_;
  const Site* const sites_;
  const abi::Block block_;
  const uint64_t number_, weight_;
  const unsigned width_;
  uint64_t events_ = 0;
  bool keeps_paths_ = settings.regroups;
  std::vector<Warp> warps_;
};

}  // namespace anywarp::counter
