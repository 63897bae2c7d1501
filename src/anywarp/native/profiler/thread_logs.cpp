#include "thread_logs.h"

namespace anywarp::counter {
namespace {

constexpr uint64_t kEventsBetweenPlays = 1024;
// A thread this far ahead lets the others catch up. If that does not help, they are waiting for it.
constexpr uint64_t kEventsBetweenYields = 128 * 1024, kLongestLead = 8 * kEventsBetweenYields;
constexpr unsigned kSlowness = 8;

}  // namespace

ThreadLogs::ThreadLogs(const abi::Block& block, std::unique_ptr<BlockCount> count)
    : index_(block.index), count_(std::move(count)) {
  if (!count_) return;
  logs_.resize(volume(block.size));
  for (size_t first = 0; first < logs_.size(); first += count_->width())
    running_.push_back(low_bits(smaller<size_t>(count_->width(), logs_.size() - first)));
}

bool ThreadLogs::is_of(const abi::Block& block) const {
  return block.index.x == index_.x && block.index.y == index_.y && block.index.z == index_.z;
}

void ThreadLogs::log(abi::Thread* thread, uint32_t site, uint64_t value) {
  abi::Dim3 size = thread->block->size, index = thread->index;
  unsigned number = index.x + size.x * (index.y + size.y * index.z);
  unsigned warp = number >> lowest_bit(count_->width());
  Log& log = logs_[number];
  Kind kind = count_->site(site).kind;
  log.depth += kind == Kind::Enter;
  log.events.push_back({position(site, log.depth), value});
  if (kind == Kind::Return && --log.depth == 0) {
    if (!(running_[warp] &= ~bit(thread->lane))) play(warp, true);
  } else if (++log.length % kEventsBetweenPlays == 0) {
    play(warp, log.events.size() > kLongestLead);
    static const abi::Site nowhere = {};
    if (log.length % kEventsBetweenYields == 0 && log.events.size() > kEventsBetweenYields / 2)
      worker->launch.image.image->services->yield(thread, &nowhere, 1);
  }
}

void ThreadLogs::play(unsigned warp, bool regardless) {
  size_t first = warp * count_->width();
  Log* logs = &logs_[first];
  uint64_t waiting = 0, values[kMostLanes];
  for (unsigned lane = 0; lane < count_->width() && first + lane < logs_.size(); ++lane)
    waiting |= uint64_t(!logs[lane].events.empty()) << lane;
  while (waiting && (regardless || !(running_[warp] & ~waiting))) {
    Turn turn = next_turn(waiting, [&](unsigned lane) { return logs[lane].events.front().at; });
    uint64_t taken = 0;
    for (unsigned lane : Bits{turn.lanes}) {
      auto& events = logs[lane].events;
      values[lane] = events.front().value;
      taken |= (values[lane] & 1) << lane;
      events.pop_front();
      if (events.empty()) waiting &= ~bit(lane);
    }
    if (count_->site(site_of(turn.at)).is_request())
      count_->accessed(warp, site_of(turn.at), turn.lanes, values);
    else
      count_->passed(warp, turn.at, turn.lanes, taken);
  }
}

void ThreadLogs::finish() {
  if (!count_) return;
  for (unsigned warp = 0; warp < running_.size(); ++warp) play(warp, true);
  count_->finish(kSlowness);
}

}  // namespace anywarp::counter
