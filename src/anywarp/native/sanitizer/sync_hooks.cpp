// The checks of barriers and collectives, which see each one from just before and just after.
#include <algorithm>
#include <utility>

#include "hooks.h"
#include "rounding.h"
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
  return fields.mask("members", members).mask("present", present).mask("live", running.warp().live);
}

Label absent_lane(const Thread& lane, unsigned number, uint64_t group) {
  const Warp& warp = running.warp();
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
  std::vector<Sample>& samples = running.warp().samples[lane.site->id];
  samples.resize(launch.warp_size);
  bool has_source = collective_of(lane) == Collective::Permute;
  if (!samples[number].group)
    samples[number] = {lane.members, group, has_source ? int(lane.source) : -1};
}

// The running lane is the first to come out of a collective. Works out who was in it.
RARE void settle() {
  Warp& warp = running.warp();
  Thread &first = running.thread(), *lanes = &first - running.lane();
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

RARE void report_outsider(const Site& site, uint64_t members) {
  if (is_new_fault("lane-outside-mask", site.id))
    report("lane-outside-mask", site.id, 0, describe_lanes(members, running.warp().launched));
}

Answer meet(abi::Thread* thread, Site* site, uint64_t members, uint32_t operation, uint32_t source,
            Label label) {
  if (!follow(thread)) return {};
  note_run(*site);
  Thread& lane = running.thread();
  lane.site = site;
  lane.members = members & low_bits(launch.warp_size);
  lane.operation = operation;
  lane.source = source;
  lane.brought = label;
  lane.received = 0;
  if (lane.members & bit(running.lane()))
    running.warp().waiting |= bit(running.lane());
  else
    report_outsider(*site, lane.members);
  return {};
}

Answer met(abi::Thread* thread, Site* site) {
  steer_rounding(site->id);
  if (!follow(thread)) return {};
  if (running.warp().waiting & bit(running.lane())) settle();
  return {nullptr, running.thread().received};
}

// `stray` has gone around the barrier that the block waits at, or waits at the `other` one.
RARE void report_divergence(const Block& block, unsigned stray, const Site* other) {
  uint32_t other_id = other ? other->id : 0;
  if (!is_new_fault("divergent-barrier", block.barrier->id, other_id)) return;
  Fields details;
  details.add("waiter", describe_thread(block.index, block.first_waiter));
  details.add("stray", describe_thread(block.index, stray));
  report("divergent-barrier", block.barrier->id, other_id, details);
}

RARE Answer open_plain_barrier(Block& block) {
  for (size_t number = 0; block.has_bypassed && number < block.threads.size(); ++number) {
    Thread& thread = block.threads[number];
    bool is_waiting = block.barriers[number] || thread.named_barrier;
    if (thread.bypassed == block.barrier && block.writers[number] && !is_waiting)
      report_divergence(block, number, nullptr);
    thread.bypassed = nullptr;
  }
  std::fill(block.barriers.begin(), block.barriers.end(), nullptr);
  block.is_in_step = !std::exchange(block.is_split, false);
  block.has_bypassed = false;
  block.barrier = nullptr;
  block.waiting = 0;
  note_barrier();
  return {};
}

INLINE Answer wait_at(Block& block, Site* site) {
  block.barriers[running.number] = site;
  return ++block.waiting == block.unfinished ? open_plain_barrier(block) : Answer{};
}

RARE Answer arrive_anywhere(abi::Thread* thread, Site* site, uint32_t id, uint32_t count) {
  if (!follow(thread)) return {};
  Block& block = *running.of;
  if (id || count) {  // named barriers are for threads that wait at different places
    running.thread().named_barrier = site;
    return {};
  }
  if (!block.barrier) block.barrier = site, block.first_waiter = running.number;
  block.is_split |= block.barrier != site;
  if (block.barrier->place != site->place) report_divergence(block, running.number, site);
  return wait_at(block, site);
}

Answer arrive(abi::Thread* thread, Site* site, uint32_t id, uint32_t count) {
  if (LIKELY(!(id | count) && follows_at_once(thread) && running.of->barrier == site))
    return wait_at(*running.of, site);
  return arrive_anywhere(thread, site, id, count);
}

// A named barrier is taken to order the whole block, like the plain one. It may also open that.
Answer depart(abi::Thread* thread, Site*) {
  if (!follow(thread)) return {};
  if (std::exchange(running.thread().named_barrier, nullptr))
    note_barrier();
  else if (running.of->barriers[running.number])
    open_plain_barrier(*running.of);
  return {};
}

Answer bypass(abi::Thread* thread, Site* site) {
  if (!follow(thread)) return {};
  Thread& self = running.thread();
  if (self.bypassed && site != running.of->barrier) return {};
  self.bypassed = site;
  running.of->has_bypassed = true;
  running.of->writers[running.number] = false;
  return {};
}

Answer enter(abi::Thread* thread, Site* site) {
  bool is_first = !std::exchange(launch.kernel_site, site->id);
  start_rounding();
  if (!launch.is_checked) return {};
  if (is_first) launch.knows_writes = site->flags & kListsWrites;
  enter_block(*thread->block);
  return {nullptr, is_first};
}

Answer leave(abi::Thread* thread, Site*) {
  if (!follow(thread)) return {};
  Block& block = *running.of;
  running.warp().live &= ~bit(running.lane());
  return --block.unfinished == block.waiting && block.waiting ? open_plain_barrier(block)
                                                              : Answer{};
}

Answer fence(abi::Thread* thread, Site*, uint32_t beyond_block) {
  if (!follow(thread)) return {};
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
  if (std::exchange(launch.has_trapped, true) || !follow(thread)) return {};
  if (is_new_fault("kernel-trap", site->id)) report("kernel-trap", site->id, 0, {});
  return {};
}

const Site* barrier_of(const Block& block, unsigned number) {
  return block.barriers[number] ? block.barriers[number] : block.threads[number].named_barrier;
}

// Reports the first lane that waits at a collective, with the first lane that it waits for.
bool explain_stalled_collective(Block& block, Warp& warp) {
  if (!warp.waiting) return false;
  unsigned start = (&warp - block.warps.data()) * launch.warp_size;
  running.number = start + lowest_bit(warp.waiting);
  Thread *lanes = &block.threads[start], &first = running.thread();
  uint64_t present = lanes_where(lanes, warp.waiting, [&](const Thread& lane) {
    return lane.operation == first.operation && lane.members == first.members;
  });
  uint64_t missing = first.members & warp.live & ~present;
  if (!missing) return false;
  unsigned late = lowest_bit(missing);
  const Site* instead =
      warp.waiting & bit(late) ? lanes[late].site : barrier_of(block, start + late);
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
  for (unsigned number = block.threads.size(); number-- > 0;)
    if (barrier_of(block, number)) ++waiting, running.number = number;
  if (!waiting || waiting < block.unfinished) return;
  uint32_t site = barrier_of(block, running.number)->id;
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
