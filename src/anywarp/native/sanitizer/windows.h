// Device code reads within a site's window without calling its hook. A window is open on memory
// that is initialised, for as long as nothing can write it: such a read cannot be part of a race.
#pragma once

#include <vector>

#include "regions.h"

namespace anywarp::checker {

class Windows {
 public:
  // Lets the site read the `bytes` from its base on. Only the first call counts, until `close`.
  template <class Measure> void open(Site& site, const char* base, Measure bytes) {
    if (site.window || !(site.flags & kQuiet)) return;
    if (reinterpret_cast<uintptr_t>(base) & site.misalignment) return;
    size_t room = bytes();
    if (room < site.bytes) return;
    site.window = smaller<size_t>(room - site.bytes + 1, UINT32_MAX);
    open_.push_back(&site);
  }

  void close() {
    for (Site* site : open_) site->window = 0;
    open_.clear();
  }

 private:
  std::vector<Site*> open_;
};

inline Windows& shared_windows = *new Windows;  // until the next barrier or block
inline Windows& global_windows = *new Windows;  // until the launch ends

}  // namespace anywarp::checker
