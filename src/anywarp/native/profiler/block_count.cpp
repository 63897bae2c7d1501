#include "block_count.h"

namespace anywarp::counter {
namespace {

constexpr uint64_t kTracedInstructions = 12'000;
constexpr size_t kMostSteps = 3 * kTracedInstructions;
constexpr uint64_t kMostTurns = 32'000'000, kTurnBatch = 256;

}  // namespace

BlockCount::BlockCount(Worker& worker, const abi::Block& block, uint64_t number, uint64_t weight)
    : worker_(worker),
      tally_(worker.tally),
      sites_(worker.launch.image.counters->sites),
      block_(block),
      number_(number),
      weight_(weight),
      width_(worker.launch.image.image->hardware_width) {
  if (settings.keeps_detail || settings.regroups)
    warps_.resize(divide_up(volume(block.size), width_));
}

void BlockCount::passed(unsigned warp, Position at, uint64_t active, uint64_t taken) {
  const Site& site = sites_[site_of(at)];
  Counts& counts = tally_.counts[site_of(at)];
  ++events_;
  counts[kTimes] += weight_;
  counts[kLanes] += weight_ * count_bits(active);
  if (taken && taken != active) {
    counts[kDivergent] += weight_;
    counts[kParted] += weight_ * parts_logical_warps(active, taken);
  }
  if (keeps_paths_ && site.kind != Kind::Enter) keep_turn(warps_[warp], {at, active});
  if (!settings.keeps_detail) return;
  note(warp, {site_of(at), 0, Space::Generic, active});
  warps_[warp].trace.issued += site.issued;
  warps_[warp].trace.worked += site.worked * count_bits(active);
}

// Whether a logical warp that goes one way as a whole has to wait for a neighbour.
bool BlockCount::parts_logical_warps(uint64_t active, uint64_t taken) const {
  unsigned size = worker_.launch.kernel.warp_size;
  for (unsigned first = 0; first < width_; first += size) {
    uint64_t lanes = active & low_bits(size) << first;
    if (lanes && (!(taken & lanes) || (taken & lanes) == lanes)) return true;
  }
  return false;
}

void BlockCount::accessed(unsigned warp, uint32_t site, uint64_t active, const uint64_t* addresses) {
  ++events_;
  if (sites_[site].space != Space::Generic)
    return request(warp, site, sites_[site].space, active, addresses);
  uint64_t lanes[unsigned(Space::Constant) + 1] = {};
  for (unsigned lane : Bits{active}) lanes[unsigned(classify(addresses[lane]))] |= bit(lane);
  for (Space space : {Space::Global, Space::Shared})
    if (uint64_t some = lanes[unsigned(space)]) request(warp, site, space, some, addresses);
  if (lanes[unsigned(Space::Local)]) tally_.counts[site][kLocalRequests] += weight_;
}

Space BlockCount::classify(uint64_t address) const {
  const Launch& launch = worker_.launch;
  const abi::Image& image = *launch.image.image;
  auto is_in = [=](const void* start, uint64_t bytes) { return address - uint64_t(start) < bytes; };
  if (is_in(block_.shared, launch.kernel.dynamic_shared_offset + block_.dynamic_shared_bytes))
    return Space::Shared;
  if (image.services->is_private(reinterpret_cast<void*>(address))) return Space::Local;
  if (is_in(block_.params, launch.kernel.parameter_bytes)) return Space::Constant;
  for (const auto& [start, bytes] : worker_.constants)
    if (is_in(start, bytes)) return Space::Constant;
  return Space::Global;
}

void BlockCount::request(unsigned warp, uint32_t site, Space space, uint64_t active,
                         const uint64_t* addresses) {
  Request request = {sites_[site], active, addresses};
  bool is_shared = space == Space::Shared;
  std::unique_ptr<Pricer>& pricer = worker_.pricers[site];
  if (!pricer) pricer = std::make_unique<Pricer>();
  Cost cost = pricer->cost(request, space, width_, worker_.seen);
  Counts& counts = tally_.counts[site];
  counts[is_shared ? kSharedRequests : kRequests] += weight_;
  counts[is_shared ? kPasses : kSectors] += weight_ * cost.actual;
  counts[is_shared ? kIdealPasses : kIdealSectors] += weight_ * cost.ideal;
  if (request.site.kind == Kind::Atomic)
    counts[kCollisions] += weight_ * collisions(request, worker_.seen);
  if (!settings.keeps_detail) return;

  note(warp, {site, uint16_t(cost.actual), space, active});
  unsigned& bar = worker_.excess_to_beat[site];
  if (cost.actual - cost.ideal < bar) return;
  bar = cost.actual - cost.ideal + 1;
  Example& example = tally_.examples[site] = {number_, warp, active, space, cost, {}};
  // Where the memory lies changes from run to run, so only the offsets are kept.
  uint64_t lowest = ~uint64_t(0);
  for (unsigned lane : Bits{active}) lowest = smaller(lowest, addresses[lane]);
  uint64_t start = is_shared ? uint64_t(block_.shared) : lowest & -limits::kAllocationAlignment;
  for (unsigned lane : Bits{active}) example.addresses[lane] = addresses[lane] - start;
}

void BlockCount::note(unsigned warp, const Step& step) {
  Trace& trace = warps_[warp].trace;
  if (trace.issued < kTracedInstructions && trace.steps.size() < kMostSteps)
    trace.steps.push_back(step);
}

void BlockCount::keep_turn(Warp& warp, Turn turn) {
  if (warp.turns.size() % kTurnBatch == kTurnBatch - 1)
    keeps_paths_ = (worker_.launch.turns_kept += kTurnBatch) < kMostTurns;
  warp.turns.push_back(turn);
}

void BlockCount::finish(unsigned slowness) {
  ++tally_.counted_blocks;
  worker_.launch.sampler.note_cost(events_ * slowness);
  uint64_t threads = volume(block_.size), remainders = 0;
  for (const Warp& warp : warps_) remainders += warp.turns.size() % kTurnBatch + sizeof(Path) / 8;
  keeps_paths_ = keeps_paths_ && (worker_.launch.turns_kept += remainders) < kMostTurns;
  for (unsigned number = 0; number < warps_.size(); ++number) {
    Warp& warp = warps_[number];
    warp.trace.block = number_;
    warp.trace.warp = number;
    if (warp.trace.is_better_than(tally_.trace)) tally_.trace = std::move(warp.trace);
    if (!keeps_paths_) continue;
    unsigned first = number * width_, lanes = smaller<unsigned>(width_, threads - first);
    warp.turns.shrink_to_fit();
    tally_.paths.push_back({number_ * threads + first, lanes, std::move(warp.turns)});
  }
}

}  // namespace anywarp::counter
