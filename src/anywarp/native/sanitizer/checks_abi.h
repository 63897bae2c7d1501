// What checked device code and the checker agree on. `anywarp/compiler/instrument/sanitizer/abi.py` is the
// compiler's copy. Any change needs a new `abi::kFormatVersion`.
#pragma once

#include "../runtime/image_abi.h"

namespace anywarp::checker {

// Zero for a defined value. Otherwise the id of the site that the value came from, and
// `kComputed` unless the value is only a copy of uninitialised bytes.
using Label = uint32_t;
constexpr Label kComputed = 1u << 31;

enum Flag : uint32_t {
  kAtomic = 1,
  kVolatile = 2,
  kSignal = 4,       // a read that is meant to run beside writes, as in a polling loop
  kReleases = 8,     // an atomic that is a fence too
  kCopies = 16,      // a write of what was read, unchanged
  kKnowsValue = 32,  // a store whose hook is given the value
  kWrites = 64,
  // A read that has a window. Its base is the same in all threads, and in shared memory nothing
  // writes its variable between the barriers around it.
  kQuiet = 128,
  kListsWrites = 256,  // a kernel that gives `may_write` all that it writes through
};

enum class Collective : uint32_t { Sync, Ballot, Match, Permute, Reduce };

struct Region;

struct Site {
  Region* region;   // the checker's own: where the last access went
  uint64_t extent;  // the size of the variable that an access is within, or 0 if it is not known
  uint32_t id;      // the checker's own: unique in the process
  uint32_t bytes;
  uint32_t misalignment;  // the bits that must be clear in the address
  uint32_t flags;
  uint32_t place;   // equal for the inlined copies of one line
  uint32_t window;  // set by the checker: the offsets from its base that need no hook
};

struct Answer {
  char* address;
  Label label;
};

// Each hook takes the thread and its site first. `base` is what `address` is an offset from. An
// access answers with the address to use, and a read with the label of what it will find there.
struct Hooks {
  template <class... Arguments> using Hook = Answer (*)(abi::Thread*, Site*, Arguments...);
  using Read = Hook<char* /*address*/, char* /*base*/>;
  using Write = Hook<char* /*address*/, char* /*base*/, uint64_t /*value*/, Label>;
  using Range = Hook<char* /*address*/, char* /*base*/, uint64_t /*bytes*/>;

  // Lane 0 of each warp enters the kernel, and the first of a launch is answered with a label.
  // Threads leave it only if it has a barrier or a collective, at which they could be missed.
  Hook<> enter, leave;
  Read load, load_shared;
  Write store, store_shared, update;
  Range read_range, write_range;  // of a copy or a fill; they answer null if it must not happen
  Hook<char*> acquire;            // follows an atomic or volatile read whose value is used
  Hook<uint32_t /*beyond the block*/> fence;
  Hook<int64_t /*offset*/> overrun;  // of a variable whose bounds the device code tests itself
  Hook<uint64_t /*amount*/> overshift;
  Hook<Label> use;
  // Around a collective, in lanes of the warp that the program sees. `operation` has the
  // Collective in its upper half.
  Hook<uint64_t /*members*/, uint32_t /*operation*/, uint32_t /*source*/, Label> meet;
  Hook<> met;
  Hook<uint32_t /*id*/, uint32_t /*count*/> arrive;  // around a barrier
  Hook<> depart;  // may be left out if only the arrival of all threads opens it
  Hook<> bypass;  // where threads that skip the site's barrier rejoin those that took it
  Hook<char*, uint64_t> allocated;  // device malloc and free
  Hook<char*> releasing;
  Hook<> trap;
  Hook<char* /*base*/> may_write;  // follows the first `enter`
};

// Each checked unit has one.
struct Checks {
  uint32_t site_count;
  Site* sites;
  const char* description;  // JSON, which the checker passes on unread
  Hooks hooks;
};

}  // namespace anywarp::checker
