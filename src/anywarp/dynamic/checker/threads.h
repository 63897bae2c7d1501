// The launch that is running: its blocks, warps and threads, and what orders their accesses.
//
// A checked run has one worker, so one thread runs at a time and nothing here needs a lock.
#pragma once

#include <memory>
#include <tuple>

#include "regions.h"
#include "sites.h"

namespace anywarp::checker {

struct Thread {
  Time acquired;  // it has seen a flag that was set then
  // The collective that it waits at, and then what that gave it.
  Site* site;
  uint64_t members;
  uint32_t operation, source;
  Label brought, received;
  // The barrier that it waits at, and one that it has gone around since one last opened.
  Site *barrier, *bypassed;
  bool is_barrier_named;
  bool has_written;  // since it went around that barrier
  unsigned round;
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

  Site* barrier;  // that threads are waiting at, if all must come
  unsigned first_waiter;
  unsigned round;  // how many such barriers have opened

  Region shared;
  ~Block() { shared.drop_shadow(); }
  std::vector<Thread> threads;
  std::vector<Warp> warps;
};

struct Launch {
  uint64_t number = 0;
  bool is_checked = false;
  bool has_trapped = false;
  unsigned warp_size = 0;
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

// The thread that is running, in the form that the hooks need fastest.
struct Running {
  const abi::Thread* handle = nullptr;
  Stamp stamp;    // of its next access, but for the site
  Stamp launch;   // older accesses are those of other launches
  Stamp block;    // newer ones are its own block's
  Stamp barrier;  // older ones of its own block are ordered before its own
  Stamp synced;   // and so are older ones of its own warp
  Block* of = nullptr;
  Thread* thread;
  Warp* warp;
  unsigned number, lane;
};

// The shared words whose further reads can neither race nor be worth keeping, until the next
// write, barrier or meeting.
class SettledWords {
 public:
  void use(uint8_t* flags) { flags_ = flags; }
  void add(size_t word) {
    flags_[word] = 1;
    first_ = smaller(first_, word);
    end_ = larger(end_, word + 1);
  }
  bool is_empty() const { return !end_; }
  void clear() {
    if (is_empty()) return;
    memset(flags_ + first_, 0, end_ - first_);
    first_ = SIZE_MAX;
    end_ = 0;
  }

 private:
  uint8_t* flags_ = nullptr;
  size_t first_ = SIZE_MAX, end_ = 0;
};

inline SettledWords settled;
inline Launch& launch = *new Launch;
inline Running running;
inline Time now = 1;

void begin_launch(uint64_t number, const abi::Kernel& kernel, bool is_checked);
void enter_thread(const abi::Thread* handle);
void leave_thread();
void switch_to(const abi::Thread* handle);

inline void follow(const abi::Thread* handle) {
  if (__builtin_expect(handle != running.handle, 0)) switch_to(handle);
}

// Starts a new interval: what follows is later than every access so far.
inline Time tick() {
  running.stamp = make_stamp(++now, running.number);
  return now;
}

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
