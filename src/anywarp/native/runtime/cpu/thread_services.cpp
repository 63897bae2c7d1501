// The services by which device code waits: each notes what for, and lets other threads run.
#include "threads_executor.h"
#include "worker.h"

namespace anywarp::cpu {
namespace {

Lane& lane_at(abi::Thread* thread, const abi::Site* site) {
  Lane& lane = *reinterpret_cast<Lane*>(thread);
  lane.site = site;
  return lane;
}

uint64_t collective(abi::Thread* thread, const abi::Site* site, Primitive primitive, uint32_t kind,
                    uint64_t members, uint64_t value, uint32_t source = 0) {
  Lane& lane = lane_at(thread, site);
  if (!(members & lane.bit())) return 0;
  lane.operation = operation(primitive, kind);
  lane.members = members;
  lane.value = value;
  lane.source = source;
  ResidentBlock& block = resident_block(thread);
  block.threads.meet(lane);
  return block.executor->suspend(lane);
}

}  // namespace

void provide_thread_services(abi::Services& services) {
  using abi::Site;
  using abi::Thread;

  services.park = [](uint32_t vector, uint64_t lanes, uint32_t point) {
    if (lanes) Worker::current()->threads.parkings.push_back({vector, lanes, point});
  };
  services.park_at_barrier = [](uint32_t vector, uint64_t lanes, uint32_t point, uint32_t id,
                                uint32_t count, uint32_t votes, uint32_t wait) {
    Parking& parking = Worker::current()->threads.parkings.emplace_back();
    parking = {vector, lanes, point, id, count, votes, wait};
  };
  services.ballot = [](Thread* thread, const Site* site, uint32_t kind, uint64_t members,
                       uint32_t vote) {
    return collective(thread, site, Primitive::Ballot, kind, members, vote);
  };
  services.permute = [](Thread* thread, const Site* site, uint32_t kind, uint64_t members,
                        uint32_t value, uint32_t source) -> uint32_t {
    return collective(thread, site, Primitive::Permute, kind, members, value, source);
  };
  services.match = [](Thread* thread, const Site* site, uint32_t kind, uint64_t members,
                      uint64_t value) {
    return collective(thread, site, Primitive::Match, kind, members, value);
  };
  services.reduce = [](Thread* thread, const Site* site, abi::Reduction kind, uint64_t members,
                       uint32_t value) -> uint32_t {
    return collective(thread, site, Primitive::Reduce, uint32_t(kind), members, value);
  };
  services.sync = [](Thread* thread, const Site* site, uint64_t members) {
    collective(thread, site, Primitive::Sync, 0, members, 0);
  };
  services.active = [](Thread* thread, const Site* site) {
    Lane& lane = lane_at(thread, site);
    ResidentBlock& block = resident_block(thread);
    block.threads.converge(lane);
    return block.executor->suspend(lane);
  };
  services.barrier = [](Thread* thread, const Site* site, uint32_t id, uint32_t count,
                        uint32_t vote, uint32_t wait) -> uint32_t {
    Lane& lane = lane_at(thread, site);
    ResidentBlock& block = resident_block(thread);
    if (id == abi::kTileBarrier)
      block.threads.wait_for_tile(*lane.warp, lane.bit(), count);
    else
      block.threads.arrive(*lane.warp, lane.bit(), id % kBarriers, count, vote != 0, wait != 0);
    return wait ? block.executor->suspend(lane) : lane.result = 0;
  };
  services.implicit_barrier = [](Thread* thread, const Site* site) {
    Lane& lane = lane_at(thread, site);
    ResidentBlock& block = resident_block(thread);
    block.threads.let_block_catch_up(*lane.warp, lane.bit());
    block.executor->suspend(lane);
  };
  services.yield = [](Thread* thread, const Site* site, uint32_t points) {
    resident_block(thread).executor->yield(lane_at(thread, site), points);
  };
}

}  // namespace anywarp::cpu
