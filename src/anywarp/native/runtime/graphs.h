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
  // Whether an executable graph can take other work of the same type in place of this.
  virtual cudaGraphExecUpdateResult compare(const Work&) const {
    return cudaGraphExecUpdateSuccess;
  }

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

// A graph as it was at one time, with every step after those that it depends on. Its steps form
// chains, which run side by side.
struct Plan {
  struct Step {
    cudaGraphNode_t node;
    WorkRef work;
    std::vector<size_t> dependencies;
    bool enabled;
    size_t chain;
    bool is_awaited;  // by another chain
  };

  void submit(Context& context, Queue& queue) const;
  // Whether an executable graph with this plan can be updated to the other.
  cudaGraphExecUpdateResultInfo compare(const Plan& fresh) const;
  void form_chains();

  std::vector<Step> steps;
  // The first chain runs in the stream of the launch, and the rest in these, which that one makes.
  mutable std::vector<std::shared_ptr<Queue>> side_queues;
};

struct Executable {
  // It may not allocate what an earlier launch has left allocated, or free what is not.
  bool can_launch() const;

  Plan plan;
  cudaGraph_t source;
  bool frees_on_launch;
  MarkerRef last_launch;
};

// Memory that a graph allocates has one address in all launches, so freeing it releases nothing
// for as long as some graph refers to it.
struct GraphMemory {
  void* start;
  bool in_use;
  cudaGraph_t owner;                 // which allocates it
  std::vector<cudaGraph_t> freeing;  // the owner alone, or any others
};

// Allocates, or frees.
struct MemoryWork final : Work {
  MemoryWork(cudaGraphNodeType kind, std::shared_ptr<GraphMemory> held)
      : Work(kind), memory(std::move(held)) {}
  // Null for other work.
  static const MemoryWork* from(const Work& work);

  bool allocates() const { return type == cudaGraphNodeTypeMemAlloc; }
  void submit(Context&, Queue&) const override { memory->in_use = allocates(); }

  const std::shared_ptr<GraphMemory> memory;
};

// Handles are serial numbers, as for streams. `find` gives null for a bad one.
class Graphs {
 public:
  cudaGraph_t create();
  cudaGraph_t clone(cudaGraph_t graph);
  const Nodes* find(cudaGraph_t graph) const;
  bool destroy(cudaGraph_t graph);
  // A graph that allocates or frees cannot be copied or cut, and has one executable at a time.
  bool manages_memory(cudaGraph_t graph) const;
  bool has_executable(cudaGraph_t graph) const;

  // Precedes `add` for new work. False if it frees memory that this graph may not free.
  bool admit(cudaGraph_t graph, const Work& work);
  cudaGraphNode_t add(cudaGraph_t graph, WorkRef work, Nodes dependencies);
  Node* find(cudaGraphNode_t node);
  bool destroy(cudaGraphNode_t node);

  // False if the graph has a cycle.
  bool make_plan(cudaGraph_t graph, Plan& plan) const;
  cudaGraphExec_t create_executable(Executable made);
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
