#include "graphs.h"

#include <algorithm>
#include <set>

namespace anywarp {

bool contains(const Nodes& nodes, cudaGraphNode_t node) {
  return std::find(nodes.begin(), nodes.end(), node) != nodes.end();
}

bool remove(Nodes& nodes, cudaGraphNode_t node) {
  auto found = std::find(nodes.begin(), nodes.end(), node);
  if (found == nodes.end()) return false;
  nodes.erase(found);
  return true;
}

// A GPU may run independent nodes side by side, but promises nothing of the kind.
void Plan::submit(Context& context, Queue& queue) const {
  for (const Step& step : steps)
    if (step.enabled) step.work->submit(context, queue);
}

cudaGraph_t Graphs::create() {
  return graphs_.emplace(next_handle<cudaGraph_t>(), Nodes()).first->first;
}

cudaGraph_t Graphs::clone(cudaGraph_t graph) {
  cudaGraph_t clone = create();
  std::map<cudaGraphNode_t, cudaGraphNode_t> copies;
  for (cudaGraphNode_t node : graphs_[graph]) copies[node] = add(clone, nodes_[node].work, {});
  for (auto [original, copy] : copies) {
    nodes_[copy].original = original;
    for (cudaGraphNode_t earlier : nodes_[original].dependencies)
      nodes_[copy].dependencies.push_back(copies[earlier]);
  }
  return clone;
}

const Nodes* Graphs::find(cudaGraph_t graph) const {
  auto found = graphs_.find(graph);
  return found == graphs_.end() ? nullptr : &found->second;
}

bool Graphs::destroy(cudaGraph_t graph) {
  if (const Nodes* nodes = find(graph))
    for (cudaGraphNode_t node : *nodes) nodes_.erase(node);
  return graphs_.erase(graph);
}

cudaGraphNode_t Graphs::add(cudaGraph_t graph, WorkRef work, Nodes dependencies) {
  auto node = next_handle<cudaGraphNode_t>();
  nodes_[node] = {graph, std::move(work), std::move(dependencies), nullptr};
  graphs_[graph].push_back(node);
  return node;
}

Node* Graphs::find(cudaGraphNode_t node) {
  auto found = nodes_.find(node);
  return found == nodes_.end() ? nullptr : &found->second;
}

bool Graphs::destroy(cudaGraphNode_t node) {
  if (!find(node)) return false;
  Nodes& siblings = graphs_[find(node)->graph];
  remove(siblings, node);
  for (cudaGraphNode_t other : siblings) remove(nodes_[other].dependencies, node);
  return nodes_.erase(node);
}

// Of the nodes that are ready the oldest goes first, so a captured graph runs in program order.
bool Graphs::make_plan(cudaGraph_t graph, Plan& plan) const {
  struct Progress {
    size_t waiting_for, position;
    Nodes dependents;
  };
  std::map<cudaGraphNode_t, Progress> progress;
  std::set<cudaGraphNode_t> ready;
  for (cudaGraphNode_t node : graphs_.at(graph)) {
    const Nodes& dependencies = nodes_.at(node).dependencies;
    progress[node].waiting_for = dependencies.size();
    for (cudaGraphNode_t earlier : dependencies) progress[earlier].dependents.push_back(node);
    if (dependencies.empty()) ready.insert(node);
  }
  while (!ready.empty()) {
    cudaGraphNode_t node = ready.extract(ready.begin()).value();
    Plan::Step step = {node, nodes_.at(node).work, {}, true};
    for (cudaGraphNode_t earlier : nodes_.at(node).dependencies)
      step.dependencies.push_back(progress[earlier].position);
    progress[node].position = plan.steps.size();
    plan.steps.push_back(std::move(step));
    for (cudaGraphNode_t later : progress[node].dependents)
      if (--progress[later].waiting_for == 0) ready.insert(later);
  }
  return plan.steps.size() == progress.size();
}

cudaGraphExec_t Graphs::create_executable(Plan plan) {
  auto executable = next_handle<cudaGraphExec_t>();
  executables_[executable].plan = std::move(plan);
  return executable;
}

Executable* Graphs::find(cudaGraphExec_t executable) {
  auto found = executables_.find(executable);
  return found == executables_.end() ? nullptr : &found->second;
}

std::shared_ptr<GraphMemory> Graphs::hold_memory(void* start) {
  return memory_.emplace_back(new GraphMemory{start, false});
}

std::shared_ptr<GraphMemory> Graphs::find_memory(const void* start) const {
  for (const auto& memory : memory_)
    if (memory->start == start) return memory;
  return nullptr;
}

// What a launch allocated and nothing has freed lives on as an ordinary allocation.
void Graphs::release_memory(Allocations& allocations) {
  for (size_t i = memory_.size(); i-- > 0;) {
    if (memory_[i].use_count() > 1) continue;
    if (!memory_[i]->in_use) allocations.remove(memory_[i]->start);
    memory_.erase(memory_.begin() + i);
  }
}

void Graphs::clear() {
  graphs_.clear();
  nodes_.clear();
  executables_.clear();
  memory_.clear();
}

}  // namespace anywarp
