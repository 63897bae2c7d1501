#include "deadlock.h"

#include "grid.h"
#include "thread_block.h"

namespace anywarp::cpu {
namespace {

constexpr int kNotABarrier = -1;
constexpr char kCollectiveHeadline[] = "a warp operation waits for lanes that never reach it";
constexpr char kCollectiveHelp[] =
    "every lane that a mask names must make the same call, with the same mask";

struct Place {
  const Lane* first;
  int barrier;
  unsigned threads;
};

void add_waiters(std::vector<Place>& places, const Warp& warp, uint64_t lanes, int barrier) {
  for (unsigned index : Bits{lanes}) {
    const Lane& lane = warp.lanes[index];
    auto place = places.begin();
    while (place != places.end() && (place->first->site != lane.site || place->barrier != barrier))
      ++place;
    if (place == places.end())
      places.push_back({&lane, barrier, 1});
    else
      ++place->threads;
  }
}

// Collectives come first: when there are any, they are what holds the barriers up.
std::vector<Place> waiting_places(const ThreadBlock& block) {
  std::vector<Place> places;
  for (const Warp& warp : block.warps())
    add_waiters(places, warp, warp.meeting | warp.at_tile, kNotABarrier);
  for (const Warp& warp : block.warps())
    for (unsigned id = 0; id < kBarriers; ++id) add_waiters(places, warp, warp.at_barrier[id], id);
  return places;
}

}  // namespace

void explain_deadlock(const Grid& grid, const ThreadBlock& block) {
  std::vector<Place> places = waiting_places(block);
  const Place& first = places.front();
  bool is_collective = first.barrier == kNotABarrier;
  report_at(first.first->site, "error", "%s",
            is_collective        ? kCollectiveHeadline
            : places.size() == 1 ? "a barrier waits for more threads than the block has"
                                 : "the threads of a block wait at different barriers");
  report_source(first.first->site, "%u of %u threads wait here (%s, warp size %u)", first.threads,
                unsigned(volume(block.block.size)), BlockName(grid, &block.block).text(),
                grid.kernel().warp_size);
  for (size_t i = 1; i < places.size(); ++i) {
    const Place& other = places[i];
    abi::Dim3 thread = other.first->thread.index;
    report_at(other.first->site, "note", "%s%u wait here, starting with thread (%u,%u,%u)",
              places.size() == 2 ? "the other " : "another ", other.threads, thread.x, thread.y,
              thread.z);
  }
  report_help("%s", is_collective ? kCollectiveHelp
                                  : "a barrier opens when as many threads as it counts have come "
                                    "with its number");
}

void explain_deadlock(const Grid& grid, const abi::Block& block, const abi::Site* collective,
                      const abi::Site* barrier) {
  report_at(collective, "error", "%s", kCollectiveHeadline);
  report_source(collective, "some lanes wait here (%s, warp size %u)",
                BlockName(grid, &block).text(), grid.kernel().warp_size);
  report_at(barrier, "note", "the others wait here");
  report_help("%s", kCollectiveHelp);
}

}  // namespace anywarp::cpu
