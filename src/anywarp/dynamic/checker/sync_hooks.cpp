// The checks of barriers and collectives, which see each one from just before and just after.
#include <fenv.h>

#include <utility>

#include "hooks.h"
#include "settings.h"
#include "threads.h"

namespace anywarp::checker {
namespace {

Collective collective_of(const Thread& lane) { return Collective(lane.operation >> 16); }

template <class Predicate>
uint64_t lanes_where(const Thread* lanes, uint64_t among, Predicate holds) {
  uint64_t found = 0;
  for (unsigned index : Bits{among}) found |= uint64_t(holds(lanes[index])) << index;
  return found;
}

Fields describe_lanes(uint64_t members, uint64_t present) {
  Fields fields;
  return fields.mask("members", members).mask("present", present).mask("live", running.warp->live);
}

Label absent_lane(const Thread& lane, unsigned number, uint64_t group) {
  const Warp& warp = *running.warp;
  uint64_t source = lane.source < 64 ? bit(lane.source) : 0;
  Origin::Cause cause = !(source & warp.launched) ? Origin::Cause::NeverLaunched
                        : source & lane.members   ? Origin::Cause::Exited
                                                  : Origin::Cause::Unnamed;
  // Of the lanes that read garbage, the lowest is the likeliest to be the one that uses it.
  Origin& origin = site_records[lane.site->id].origin;
  if (origin.present != group || number < origin.lane || origin.cause != cause)
    origin = {cause, lane.source, lane.members, group, number};
  return lane.site->id | kComputed;
}

void sample(const Thread& lane, unsigned number, uint64_t group) {
  std::vector<Sample>& samples = running.warp->samples[lane.site->id];
  samples.resize(launch.warp_size);
  bool has_source = collective_of(lane) == Collective::Permute;
  if (!samples[number].group)
    samples[number] = {lane.members, group, has_source ? int(lane.source) : -1};
}

// The running lane is the first to come out of a collective. Works out who was in it.
void settle() {
  Warp& warp = *running.warp;
  Thread *lanes = running.thread - running.lane, &first = *running.thread;
  uint64_t needed = first.members & warp.live;
  uint64_t group = lanes_where(lanes, warp.waiting & needed, [&](const Thread& lane) {
    return lane.operation == first.operation && (lane.members & warp.live) == needed;
  });
  if (group != needed) {  // the executor has let lanes with differing masks through
    group = lanes_where(lanes, warp.waiting,
                        [&](const Thread& lane) { return lane.site == first.site; });
    uint64_t differing = lanes_where(lanes, group & needed, [&](const Thread& lane) {
      return (lane.members & warp.live) != needed;
    });
    const char* rule = differing ? "mask-mismatch" : "missing-lane";
    if (is_new_fault(rule, first.site->id)) {
      Fields details = describe_lanes(first.members, group);
      if (differing) details.add("partner", lowest_bit(differing));
      if (differing) details.mask("partner_members", lanes[lowest_bit(differing)].members);
      report(rule, first.site->id, 0, details);
    }
  }

  Label all = 0;
  for (unsigned index : Bits{group}) all = larger(all, lanes[index].brought);
  for (unsigned index : Bits{group}) {
    Thread& lane = lanes[index];
    if (collective_of(lane) != Collective::Permute)
      lane.received = all ? all | kComputed : 0;
    else if (lane.source < 64 && group & lane.members & bit(lane.source))
      lane.received = lanes[lane.source].brought;
    else
      lane.received = absent_lane(lane, index, group);
    if (settings.watched_allocation) sample(lane, index, group);
  }
  warp.waiting &= ~group;
  note_meeting(group);
}

Answer meet(abi::Thread* thread, Site* site, uint64_t members, uint32_t operation, uint32_t source,
            Label label) {
  if (!launch.is_checked) return {};
  follow(thread);
  note_run(*site);
  Thread& lane = *running.thread;
  lane.site = site;
  lane.members = members & low_bits(launch.warp_size);
  lane.operation = operation;
  lane.source = source;
  lane.brought = label;
  lane.received = 0;
  if (lane.members & bit(running.lane))
    running.warp->waiting |= bit(running.lane);
  else if (is_new_fault("lane-outside-mask", site->id))
    report("lane-outside-mask", site->id, 0, describe_lanes(lane.members, running.warp->launched));
  return {};
}

Answer met(abi::Thread* thread, Site*) {
  if (!launch.is_checked) return {};
  follow(thread);
  if (running.warp->waiting & bit(running.lane)) settle();
  return {nullptr, running.thread->received};
}

// `stray` has gone around the barrier that the block waits at, or waits at the `other` one.
void report_divergence(const Block& block, unsigned stray, const Site* other) {
  uint32_t other_id = other ? other->id : 0;
  if (!is_new_fault("divergent-barrier", block.barrier->id, other_id)) return;
  Fields details;
  details.add("waiter", describe_thread(block.index, block.first_waiter));
  details.add("stray", describe_thread(block.index, stray));
  report("divergent-barrier", block.barrier->id, other_id, details);
}

Answer arrive(abi::Thread* thread, Site* site, uint32_t id, uint32_t count) {
  if (!launch.is_checked) return {};
  follow(thread);
  Block& block = *running.of;
  running.thread->barrier = site;
  running.thread->is_barrier_named = id != 0 || count != 0;
  running.thread->round = block.round;
  // Named barriers are for threads that wait at different places.
  if (running.thread->is_barrier_named) return {};
  if (!block.barrier) {
    block.barrier = site;
    block.first_waiter = running.number;
  } else if (block.barrier->place != site->place) {
    report_divergence(block, running.number, site);
  }
  return {};
}

// A named barrier is taken to order the whole block, like the plain one.
Answer depart(abi::Thread* thread, Site*) {
  if (!launch.is_checked) return {};
  follow(thread);
  Block& block = *running.of;
  Thread& self = *running.thread;
  if (self.is_barrier_named) {
    note_barrier();
  } else if (self.round == block.round) {  // the first to come out
    for (Thread& other : block.threads) {
      if (other.bypassed == block.barrier && other.has_written && !other.barrier)
        report_divergence(block, &other - block.threads.data(), nullptr);
      other.bypassed = nullptr;
    }
    block.barrier = nullptr;
    ++block.round;
    note_barrier();
  }
  self.barrier = nullptr;
  return {};
}

Answer bypass(abi::Thread* thread, Site* site) {
  if (!launch.is_checked) return {};
  follow(thread);
  Thread& self = *running.thread;
  if (self.bypassed && site != running.of->barrier) return {};
  self.bypassed = site;
  self.has_written = false;
  return {};
}

Answer enter(abi::Thread* thread, Site* site) {
  launch.kernel_site = site->id;
  settled.use(site_records[site->id].settled);
  if (settings.rounds_upward) fesetround(FE_UPWARD);
  if (launch.is_checked) enter_thread(thread);
  return {};
}

Answer leave(abi::Thread* thread, Site*) {
  if (!launch.is_checked) return {};
  follow(thread);
  leave_thread();
  return {};
}

Answer fence(abi::Thread* thread, Site*, uint32_t beyond_block) {
  if (!launch.is_checked) return {};
  follow(thread);
  note_fence(beyond_block);
  return {};
}

Answer overshift(abi::Thread*, Site* site, uint64_t amount) {
  if (!launch.is_checked) return {};
  site_records[site->id].origin = {Origin::Cause::Shift, amount};
  return {nullptr, site->id | kComputed};
}

Answer use(abi::Thread* thread, Site* site, Label label) {
  follow(thread);
  report_use(*site, label);
  return {};
}

Answer trap(abi::Thread* thread, Site* site) {
  if (std::exchange(launch.has_trapped, true) || !launch.is_checked) return {};
  follow(thread);
  if (is_new_fault("kernel-trap", site->id)) report("kernel-trap", site->id, 0, {});
  return {};
}

// Reports the first lane that waits at a collective, with the first lane that it waits for.
bool explain_stalled_collective(Block& block, Warp& warp) {
  if (!warp.waiting) return false;
  running.warp = &warp;
  running.lane = lowest_bit(warp.waiting);
  running.number = (&warp - block.warps.data()) * launch.warp_size + running.lane;
  Thread *lanes = &block.threads[running.number - running.lane], &first = lanes[running.lane];
  uint64_t present = lanes_where(lanes, warp.waiting, [&](const Thread& lane) {
    return lane.operation == first.operation && lane.members == first.members;
  });
  uint64_t missing = first.members & warp.live & ~present;
  if (!missing) return false;
  const Thread& late = lanes[lowest_bit(missing)];
  const Site* instead = warp.waiting & missing & -missing ? late.site : late.barrier;
  if (is_new_fault("missing-lane", first.site->id, instead ? instead->id : 0))
    report("missing-lane", first.site->id, instead ? instead->id : 0,
           describe_lanes(first.members, present));
  return true;
}

}  // namespace

void explain_stall() {
  if (!launch.is_checked || launch.has_trapped || !running.of) return;
  Block& block = *running.of;
  for (Warp& warp : block.warps)
    if (explain_stalled_collective(block, warp)) return;
  unsigned waiting = 0;
  for (const Thread& thread : block.threads) waiting += thread.barrier != nullptr;
  if (!waiting || waiting < block.unfinished) return;
  for (running.number = 0; !block.threads[running.number].barrier;) ++running.number;
  uint32_t site = block.threads[running.number].barrier->id;
  if (is_new_fault("stuck-barrier", site)) report("stuck-barrier", site, 0, {});
}

void provide_sync_hooks(Hooks& hooks) {
  hooks.enter = enter;
  hooks.leave = leave;
  hooks.fence = fence;
  hooks.overshift = overshift;
  hooks.use = use;
  hooks.meet = meet;
  hooks.met = met;
  hooks.arrive = arrive;
  hooks.depart = depart;
  hooks.bypass = bypass;
  hooks.trap = trap;
}

}  // namespace anywarp::checker
