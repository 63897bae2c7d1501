// Following one byte through a run, to say who wrote it and what its warp did before.
#pragma once

#include "regions.h"

namespace anywarp::checker {

// The running thread is about to write the watched byte.
void note_watched_write(const Site& site, const Region& region);
// After a launch: reports its last such write, if it made any.
void report_watched_write();

}  // namespace anywarp::checker
