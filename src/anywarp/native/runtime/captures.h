// Stream capture: which streams add their work to a graph, and what is forbidden meanwhile.
#pragma once

#include <pthread.h>

#include "graphs.h"
#include "streams.h"

namespace anywarp {

// One graph in the making. A forbidden call spoils it.
struct Capture {
  cudaGraph_t graph;  // null once it has ended
  uint64_t origin;    // the stream that began it
  cudaStreamCaptureMode mode;
  pthread_t thread;
  bool spoiled;
};

class Captures {
 public:
  Captures(Graphs& graphs, const Streams& streams) : graphs_(graphs), streams_(streams) {}

  cudaError_t begin(const Stream& stream, cudaStreamCaptureMode mode);
  cudaError_t end(const Stream& stream, cudaGraph_t& graph);
  const Capture* find(const Stream& stream) const;
  // Ends the capture that the stream began, if any, for a stream that is destroyed.
  void abandon(const Stream& stream);
  bool is_spoiled(const Stream& stream) const { return find(stream) && find(stream)->spoiled; }
  // Whether some capture is making this graph.
  bool is_making(cudaGraph_t graph) const;

  // These are for a stream that is being captured, whose work may not be queued.
  const Nodes& last_nodes(const Stream& stream) const { return by_stream_.at(stream.id).last; }
  cudaError_t record(const Stream& stream, WorkRef work);
  cudaError_t record_event(const Stream& stream, cudaEvent_t event);
  void spoil(const Stream& stream) { by_stream_.at(stream.id).capture->spoiled = true; }
  cudaError_t refuse(const Stream& stream);
  // Also for an event that was recorded in a capture, which the stream then joins.
  cudaError_t wait_for_event(const Stream& stream, cudaEvent_t event);

  // Whether this is the legacy stream, and would wait for one that is being captured.
  bool entangles(const Stream& stream) const;
  cudaError_t check_implicit_wait(const Stream& stream);

  bool holds_event(cudaEvent_t event) const { return events_.count(event); }
  void forget_event(cudaEvent_t event) { events_.erase(event); }
  // For a query of an event. It fails if the event stands for captured work.
  cudaError_t check_event(cudaEvent_t event, bool spoils);
  // For a wait for the whole device. It fails during any capture.
  cudaError_t check_device_wait();
  // For a call that cannot be captured, such as cudaMalloc. The capture modes say if it may run.
  cudaError_t check_unsafe_call();

  // It is virtual so that every copy of the runtime in a process finds the same variable.
  virtual cudaStreamCaptureMode& mode_of_this_thread();
  void clear();

 private:
  // A place in a capture: the nodes that the next one there depends on.
  struct Place {
    std::shared_ptr<Capture> capture;
    Nodes last;
    bool is_blocking;
  };

  void forget(const Capture& capture);
  bool has_joined(const Place& origin);
  template <class Test> bool spoil_where(Test test);

  Graphs& graphs_;
  const Streams& streams_;
  std::map<uint64_t, Place> by_stream_;
  std::map<cudaEvent_t, Place> events_;
};

}  // namespace anywarp
