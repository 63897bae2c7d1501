#include "parked_lanes.h"

#include <string.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "../device.h"

namespace anywarp::cpu {
namespace {

// So few lanes are faster as threads, while the rest of their vector is elsewhere.
constexpr unsigned kFewLanes = 2;

// Whether `lanes` has all of `live` or none of it, in each aligned run of `warp_size`.
bool are_whole_warps(uint64_t lanes, uint64_t live, unsigned warp_size) {
  for (unsigned first = 0; first < 64; first += warp_size) {
    uint64_t warp = low_bits(warp_size) << first;
    if (lanes & warp && live & warp & ~lanes) return false;
  }
  return true;
}

char* first_set_byte(char* start, char* end) {
  constexpr char kClear[8] = {};
  while (end - start >= 8 && !memcmp(start, kClear, 8)) start += 8;
  return std::find_if(start, end, [](char byte) { return byte; });
}

}  // namespace

void ParkedLanes::reset(const abi::Entry& entry, unsigned warp_size) {
  entry_ = &entry;
  warp_size_ = warp_size;
  abi::Dim3 size = threads_.block.size;
  row_ = entry.flat ? volume(size) : size.x;
  vectors_ = divide_up(row_, entry.lanes) * (volume(size) / row_);
  is_shaped_ = false;
  groups_.clear();
}

// Whether each vector is at one named barrier, and together they are just what each one counts.
bool ParkedLanes::all_barriers_open() const {
  unsigned arrived[kBarriers] = {}, everyone = 0, vectors = 0;
  const Parking* last = nullptr;
  for (const Parking& parking : parkings_) {
    const abi::ResumePoint& point = entry_->points[parking.point];
    if (point.stop != abi::Stop::NamedBarrier || point.takes_votes) return false;
    if (!parking.wait || parking.id >= kBarriers) return false;
    arrived[parking.id] += count_bits(parking.lanes);
    everyone += count_bits(parking.lanes);
    vectors += !last || last->vector != parking.vector || last->point != parking.point;
    last = &parking;
  }
  auto opens = [&](const Parking& parking) { return arrived[parking.id] == parking.count; };
  return everyone == volume(threads_.block.size) && vectors == vectors_ &&
         std::all_of(parkings_.begin(), parkings_.end(), opens);
}

void ParkedLanes::pass_barriers() {
  for (const Parking& parking : parkings_) offer(parking.vector, parking.lanes, parking.point);
  parkings_.clear();
  run_vectors(abi::Resumption::UntilParked, 0);
}

// Adds lanes to the first table of masks.
void ParkedLanes::offer(uint32_t vector, uint64_t lanes, uint32_t region) {
  char* mask = record(vectors_) + (vector * (entry_->region_count - 1) + region - 1) * mask_bytes();
  for (; lanes; lanes >>= 8) *mask++ |= char(lanes);
}

void ParkedLanes::run_vectors(abi::Resumption resumption, uint32_t votes) {
  abi::Block& block = threads_.block;
  block.resumption = resumption;
  block.votes = votes;
  entry_->run(&block);
  block.resumption = abi::Resumption::Start;
}

void ParkedLanes::adopt() {
  if (!std::exchange(is_shaped_, true)) threads_.shape(row_, entry_->lanes, warp_size_, false);
  threads_.start();
  in_vector_code_.clear();
  for (Warp& warp : threads_.warps()) {
    in_vector_code_.push_back(warp.launched);
    warp.runnable = 0;
  }
  collect();
}

// A phase takes one group from each vector at most, and gives all of them the same votes.
void ParkedLanes::resume() {
  std::optional<uint32_t> votes;
  unsigned resumed = 0;
  for (Group& group : groups_) {
    Warp& warp = threads_.warps()[group.vector];
    uint64_t lanes = group.lanes & warp.runnable;
    if (!lanes || in_vector_code_[group.vector]) continue;
    if (can_be_vector(group, lanes)) {
      if (entry_->points[group.point].takes_votes) {
        uint32_t given = warp.lanes[lowest_bit(lanes)].result;
        if (votes.value_or(given) != given) continue;
        votes = given;
      }
      offer(group.vector, lanes, group.point);
      in_vector_code_[group.vector] = lanes;
      warp.runnable &= ~lanes;
      resumed += count_bits(lanes);
    } else {
      make_threads(warp, lanes, group.point);
    }
    warp.parked &= ~lanes;
    group.lanes &= ~lanes;
  }
  auto is_empty = [](const Group& group) { return !group.lanes; };
  groups_.erase(std::remove_if(groups_.begin(), groups_.end(), is_empty), groups_.end());
  if (!resumed) return;
  bool has_everyone = resumed == threads_.live_count();
  run_vectors(has_everyone ? abi::Resumption::UntilParked : abi::Resumption::OnePhase,
              votes.value_or(0));
  collect();
}

bool ParkedLanes::can_be_vector(const Group& group, uint64_t lanes) const {
  const abi::ResumePoint& point = entry_->points[group.point];
  const Warp& warp = threads_.warps()[group.vector];
  if (!point.run_thread) return true;
  if (lanes != warp.live) {
    if (count_bits(lanes) <= kFewLanes) return false;
    if (point.needs_whole_warp && !are_whole_warps(lanes, warp.live, threads_.warp_size()))
      return false;
  }
  for (unsigned index : Bits{point.takes_votes ? lanes : 0})
    if (warp.lanes[index].result != warp.lanes[lowest_bit(lanes)].result) return false;
  auto holds = [&](const abi::AffineSlot& slot) { return is_affine(slot, group.vector, lanes); };
  return group.came_together || std::all_of(point.slots, point.slots + point.slot_count, holds);
}

bool ParkedLanes::is_affine(const abi::AffineSlot& slot, uint32_t vector, uint64_t lanes) const {
  using Widest = unsigned __int128;
  auto base = [&](unsigned lane) {
    Widest value = 0;
    memcpy(&value, record(vector) + slot.offset + lane * slot.bytes, slot.bytes);
    return (value - Widest(slot.stride) * lane) << 8 * (sizeof value - slot.bytes);
  };
  Widest first = base(lowest_bit(lanes));
  for (unsigned lane : Bits{lanes})
    if (base(lane) != first) return false;
  return true;
}

void ParkedLanes::make_threads(Warp& warp, uint64_t lanes, uint32_t point) {
  for (unsigned index : Bits{lanes}) warp.lanes[index].point = point;
  threads_.go_on(warp, lanes);
}

// Finds out where the lanes are that vector code has just run. Those that are nowhere have exited.
void ParkedLanes::collect() {
  std::vector<Warp>& warps = threads_.warps();
  uint32_t votes = threads_.block.votes, columns = entry_->region_count - 1;
  char* tables = record(vectors_);
  char* end = tables + 2 * vectors_ * columns * mask_bytes();
  for (char* next = tables; (next = first_set_byte(next, end)) != end;) {
    size_t cell = (next - tables) / mask_bytes();
    Parking parking = {uint32_t(cell / columns % vectors_), 0, uint32_t(cell % columns + 1)};
    next = tables + cell * mask_bytes();
    memcpy(&parking.lanes, next, mask_bytes());
    memset(next, 0, mask_bytes());
    parking.lanes &= warps[parking.vector].launched;
    if (entry_->points[parking.point].stop == abi::Stop::Barrier) std::swap(parking.votes, votes);
    if (parking.lanes) stop(parking);
  }
  for (const Parking& parking : parkings_) stop(parking);
  parkings_.clear();
  for (size_t vector = 0; vector < warps.size(); ++vector) {
    if (in_vector_code_[vector]) threads_.retire(warps[vector], in_vector_code_[vector]);
    in_vector_code_[vector] = 0;
  }
}

void ParkedLanes::stop(const Parking& parking) {
  Warp& warp = threads_.warps()[parking.vector];
  const abi::ResumePoint& point = entry_->points[parking.point];
  uint64_t lanes = parking.lanes;
  in_vector_code_[parking.vector] &= ~lanes;
  if (point.stop == abi::Stop::SideExit) return make_threads(warp, lanes, parking.point);

  park({parking.vector, parking.point, lanes, true});
  for (unsigned index : Bits{point.takes_votes ? lanes : 0}) warp.lanes[index].result = 0;
  if (point.stop == abi::Stop::Poll) return threads_.poll(warp, lanes);
  if (point.stop == abi::Stop::ImplicitBarrier) return threads_.let_block_catch_up(warp, lanes);
  if (parking.id == abi::kTileBarrier) return threads_.wait_for_tile(warp, lanes, parking.count);
  // A barrier with a count may open between one emulated warp and the next.
  for (uint32_t votes = parking.votes; lanes; votes = 0) {
    unsigned size = threads_.warp_size();
    uint64_t part = lanes & low_bits(size) << (lowest_bit(lanes) & -size);
    threads_.arrive(warp, part, parking.id % kBarriers, parking.count, votes, parking.wait);
    if (!parking.wait) threads_.go_on(warp, part);
    lanes &= ~part;
  }
}

void ParkedLanes::park(const Group& group) {
  threads_.warps()[group.vector].parked |= group.lanes;
  auto same = std::find_if(groups_.rbegin(), groups_.rend(), [&](const Group& other) {
    return other.vector == group.vector && other.point == group.point;
  });
  if (same == groups_.rend()) return groups_.push_back(group);
  same->lanes |= group.lanes;
  same->came_together = false;
}

void ParkedLanes::run_thread(Lane& lane) {
  Warp& warp = *lane.warp;
  uint32_t vector = &warp - threads_.warps().data();
  auto run = entry_->points[lane.point].run_thread;
  uint32_t next = run(&lane.thread, record(vector), lane.point, lane.result);
  if (!next) return threads_.retire(warp, lane.bit());
  park({vector, next, lane.bit(), false});  // it has done its waiting as a thread
  threads_.go_on(warp, lane.bit());
}

void ParkedLanes::note_sites() {
  for (const Group& group : groups_)
    for (unsigned index : Bits{group.lanes})
      threads_.warps()[group.vector].lanes[index].site = entry_->points[group.point].site;
}

char* ParkedLanes::record(size_t vector) const {
  return threads_.block.scratch + vector * entry_->record_bytes;
}

}  // namespace anywarp::cpu
