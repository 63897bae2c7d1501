// What kernels and the runtime share where the GPU's driver serves neither printf nor malloc.
//
// Both sides compile this, and a GPU has no standard headers.
// Images are stored in users' binaries: any change to a layout here needs a new image version.
#pragma once

namespace anywarp::gpu {

using Count = unsigned long long;

// In device memory. Bit n of `used` is set while granule n is part of an allocation.
struct Heap {
  static constexpr Count kGranule = 32;

  Count *cursor, *used;
  char* start;
  Count granules;
};

// A format follows, then the packed arguments, and then the strings that they point at.
struct Message {
  enum Kind : unsigned { kUnfinished, kOutput, kError, kLost };  // a lost one had no room

  Kind kind;  // stored last
  unsigned bytes;
  Count arguments;  // their offset, or 0
};

// In host memory, at one address for both sides.
struct Mailbox {
  static constexpr unsigned kFailedAssertion = 710, kFailedLaunch = 719;

  char* messages;
  Count reserved;                   // by messages, since the runtime last emptied it
  Count output_bytes, total_bytes;  // the room for printf, and with errors; a Message fits past both
  Heap heap;
  unsigned has_lost, fault;
};

// A module's variable `anywarp.services`, which the runtime fills in.
struct Services {
  Mailbox* mailbox;
  unsigned processors, nanoseconds_per_tick, cycles_per_tick;
  unsigned stopped;
};

}  // namespace anywarp::gpu
