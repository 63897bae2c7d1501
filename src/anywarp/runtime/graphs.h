// A context's graphs: recorded work, and the order that it has to keep.
#pragma once

#include <anywarp/graph_types.h>

#include <map>
#include <vector>

#include "allocations.h"

namespace anywarp {

class Context;

// What a node does. It never changes, so graphs, clones and executables share it.
class Work {
 public:
  explicit Work(cudaGraphNodeType kind) : type(kind) {}
  virtual ~Work() = default;
  virtual void submit(Context&, Queue&) const {}

  const cudaGraphNodeType type;
};

using WorkRef = std::shared_ptr<const Work>;
using Nodes = std::vector<cudaGraphNode_t>;

bool contains(const Nodes& nodes, cudaGraphNode_t node);
// False if it was not there.
bool remove(Nodes& nodes, cudaGraphNode_t node);

struct Node {
  cudaGraph_t graph;
  WorkRef work;
  Nodes dependencies;
  cudaGraphNode_t original;  // that it was cloned from
};

// A graph as it was at one time, with every step after those that it depends on.
struct Plan {
  struct Step {
    cudaGraphNode_t node;
    WorkRef work;
    std::vector<size_t> dependencies;
    bool enabled;
  };

  void submit(Context& context, Queue& queue) const;

  std::vector<Step> steps;
};

struct Executable {
  Plan plan;
  MarkerRef last_launch;
};

// Memory that a graph allocates has one address in all launches, so freeing it releases nothing
// for as long as some graph refers to it.
struct GraphMemory {
  void* start;
  bool in_use;
};

// Handles are serial numbers, as for streams. `find` gives null for a bad one.
class Graphs {
 public:
  cudaGraph_t create();
  cudaGraph_t clone(cudaGraph_t graph);
  const Nodes* find(cudaGraph_t graph) const;
  bool destroy(cudaGraph_t graph);

  cudaGraphNode_t add(cudaGraph_t graph, WorkRef work, Nodes dependencies);
  Node* find(cudaGraphNode_t node);
  bool destroy(cudaGraphNode_t node);

  // False if the graph has a cycle.
  bool make_plan(cudaGraph_t graph, Plan& plan) const;
  cudaGraphExec_t create_executable(Plan plan);
  Executable* find(cudaGraphExec_t executable);
  bool destroy(cudaGraphExec_t executable) { return executables_.erase(executable); }

  std::shared_ptr<GraphMemory> hold_memory(void* start);
  std::shared_ptr<GraphMemory> find_memory(const void* start) const;
  // Lets go of the memory that no graph refers to. The device is idle.
  void release_memory(Allocations& allocations);

  void clear();

 private:
  template <class Handle> Handle next_handle() { return reinterpret_cast<Handle>(next_handle_++); }

  uintptr_t next_handle_ = 0x100;
  std::map<cudaGraph_t, Nodes> graphs_;
  std::map<cudaGraphNode_t, Node> nodes_;
  std::map<cudaGraphExec_t, Executable> executables_;
  std::vector<std::shared_ptr<GraphMemory>> memory_;
};

}  // namespace anywarp
