#include "threads.h"

#include <algorithm>
#include <utility>

namespace anywarp::checker {
namespace {

// Past this many, a warp's oldest meetings are taken to have been of all its lanes.
constexpr size_t kMostMeetings = 256;

// In place of a block, for the turns of other launches.
constexpr abi::Dim3 kNoBlock = {~0u, ~0u, ~0u};

auto& paused = *new std::map<uint64_t, Launch>;

auto key(abi::Dim3 index) { return std::make_tuple(index.z, index.y, index.x); }

Block* find_block(const abi::Block* handle) {
  if (running.of && running.of->handle == handle) return running.of;
  for (auto& block : launch.blocks)
    if (block->handle == handle) return block.get();
  return nullptr;
}

void reset_shared(Region& shared, const abi::Block& handle) {
  size_t bytes = handle.dynamic_shared - handle.shared + handle.dynamic_shared_bytes;
  shared.start = handle.shared;
  if (shared.writes && shared.bytes == bytes) {
    shared.define(0, bytes, false);
    memset(shared.labels, 0, divide_up(bytes, 4) * sizeof(Label));
    return;
  }
  shared.drop_shadow();
  shared.space = Space::Shared;
  shared.bytes = shared.size = bytes;
  shared.written = true;
  shared.create_shadow(false);
}

void start_block(const abi::Block& handle) {
  Block* found = find_block(&handle);
  if (!found) found = find_block(nullptr);
  Block& block = found ? *found : *launch.blocks.emplace_back(new Block);
  block.handle = &handle;
  block.index = handle.index;
  block.unfinished = volume(handle.size);
  block.started = block.opened = ++now;
  if (block.threads.size() != block.unfinished || block.has_acquired || block.has_bypassed) {
    block.threads.assign(block.unfinished, {});
    block.barriers.assign(block.unfinished, nullptr);
    block.writers.resize(block.unfinished);
  }
  block.acquired = block.waiting = 0;
  block.barrier = nullptr;
  block.has_acquired = block.has_bypassed = block.is_split = false;
  block.is_in_step = true;
  block.warps.resize(divide_up(block.unfinished, launch.warp_size));
  unsigned left = block.unfinished;
  for (Warp& warp : block.warps) {
    warp.launched = warp.live = low_bits(smaller(left, launch.warp_size));
    warp.waiting = warp.synced = 0;
    warp.meetings.clear();
    warp.samples.clear();
    left -= launch.warp_size;
  }
  reset_shared(block.shared, handle);
  launch.block_size = handle.size;
  launch.parameters = static_cast<const char*>(handle.params);
  launch.arrivals.start = reinterpret_cast<char*>(handle.grid_arrivals);
  launch.arrivals.bytes = handle.grid_arrivals ? sizeof *handle.grid_arrivals : 0;
  if (handle.grid_arrivals && !launch.arrivals.writes) launch.arrivals.create_shadow(true);
}

abi::Dim3 block_at(Time time) {
  auto is_before = [](Time time, const auto& turn) { return time < turn.first; };
  return (std::upper_bound(launch.turns.begin(), launch.turns.end(), time, is_before) - 1)->second;
}

bool met_since(Time time, unsigned lane) {
  if (time < running.warp().synced) return true;
  uint64_t informed = bit(lane);
  for (auto [when, group] : running.warp().meetings)
    if (when > time && group & informed) informed |= group;
  return informed & bit(running.lane());
}

bool is_published(Stamp earlier, abi::Dim3 block, bool is_own_block) {
  auto found = launch.published.find(key(block));
  if (found == launch.published.end()) return false;
  const Published& published = found->second;
  for (auto until : {published.all, published.by_warp[thread_of(earlier) / launch.warp_size]})
    if (time_of(earlier) < (is_own_block ? until.block : until.device)) return true;
  return false;
}

void leave_block() {
  shared_windows.close();
  running.handle = nullptr;
  running.of = nullptr;
}

}  // namespace

void begin_launch(uint64_t number, const abi::Kernel& kernel, bool is_checked) {
  launch.number = number;
  launch.is_checked = is_checked;
  launch.has_trapped = launch.knows_writes = false;
  launch.warp_size = kernel.warp_size;
  launch.warp_shift = lowest_bit(kernel.warp_size);
  launch.parameter_bytes = kernel.parameter_bytes;
  launch.kernel_site = 0;
  launch.started = ++now;
  launch.turns.clear();
  launch.published.clear();
  launch.blocks.resize(smaller<size_t>(launch.blocks.size(), 1));
  // A launch that failed has left its threads as they were.
  for (auto& block : launch.blocks) block->handle = nullptr, block->threads.clear();
  running.launch = make_stamp(launch.started);
}

void end_launch() {
  launch.is_checked = false;
  global_windows.close();
  leave_block();
}

void pause_launch() {
  launch.turns.push_back({tick(), kNoBlock});
  Launch& kept = paused[launch.number];
  std::swap(kept, launch);
  launch.number = kept.number;
  end_launch();
}

void resume_launch(uint64_t number) {
  launch.arrivals.drop_shadow();
  launch = std::move(paused.extract(number).mapped());
  launch.knows_writes = false;  // another launch may have said that it writes the same regions
  running.launch = make_stamp(launch.started);
}

void enter_block(const abi::Block& handle) {
  Block* block = find_block(&handle);
  if (block && key(block->index) == key(handle.index)) return;
  start_block(handle);
  leave_block();
}

void switch_block(const abi::Block* handle) {
  shared_windows.close();
  Block& block = *(running.of = find_block(handle));
  running.handle = handle;
  running.row = handle->size.x;
  running.plane = handle->size.x * handle->size.y;
  running.block = make_stamp(block.resumed = tick());
  running.barrier = make_stamp(block.opened);
  launch.turns.push_back({now, block.index});
}

void note_barrier() {
  shared_windows.close();
  Block& block = *running.of;
  running.barrier = make_stamp(block.opened = tick());
  for (Warp& warp : block.warps) warp.meetings.clear();
  if (!block.has_acquired) return;
  for (Thread& thread : block.threads) block.acquired = larger(block.acquired, thread.acquired);
}

void note_meeting(uint64_t group) {
  Warp& warp = running.warp();
  Thread* lanes = &running.thread() - running.lane();
  Time acquired = 0, time = tick();
  if (running.of->has_acquired) {
    for (unsigned lane : Bits{group}) acquired = larger(acquired, lanes[lane].acquired);
    for (unsigned lane : Bits{group}) lanes[lane].acquired = acquired;
  }

  if (!(warp.live & ~group)) {
    warp.synced = time;
    warp.meetings.clear();
  } else if (!warp.meetings.empty() && warp.meetings.back().second == group) {
    warp.meetings.back().first = time;
  } else {
    warp.meetings.push_back({time, group});
  }
  if (warp.meetings.size() < kMostMeetings) return;
  auto middle = warp.meetings.begin() + kMostMeetings / 2;
  warp.synced = middle[-1].first;
  warp.meetings.erase(warp.meetings.begin(), middle);
}

// A fence speaks for the thread's whole warp, and for what its block did before the last barrier.
void note_fence(bool beyond_block) {
  Block& block = *running.of;
  Published& published = launch.published[key(block.index)];
  published.by_warp.resize(block.warps.size());
  Published::Until& warp = published.by_warp[running.number >> launch.warp_shift];
  warp.block = tick();
  published.all.block = block.opened;
  if (!beyond_block) return;
  warp.device = warp.block;
  published.all.device = block.opened;
}

Order order_of(Stamp earlier) {
  const Block& block = *running.of;
  Time time = time_of(earlier);
  abi::Dim3 other = time >= block.resumed ? block.index : block_at(time);
  if (key(other) == key(kNoBlock)) return Order::Ordered;
  bool is_own_block = key(other) == key(block.index);
  unsigned thread = thread_of(earlier);
  bool is_own_warp = is_own_block && (thread ^ running.number) < launch.warp_size;
  if (is_own_block && (time < block.opened || thread == running.number)) return Order::Ordered;
  if (is_own_warp && met_since(time, thread % launch.warp_size)) return Order::Ordered;

  // Which flag was seen is not kept: any one that was set after the access will do.
  if (time < larger(running.thread().acquired, block.acquired)) {
    bool is_read = !(site_flags(site_of(earlier)) & kWrites);
    if (is_read || is_published(earlier, other, is_own_block)) return Order::Ordered;
  }
  return is_own_warp ? Order::SameWarp : is_own_block ? Order::SameBlock : Order::OtherBlock;
}

bool block_has_fenced() { return launch.published.count(key(running.of->index)); }

Fields describe_thread(abi::Dim3 block, unsigned number) {
  abi::Dim3 size = launch.block_size;
  abi::Dim3 index = {number % size.x, number / size.x % size.y, number / size.x / size.y};
  return Fields().add("block", block).add("thread", index).add("lane", number % launch.warp_size);
}

Fields describe_access(Stamp stamp) {
  return describe_thread(block_at(time_of(stamp)), thread_of(stamp)).add("site", site_of(stamp));
}

}  // namespace anywarp::checker
