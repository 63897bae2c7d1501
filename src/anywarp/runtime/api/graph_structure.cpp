// Capturing graphs, their edges, and running them.
#include "work.h"

using namespace anywarp;

namespace {

template <class Handle, class Body> cudaError_t with_found(Handle handle, Body body) {
  return with_context([&](Context& context) -> cudaError_t {
    auto* found = context.graphs.find(handle);
    return found ? body(context, *found) : cudaErrorInvalidValue;
  });
}

template <class Handle> cudaError_t destroy(Handle handle) {
  return with_context([&](Context& context) {
    if (!context.graphs.destroy(handle)) return cudaErrorInvalidValue;
    if (context.streams.unfinished(nullptr).empty())
      context.graphs.release_memory(context.allocations);
    return cudaSuccess;
  });
}

// Without a place for the nodes, only counts them. Spare places become null.
cudaError_t list(const Nodes& nodes, cudaGraphNode_t* places, size_t* count) {
  if (!count) return cudaErrorInvalidValue;
  for (size_t i = 0; places && i < *count; ++i) places[i] = i < nodes.size() ? nodes[i] : nullptr;
  return answer(count, places ? smaller(*count, nodes.size()) : nodes.size());
}

template <class Test> Nodes nodes_where(Graphs& graphs, cudaGraph_t graph, Test test) {
  Nodes found;
  for (cudaGraphNode_t node : *graphs.find(graph))
    if (test(*graphs.find(node))) found.push_back(node);
  return found;
}

// `change(dependencies, earlier)` says whether it could do so.
template <class Change>
cudaError_t change_edges(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                         size_t count, Change change) {
  return with_found(graph, [&](Context& context, const Nodes&) {
    if (count > 0 && (!from || !to)) return cudaErrorInvalidValue;
    for (size_t i = 0; i < count; ++i) {
      Node *earlier = context.graphs.find(from[i]), *later = context.graphs.find(to[i]);
      if (!earlier || !later || earlier == later || earlier->graph != graph ||
          later->graph != graph || !change(later->dependencies, from[i]))
        return cudaErrorInvalidValue;
    }
    return cudaSuccess;
  });
}

cudaGraphExecUpdateResultInfo compare(const Plan& old, const Plan& fresh) {
  if (old.steps.size() != fresh.steps.size())
    return {cudaGraphExecUpdateErrorTopologyChanged, nullptr, nullptr};
  for (size_t i = 0; i < old.steps.size(); ++i) {
    const Plan::Step &before = old.steps[i], &after = fresh.steps[i];
    if (before.dependencies != after.dependencies)
      return {cudaGraphExecUpdateErrorTopologyChanged, after.node, nullptr};
    if (before.work->type != after.work->type)
      return {cudaGraphExecUpdateErrorNodeTypeChanged, after.node, nullptr};
  }
  return {cudaGraphExecUpdateSuccess, nullptr, nullptr};
}

}  // namespace

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, cudaStreamCaptureMode mode) {
  return with_stream(handle, [&](Context& context, const StreamRef& stream) {
    if (unsigned(mode) > cudaStreamCaptureModeRelaxed) return cudaErrorInvalidValue;
    return context.captures.begin(*stream, mode);
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t* graph) {
  return with_stream(handle, [&](Context& context, const StreamRef& stream) {
    return graph ? context.captures.end(*stream, *graph) : cudaErrorInvalidValue;
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t handle, cudaStreamCaptureStatus* status) {
  return cudaStreamGetCaptureInfo(handle, status);
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t handle, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* graph) {
  return with_stream(handle, [&](Context& context, const StreamRef& stream) {
    const Capture* capture = context.captures.find(*stream);
    if (!capture && context.captures.intercept(*stream)) return cudaErrorStreamCaptureImplicit;
    if (!capture) return answer(status, cudaStreamCaptureStatusNone);
    if (capture->spoiled) return answer(status, cudaStreamCaptureStatusInvalidated);
    if (id) *id = reinterpret_cast<uintptr_t>(capture->graph);
    if (graph) *graph = capture->graph;
    return answer(status, cudaStreamCaptureStatusActive);
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  if (!mode || unsigned(*mode) > cudaStreamCaptureModeRelaxed) return record(cudaErrorInvalidValue);
  std::swap(*mode, Captures::mode_of_this_thread());
  return cudaSuccess;
}

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return with_context([&](Context& context) {
    return graph && flags == 0 ? answer(graph, context.graphs.create()) : cudaErrorInvalidValue;
  });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return with_found(graph, [&](Context& context, const Nodes&) {
    return clone ? answer(clone, context.graphs.clone(graph)) : cudaErrorInvalidValue;
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return destroy(graph); }
cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) { return destroy(node); }
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) { return destroy(executable); }

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return with_found(graph, [&](Context&, const Nodes& all) { return list(all, nodes, count); });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return with_found(graph, [&](Context& context, const Nodes&) {
    auto is_root = [](const Node& node) { return node.dependencies.empty(); };
    return list(nodes_where(context.graphs, graph, is_root), nodes, count);
  });
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                              cudaGraphEdgeData*, size_t* count) {
  return with_found(graph, [&](Context& context, const Nodes& nodes) {
    if (!count || !from != !to) return cudaErrorInvalidValue;
    Nodes tails, heads;
    for (cudaGraphNode_t node : nodes) {
      const Nodes& dependencies = context.graphs.find(node)->dependencies;
      tails.insert(tails.end(), dependencies.begin(), dependencies.end());
      heads.resize(tails.size(), node);
    }
    size_t room = *count;
    list(tails, from, &room);
    return list(heads, to, count);
  });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, const cudaGraphEdgeData*,
                                     size_t count) {
  return change_edges(graph, from, to, count, [](Nodes& dependencies, cudaGraphNode_t earlier) {
    if (contains(dependencies, earlier)) return false;
    dependencies.push_back(earlier);
    return true;
  });
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                        const cudaGraphNode_t* to, const cudaGraphEdgeData*,
                                        size_t count) {
  return change_edges(graph, from, to, count, anywarp::remove);
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t handle, cudaGraphNode_t* nodes,
                                         cudaGraphEdgeData*, size_t* count) {
  return with_found(
      handle, [&](Context&, const Node& node) { return list(node.dependencies, nodes, count); });
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t handle, cudaGraphNode_t* nodes,
                                           cudaGraphEdgeData*, size_t* count) {
  return with_found(handle, [&](Context& context, const Node& node) {
    auto follows = [&](const Node& other) { return contains(other.dependencies, handle); };
    return list(nodes_where(context.graphs, node.graph, follows), nodes, count);
  });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t handle, cudaGraphNodeType* type) {
  return with_found(handle,
                    [&](Context&, const Node& node) { return answer(type, node.work->type); });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* found, cudaGraphNode_t node,
                                     cudaGraph_t clone) {
  return with_found(clone, [&](Context& context, const Nodes&) {
    auto is_copy = [&](const Node& other) { return node && other.original == node; };
    Nodes copies = nodes_where(context.graphs, clone, is_copy);
    return copies.empty() ? cudaErrorInvalidValue : answer(found, copies.front());
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long flags) {
  return cudaGraphInstantiateWithFlags(executable, graph, flags);
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long flags) {
  constexpr unsigned long long kFlags =
      cudaGraphInstantiateFlagAutoFreeOnLaunch | cudaGraphInstantiateFlagUseNodePriority;
  return with_found(graph, [&](Context& context, const Nodes&) {
    Plan plan;
    if (!executable || flags & ~kFlags || !context.graphs.make_plan(graph, plan))
      return cudaErrorInvalidValue;
    return answer(executable, context.graphs.create_executable(std::move(plan)));
  });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t handle, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* outcome) {
  return with_found(handle, [&](Context& context, Executable& executable) {
    Plan fresh;
    if (!outcome || !context.graphs.find(graph) || !context.graphs.make_plan(graph, fresh))
      return cudaErrorInvalidValue;
    *outcome = compare(executable.plan, fresh);
    if (outcome->result != cudaGraphExecUpdateSuccess) return cudaErrorGraphExecUpdateFailure;
    for (size_t i = 0; i < fresh.steps.size(); ++i)
      executable.plan.steps[i].work = fresh.steps[i].work;
    return cudaSuccess;
  });
}

// The device shares the host's memory, so there is nothing to send ahead.
cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t handle) {
  return with_stream(handle, [&](Context& context, const StreamRef&) {
    return valid_if(context.graphs.find(executable));
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable_handle, cudaStream_t handle) {
  return with_stream(handle, [&](Context& context, const StreamRef& stream) {
    if (context.captures.intercept(*stream)) return context.captures.refuse(*stream);
    Queue& queue = context.enqueue(stream);
    Executable* executable = context.graphs.find(executable_handle);
    if (!executable) return cudaErrorInvalidValue;
    // Launches of one executable never overlap, even in different streams.
    if (executable->last_launch) queue.wait_for(executable->last_launch);
    executable->plan.submit(context, queue);
    executable->last_launch = queue.end();
    return cudaSuccess;
  });
}
