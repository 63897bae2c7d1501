#include "regrouping.h"

#include <algorithm>
#include <unordered_map>

namespace anywarp::counter {
namespace {

// Walks one lane's path among the turns of its warp.
class Cursor {
 public:
  Cursor() = default;
  Cursor(const Path& path, unsigned lane)
      : turn_(path.turns.data()), end_(turn_ + path.turns.size()), lane_(bit(lane)) {
    settle();
  }

  bool has_ended() const { return turn_ == end_; }
  Position at() const { return has_ended() ? ~Position(0) : turn_->at; }
  void advance() { ++turn_, settle(); }

 private:
  void settle() {
    while (turn_ != end_ && !(turn_->lanes & lane_)) ++turn_;
  }

  const Turn *turn_ = nullptr, *end_ = nullptr;
  uint64_t lane_ = 0;
};

// The threads that take one and the same path.
struct Family {
  Cursor start;
  uint64_t work;
  std::vector<uint64_t> threads;
};

std::vector<Family> find_families(const std::vector<Path>& paths, const Site* sites,
                                  Regrouping& totals) {
  std::vector<Family> families;
  std::unordered_map<uint64_t, size_t> by_hash;
  for (const Path& path : paths) {
    uint64_t hashes[kMostLanes] = {}, work[kMostLanes] = {};
    for (const Turn& turn : path.turns) {
      const Site& site = sites[site_of(turn.at)];
      totals.issued += site.issued;
      for (unsigned lane : Bits{turn.lanes}) {
        hashes[lane] = (hashes[lane] ^ hashes[lane] >> 29 ^ turn.at) * 0x9E3779B97F4A7C15;
        work[lane] += site.worked;
      }
    }
    for (unsigned lane = 0; lane < path.threads; ++lane) {
      auto [found, is_new] = by_hash.emplace(hashes[lane], families.size());
      if (is_new) families.push_back({Cursor(path, lane), work[lane], {}});
      families[found->second].threads.push_back(path.first_thread + lane);
      totals.worked += work[lane];
    }
  }
  return families;
}

// Like words in a dictionary, so that neighbours share as long a start as they can.
bool has_earlier_path(const Family& one, const Family& other) {
  Cursor a = one.start, b = other.start;
  while (!a.has_ended() && a.at() == b.at()) a.advance(), b.advance();
  return a.at() < b.at();
}

bool has_less_work(const Family& one, const Family& other) { return one.work < other.work; }

// Deals the families' threads out to warps of the sizes that `paths` have, and runs them.
uint64_t count_issued(const std::vector<Family>& families, const std::vector<Path>& paths,
                      const Site* sites) {
  uint64_t issued = 0, dealt = 0;
  auto family = families.begin();
  for (const Path& warp : paths) {
    Cursor cursors[kMostLanes];
    unsigned count = 0;
    for (uint64_t room = warp.threads; room;) {
      uint64_t taken = smaller<uint64_t>(room, family->threads.size() - dealt);
      cursors[count++] = family->start;
      room -= taken;
      if ((dealt += taken) == family->threads.size()) ++family, dealt = 0;
    }
    for (uint64_t waiting = low_bits(count); waiting;) {
      Turn turn = next_turn(waiting, [&](unsigned lane) { return cursors[lane].at(); });
      if (cursors[lowest_bit(turn.lanes)].has_ended()) break;
      issued += sites[site_of(turn.at)].issued;
      for (unsigned lane : Bits{turn.lanes}) cursors[lane].advance();
    }
  }
  return issued;
}

}  // namespace

Regrouping regroup(std::vector<Path>& paths, const Site* sites) {
  std::sort(paths.begin(), paths.end(),
            [](const Path& a, const Path& b) { return a.first_thread < b.first_thread; });
  Regrouping best;
  std::vector<Family> families = find_families(paths, sites, best);
  best.issued_regrouped = best.issued;
  for (const Path& path : paths)
    for (unsigned lane = 0; lane < path.threads; ++lane)
      best.order.push_back(path.first_thread + lane);
  for (auto goes_before : {has_earlier_path, has_less_work}) {
    std::stable_sort(families.begin(), families.end(), goes_before);
    uint64_t issued = count_issued(families, paths, sites);
    if (issued >= best.issued_regrouped) continue;
    best.issued_regrouped = issued;
    best.order.clear();
    for (const Family& family : families)
      best.order.insert(best.order.end(), family.threads.begin(), family.threads.end());
  }
  return best;
}

}  // namespace anywarp::counter
