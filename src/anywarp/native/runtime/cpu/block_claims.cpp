#include "block_claims.h"

namespace anywarp::cpu {
namespace {

// Long enough to hide the cost of a claim and to let the prefetchers get going.
constexpr uint64_t kChunkTime = 100 * kMicrosecond;
// Less work than this is not worth sharing out.
constexpr uint64_t kShortestChunkTime = 2 * kMicrosecond;

}  // namespace

void BlockClaims::report(size_t held) {
  uint64_t finished = unreported_ - left_ - held;
  if (finished) grid_.finished.fetch_add(finished, std::memory_order_relaxed);
  unreported_ -= finished;
}

bool BlockClaims::claim(size_t held) {
  if (grid_.device().has_failed()) return false;
  report(held);
  last_ = grid_.claim(chunk_size());
  left_ = last_.count;
  unreported_ += left_;
  if (left_) next_ = grid_.block_index(last_.first);
  return left_;
}

// Chunks grow while blocks prove cheap, and shrink near the end so that workers finish together.
// Blocks that wait for one another are taken singly, or each worker would wait for a whole chunk.
uint64_t BlockClaims::chunk_size() {
  bool is_simd = grid_.entry().executor == abi::Executor::Simd;
  if (!is_simd || grid_.stalls.load(std::memory_order_relaxed)) return 1;
  uint64_t now = now_nanoseconds(), elapsed = now - started_;
  started_ = now;
  auto blocks_in = [&](uint64_t time) { return last_.count * time / (elapsed + 1); };
  uint64_t fair = (grid_.pieces() - last_.first - last_.count) / (2 * grid_.worker_count());
  uint64_t wanted = smaller(blocks_in(kChunkTime), larger(fair, blocks_in(kShortestChunkTime)));
  return larger<uint64_t>(1, smaller(wanted, 4 * last_.count));
}

}  // namespace anywarp::cpu
