// One ordinary call of every function, in each situation that may change what it does.
#include <cuda_profiler_api.h>

#include "fixture.h"

struct Call {
  const char* source;
  Term (*make)();
};

#define CALL(...) {#__VA_ARGS__, []() -> Term { return __VA_ARGS__; }},
#define NEW_NODE &a.node, blank, nullptr, 0

const Call kCalls[] = {
#include "calls.h"
};

// The thread that makes the call, and the stream that is captured meanwhile.
std::string captured(const Call& call, cudaStreamCaptureMode mode, bool is_here, cudaStream_t& which) {
  tear_down(), set_up();
  cudaStream_t handle = which;
  cudaStreamBeginCapture(handle, mode);
  std::string result = (is_here ? call.make() : on_thread(call.make)).text;
  result += "," + finish(handle);
  cudaGetLastError(), last_shown = cudaSuccess;
  return result;
}

std::string held_up(const Call& call, const char* name, cudaStream_t& held) {
  tear_down(), set_up();
  return behind(held, name, call.make);
}

// Passes stream 0 wherever the call has `stream`.
Term in_stream_zero(const Call& call) {
  cudaStream_t own = std::exchange(stream, nullptr);
  a.config.stream = nullptr;
  Term result = call.make();
  stream = own;
  return result;
}

std::string captured_in_stream_zero(const Call& call) {
  tear_down(), set_up();
  cudaStreamBeginCapture(cudaStreamPerThread, RELAXED);
  std::string result = in_stream_zero(call).text;
  return result + "," + finish(cudaStreamPerThread);
}

__global__ void fail() { __trap(); }

void cases() {
  if (situation == "failed" || situation == "hidden") {
    set_up();
    keeps_fixture = true;
    fail<<<1, 1>>>();
    cudaDeviceSynchronize(), cudaGetLastError();
  }
  for (const Call& call : kCalls) {
    auto has = [&](const char* word) { return strstr(call.source, word); };
    bool ends_stream = has("cudaStreamDestroy") || has("Capture(");
    if (situation == "plain" || keeps_fixture) {
      PROBE_AS(call.source, false, call.make())
    } else if (situation == "busy" && !ends_stream) {
      PROBE_AS(call.source, false, held_up(call, "stream", stream), held_up(call, "other", other))
    } else if (situation == "blocking" && !ends_stream && (has("stream") || has("aunch") || has("Mem"))) {
      // A launch cannot hold the stream up here, so a host function does.
      PROBE_AS(call.source, false, behind(stream, "stream", call.make, true))
    } else if (situation == "captured" && !ends_stream) {
      PROBE_AS(call.source, false, "own:", captured(call, GLOBAL, true, stream),
               captured(call, RELAXED, true, stream),
               "other:", captured(call, GLOBAL, true, other), captured(call, LOCAL, true, other),
               captured(call, RELAXED, true, other),
               "thread:", captured(call, GLOBAL, false, other), captured(call, LOCAL, false, other))
    } else if (situation == "zero" && !ends_stream) {
      PROBE_AS(call.source, false, behind(stream, "stream", [&] { return in_stream_zero(call); }),
               captured_in_stream_zero(call))
    }
  }
}
