// How lanes with paths of their own go together as a warp.
//
// The lanes that are deepest in calls go first, and of those the ones at the earliest site. So
// lanes that a branch has parted join at the first site that both reach, as on a GPU.
#pragma once

#include "../runtime/support/numbers.h"

namespace anywarp::counter {

// A site in a call. The lowest goes first.
using Position = uint64_t;

constexpr Position position(uint32_t site, uint32_t depth) { return uint64_t(~depth) << 32 | site; }
constexpr uint32_t site_of(Position at) { return uint32_t(at); }

struct Turn {
  Position at;
  uint64_t lanes;
};

template <class Next> Turn next_turn(uint64_t waiting, Next next_position) {
  Turn turn = {~Position(0), 0};
  for (unsigned lane : Bits{waiting}) {
    Position at = next_position(lane);
    if (at < turn.at) turn = {at, 0};
    if (at == turn.at) turn.lanes |= bit(lane);
  }
  return turn;
}

}  // namespace anywarp::counter
