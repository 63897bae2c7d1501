// The launch that is running: its blocks, warps and threads, and what orders their accesses.
//
// A checked run has one worker, so one thread runs at a time and nothing here needs a lock.
#pragma once

#include <memory>
#include <tuple>

#include "regions.h"
#include "sites.h"
#include "windows.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define INLINE inline __attribute__((always_inline))
#define RARE __attribute__((noinline))

namespace anywarp::checker {

struct Thread {
  Time acquired;  // it has seen a flag that was set then
  // The collective that it waits at, and then what that gave it.
  Site* site;
  uint64_t members;
  uint32_t operation, source;
  Label brought, received;
  // The named barrier that it waits at, and a plain one that it has gone around since one opened.
  Site *named_barrier, *bypassed;
};

// What one lane did the first time that it ran a collective.
struct Sample {
  uint64_t members = 0, group = 0;
  int source = -1;
};

struct Warp {
  uint64_t launched, live, waiting;
  Time synced;  // all of its lanes last met then
  // The later meetings of only some lanes, oldest first.
  std::vector<std::pair<Time, uint64_t>> meetings;
  std::map<uint32_t, std::vector<Sample>> samples;  // by site, if a byte is watched
};

// Fences have made a block's accesses before these times visible to whoever sees a later flag.
struct Published {
  struct Until {
    Time block = 0, device = 0;
  };
  Until all;
  std::vector<Until> by_warp;
};

struct Block {
  const abi::Block* handle = nullptr;
  abi::Dim3 index;
  unsigned unfinished = 0;
  Time started, resumed;
  Time opened;  // its last barrier, or its start
  Time acquired;

  bool has_acquired, has_bypassed;  // some thread has

  // The plain barrier, to which all threads must come.
  Site* barrier;  // that the first is waiting at
  unsigned first_waiter, waiting;
  bool is_split;    // some wait at another site
  bool is_in_step;  // all threads have come from one site

  Region shared;
  ~Block() { shared.drop_shadow(); }
  std::vector<Thread> threads;
  // By thread too, but apart, since most kernels touch no more of a thread than these.
  std::vector<Site*> barriers;   // the plain one that it waits at
  std::vector<uint8_t> writers;  // whether it has written since it went around one
  std::vector<Warp> warps;
};

struct Launch {
  uint64_t number = 0;
  bool is_checked = false;
  bool has_trapped = false;
  bool knows_writes = false;  // it writes only the regions that are `writable_in` it
  unsigned warp_size = 0;
  unsigned warp_shift = 0;
  abi::Dim3 block_size = {};
  Time started = 0;
  const char* parameters = nullptr;
  size_t parameter_bytes = 0;
  Region arrivals;           // the counter behind the barrier of a cooperative grid
  uint32_t kernel_site = 0;  // stays zero if it was built without checks

  std::vector<std::unique_ptr<Block>> blocks;     // the resident ones, and some to use again
  std::vector<std::pair<Time, abi::Dim3>> turns;  // which block ran from when
  std::map<std::tuple<uint32_t, uint32_t, uint32_t>, Published> published;
};

inline Launch& launch = *new Launch;
inline Time now = 1;

// The thread that is running, in the form that the hooks need fastest.
struct Running {
  const abi::Block* handle = nullptr;  // null in a launch that is not checked
  Block* of = nullptr;
  unsigned number;
  unsigned row, plane;  // the threads in each
  Stamp launch;         // older accesses are those of other launches
  Stamp block;          // newer ones are its own block's
  Stamp barrier;        // older ones of its own block are ordered before its own

  Stamp stamp(const Site& site) const { return make_stamp(now, number) | site.id; }
  unsigned lane() const { return number & (checker::launch.warp_size - 1); }
  Thread& thread() const { return of->threads[number]; }
  Warp& warp() const { return of->warps[number >> checker::launch.warp_shift]; }
};

inline Running running;

void begin_launch(uint64_t number, const abi::Kernel& kernel, bool is_checked);
void end_launch();
// A launch that waits for another is put aside, and that one runs.
void pause_launch();
void resume_launch(uint64_t number);

void enter_block(const abi::Block& handle);
void switch_block(const abi::Block* handle);

// Makes the thread the running one, unless that takes more than finding its number.
INLINE bool follows_at_once(const abi::Thread* thread) {
  if (!LIKELY(thread->block == running.handle)) return false;
  abi::Dim3 index = thread->index;
  running.number = index.x + running.row * index.y + running.plane * index.z;
  return true;
}

// Makes the thread the running one. False if its launch is not checked.
INLINE bool follow(const abi::Thread* thread) {
  if (follows_at_once(thread)) return true;
  if (launch.is_checked) switch_block(thread->block);
  return follows_at_once(thread);
}

// Starts a new interval: what follows is later than every access so far.
inline Time tick() { return ++now; }

void note_barrier();
void note_meeting(uint64_t group);
void note_fence(bool beyond_block);

enum class Order { Ordered, SameWarp, SameBlock, OtherBlock };

// How an earlier access of this launch stands to the running thread's next.
Order order_of(Stamp earlier);
bool block_has_fenced();

Fields describe_thread(abi::Dim3 block, unsigned number);
inline Fields describe_running() { return describe_thread(running.of->index, running.number); }
Fields describe_access(Stamp stamp);

}  // namespace anywarp::checker
