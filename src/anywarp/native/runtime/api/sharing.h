// A program and each of its shared libraries may hold a copy of the runtime. They share one state,
// so that memory, streams and errors pass between them.
#pragma once

namespace anywarp {

class Process;
struct ThreadState;

struct SharedState {
  Process& (*process)();
  ThreadState& (*thread)();
};

// The state of the first copy in this process that asked, which may be our `own`.
__attribute__((visibility("hidden"))) const SharedState& shared_state(const SharedState& own);

}  // namespace anywarp
