// What a counted image and the counter agree on. `anywarp/compiler/instrument/profiler/abi.py` is the compiler's copy.
//
// Each unit has one `Counters`.
#pragma once

#include "../runtime/image_abi.h"

namespace anywarp::counter {


// The first three end a segment, a run of instructions that lanes go through together. Enter is
// the start of a function, and the others are memory requests.
enum class Kind : uint8_t { Run, Branch, Return, Enter, Load, Store, Atomic };

enum class Space : uint8_t { Generic, Global, Shared, Local, Constant };

// Within a function, sites are numbered in the order in which a warp in lockstep visits them.
struct Site {
  Kind kind;
  Space space;      // of a request
  uint16_t size;    // that each lane moves: 1 to 16 bytes, aligned
  uint32_t issued;  // instructions of the warp in a segment, and in the arms that it predicates
  uint32_t worked;  // instructions that the lanes in the segment take part in

  bool is_request() const { return kind >= Kind::Load; }
};

struct Hooks {
  // SIMD. Runs the block with `counted` and returns 1, or returns 0 if it is not to be counted.
  uint32_t (*block)(abi::Block*, void (*counted)(void*));
  // SIMD. The warp starts at that thread of the block. `taken` holds the lanes that branch.
  void (*warp_passed)(uint32_t site, uint32_t first_thread, uint64_t active, uint64_t taken);
  void (*warp_accessed)(uint32_t site, uint32_t first_thread, uint64_t active,
                        const uint64_t* addresses);
  // Scalar code. `value` is an address, or 1 if the thread branches.
  void (*thread)(abi::Thread*, uint32_t site, uint64_t value);
};

struct Counters {
  uint32_t site_count;
  const Site* sites;
  const char* description;  // JSON
  Hooks hooks;
};

}  // namespace anywarp::counter
