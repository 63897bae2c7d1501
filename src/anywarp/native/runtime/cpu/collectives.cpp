// What each warp collective computes. A lane sees only those of the group that its mask names.
#include "thread_block.h"

namespace anywarp::cpu {
namespace {

uint32_t combine(abi::Reduction kind, uint32_t a, uint32_t b) {
  switch (kind) {
    case abi::Reduction::Add: return a + b;
    case abi::Reduction::SignedMin: return smaller<int32_t>(a, b);
    case abi::Reduction::SignedMax: return larger<int32_t>(a, b);
    case abi::Reduction::UnsignedMin: return smaller(a, b);
    case abi::Reduction::UnsignedMax: return larger(a, b);
    case abi::Reduction::And: return a & b;
    case abi::Reduction::Or: return a | b;
    case abi::Reduction::Xor: return a ^ b;
  }
  __builtin_unreachable();
}

void complete_ballot(Lane* lanes, uint64_t group) {
  uint64_t votes = 0;
  for (unsigned i : Bits{group}) votes |= uint64_t(lanes[i].value != 0) << i;
  for (unsigned i : Bits{group}) lanes[i].result = votes & lanes[i].members;
}

void complete_permute(Lane* lanes, uint64_t group) {
  for (unsigned i : Bits{group}) {
    unsigned source = lanes[i].source;
    bool took_part = source < 64 && (group & lanes[i].members & bit(source));
    lanes[i].result = took_part ? lanes[source].value : 0;
  }
}

void complete_match(Lane* lanes, uint64_t group) {
  while (group) {
    uint64_t value = lanes[lowest_bit(group)].value, equal = 0;
    for (unsigned i : Bits{group}) equal |= uint64_t(lanes[i].value == value) << i;
    for (unsigned i : Bits{equal}) lanes[i].result = equal & lanes[i].members;
    group &= ~equal;
  }
}

void complete_reduce(Lane* lanes, uint64_t group, abi::Reduction kind) {
  uint64_t reduced = 0;
  uint32_t total = 0;
  for (unsigned i : Bits{group}) {
    uint64_t named = group & lanes[i].members;
    if (named != reduced) {
      total = lanes[lowest_bit(named)].value;
      for (unsigned j : Bits{named & (named - 1)}) total = combine(kind, total, lanes[j].value);
      reduced = named;
    }
    lanes[i].result = total;
  }
}

}  // namespace

void complete_collective(Warp& warp, uint64_t group) {
  uint64_t brought = warp.lanes[lowest_bit(group)].operation;
  switch (Primitive(brought >> 32)) {
    case Primitive::Ballot: return complete_ballot(warp.lanes, group);
    case Primitive::Permute: return complete_permute(warp.lanes, group);
    case Primitive::Match: return complete_match(warp.lanes, group);
    case Primitive::Reduce: return complete_reduce(warp.lanes, group, abi::Reduction(brought));
    case Primitive::Sync: return;
  }
}

}  // namespace anywarp::cpu
