// Rounds a kernel's arithmetic in other ways, so that `diff` can see how far that moves a result.
#pragma once

#include <fenv.h>

#include <map>
#include <random>

#include "settings.h"

namespace anywarp::checker {

// After each warp operation, with its site.
inline void steer_rounding(uint32_t site) {
  static auto& order = *new std::map<uint32_t, size_t>;
  static std::mt19937 random(settings.seed);
  if (settings.rounding == Rounding::BySite)
    fesetround(order.emplace(site, order.size()).first->second % 2 ? FE_DOWNWARD : FE_UPWARD);
  if (settings.rounding == Rounding::Random) fesetround(random() % 2 ? FE_DOWNWARD : FE_UPWARD);
}

// As a block starts.
inline void start_rounding() {
  if (settings.rounding != Rounding::Nearest)
    fesetround(settings.rounding == Rounding::Down ? FE_DOWNWARD : FE_UPWARD);
}

}  // namespace anywarp::checker
