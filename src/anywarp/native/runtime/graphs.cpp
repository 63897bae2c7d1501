#include "graphs.h"

#include <algorithm>
#include <set>

#include "context.h"

namespace anywarp {
namespace {

// As many as a GPU has hardware queues. Further branches share them.
constexpr size_t kMostChains = 32;

}  // namespace

bool contains(const Nodes& nodes, cudaGraphNode_t node) {
  return std::find(nodes.begin(), nodes.end(), node) != nodes.end();
}

bool remove(Nodes& nodes, cudaGraphNode_t node) {
  auto found = std::find(nodes.begin(), nodes.end(), node);
  if (found == nodes.end()) return false;
  nodes.erase(found);
  return true;
}

// A step extends a chain that ends in one of its dependencies, or else starts one.
void Plan::form_chains() {
  std::vector<size_t> tails(kMostChains);
  size_t started = 0;
  for (size_t i = 0; i < steps.size(); ++i) {
    const std::vector<size_t>& earlier = steps[i].dependencies;
    auto tail = std::find_if(earlier.begin(), earlier.end(),
                             [&](size_t step) { return tails[steps[step].chain] == step; });
    size_t chain = tail != earlier.end() ? steps[*tail].chain : started++ % kMostChains;
    tails[steps[i].chain = chain] = i;
    for (size_t step : earlier) steps[step].is_awaited |= steps[step].chain != chain;
  }
  side_queues.resize(started ? smaller(started, kMostChains) - 1 : 0);
}

void Plan::submit(Context& context, Queue& queue) const {
  auto follow = [](Queue& later, const MarkerRef& end) {
    if (end) later.wait_for(end);
  };
  for (std::shared_ptr<Queue>& side : side_queues) {
    if (!side) side = context.device.create_queue();
    follow(*side, queue.end());
  }
  std::vector<MarkerRef> ends(steps.size());
  for (size_t i = 0; i < steps.size(); ++i) {
    const Step& step = steps[i];
    Queue& own = step.chain ? *side_queues[step.chain - 1] : queue;
    for (size_t earlier : step.dependencies)
      if (steps[earlier].chain != step.chain) follow(own, ends[earlier]);
    if (step.enabled) step.work->submit(context, own);
    if (step.is_awaited) ends[i] = own.end();
  }
  for (const std::shared_ptr<Queue>& side : side_queues) follow(queue, side->end());
}

cudaGraphExecUpdateResultInfo Plan::compare(const Plan& fresh) const {
  if (steps.size() != fresh.steps.size())
    return {cudaGraphExecUpdateErrorTopologyChanged, nullptr, nullptr};
  for (size_t i = 0; i < steps.size(); ++i) {
    const Step &before = steps[i], &after = fresh.steps[i];
    if (before.dependencies != after.dependencies)
      return {cudaGraphExecUpdateErrorTopologyChanged, after.node, nullptr};
    if (before.work->type != after.work->type)
      return {cudaGraphExecUpdateErrorNodeTypeChanged, after.node, nullptr};
    if (cudaGraphExecUpdateResult result = before.work->compare(*after.work))
      return {result, after.node, nullptr};
  }
  return {cudaGraphExecUpdateSuccess, nullptr, nullptr};
}

const MemoryWork* MemoryWork::from(const Work& work) {
  bool is_one = work.type == cudaGraphNodeTypeMemAlloc || work.type == cudaGraphNodeTypeMemFree;
  return is_one ? static_cast<const MemoryWork*>(&work) : nullptr;
}

bool Executable::can_launch() const {
  for (const Plan::Step& step : plan.steps) {
    const MemoryWork* work = MemoryWork::from(*step.work);
    if (!work) continue;
    const GraphMemory& memory = *work->memory;
    if (work->allocates() ? memory.in_use && !frees_on_launch
                          : !memory.in_use && memory.freeing.front() != memory.owner)
      return false;
  }
  return true;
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

bool Graphs::manages_memory(cudaGraph_t graph) const {
  const Nodes& nodes = graphs_.at(graph);
  return std::any_of(nodes.begin(), nodes.end(),
                     [&](cudaGraphNode_t node) { return MemoryWork::from(*nodes_.at(node).work); });
}

bool Graphs::has_executable(cudaGraph_t graph) const {
  return std::any_of(executables_.begin(), executables_.end(),
                     [&](const auto& entry) { return entry.second.source == graph; });
}

bool Graphs::admit(cudaGraph_t graph, const Work& work) {
  const MemoryWork* managing = MemoryWork::from(work);
  if (!managing) return true;
  GraphMemory& memory = *managing->memory;
  if (managing->allocates()) {
    memory.owner = graph;
    return true;
  }
  for (cudaGraph_t other : memory.freeing)
    if (other == graph || other == memory.owner || graph == memory.owner) return false;
  memory.freeing.push_back(graph);
  return true;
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

// Of the nodes that are ready the oldest goes first, which keeps a capture in program order.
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
    Plan::Step step = {node, nodes_.at(node).work, {}, true, 0, false};
    for (cudaGraphNode_t earlier : nodes_.at(node).dependencies)
      step.dependencies.push_back(progress[earlier].position);
    progress[node].position = plan.steps.size();
    plan.steps.push_back(std::move(step));
    for (cudaGraphNode_t later : progress[node].dependents)
      if (--progress[later].waiting_for == 0) ready.insert(later);
  }
  plan.form_chains();
  return plan.steps.size() == progress.size();
}

cudaGraphExec_t Graphs::create_executable(Executable made) {
  auto executable = next_handle<cudaGraphExec_t>();
  executables_[executable] = std::move(made);
  return executable;
}

Executable* Graphs::find(cudaGraphExec_t executable) {
  auto found = executables_.find(executable);
  return found == executables_.end() ? nullptr : &found->second;
}

std::shared_ptr<GraphMemory> Graphs::hold_memory(void* start) {
  return memory_.emplace_back(new GraphMemory{start, false, nullptr, {}});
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
