// Capturing graphs, their edges, and running them.
#include "work.h"

using namespace anywarp;

namespace {

template <class Handle, class Body> cudaError_t with_found(Handle handle, Body body) {
  return with_any_context([&](Context& context) -> cudaError_t {
    auto* found = context.graphs.find(handle);
    return found ? body(context, *found) : cudaErrorInvalidValue;
  });
}

template <class Handle> cudaError_t destroy(Context& context, Handle handle) {
  if (!context.graphs.destroy(handle)) return cudaErrorInvalidValue;
  if (context.streams.unfinished(nullptr).empty())
    context.graphs.release_memory(context.allocations);
  return cudaSuccess;
}

// Without a place for the nodes, only counts them. Spare places become null.
cudaError_t list(const Nodes& nodes, cudaGraphNode_t* places, size_t* count) {
  if (!count || (places && !*count && !nodes.empty())) return cudaErrorInvalidValue;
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

}  // namespace

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, cudaStreamCaptureMode mode) {
  return with_stream(handle, [&](Context& context, const StreamRef& stream) {
    if (unsigned(mode) > cudaStreamCaptureModeRelaxed) return cudaErrorInvalidValue;
    return context.captures.begin(*stream, mode);
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t* graph) {
  return with_stream(handle, [&](Context& context, const StreamRef& stream) {
    cudaGraph_t unwanted = nullptr;
    cudaError_t error = context.captures.end(*stream, graph ? *graph : unwanted);
    context.graphs.destroy(unwanted);
    return error;
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t handle, cudaStreamCaptureStatus* status) {
  return cudaStreamGetCaptureInfo(handle, status);
}

// Unlike other uses of the legacy stream, this spoils no capture.
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t handle, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* graph,
                                     const cudaGraphNode_t** dependencies,
                                     const cudaGraphEdgeData** data, size_t* count) {
  return with_context([&](Context& context) {
    StreamRef stream = context.streams.find(resolve(handle));
    if (!stream) return cudaErrorInvalidResourceHandle;
    if (context.captures.entangles(*stream)) return cudaErrorStreamCaptureImplicit;
    const Capture* capture = context.captures.find(*stream);
    if (!capture) return answer(status, cudaStreamCaptureStatusNone);
    if (capture->spoiled) return answer(status, cudaStreamCaptureStatusInvalidated);
    const Nodes& last = context.captures.last_nodes(*stream);
    if (id) *id = reinterpret_cast<uintptr_t>(capture->graph);
    if (graph) *graph = capture->graph;
    if (dependencies) *dependencies = last.data();
    if (data) *data = nullptr;
    if (count) *count = last.size();
    return answer(status, cudaStreamCaptureStatusActive);
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return with_any_context([&](Context& context) {
    if (!mode || unsigned(*mode) > cudaStreamCaptureModeRelaxed) return cudaErrorInvalidValue;
    std::swap(*mode, context.captures.mode_of_this_thread());
    return cudaSuccess;
  });
}

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return with_any_context([&](Context& context) {
    return graph && flags == 0 ? answer(graph, context.graphs.create()) : cudaErrorInvalidValue;
  });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return with_found(graph, [&](Context& context, const Nodes&) {
    if (context.graphs.manages_memory(graph)) return cudaErrorNotSupported;
    return clone ? answer(clone, context.graphs.clone(graph)) : cudaErrorInvalidValue;
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return with_any_context([&](Context& context) {
    return context.captures.is_making(graph) ? cudaErrorIllegalState : destroy(context, graph);
  });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t handle) {
  return with_found(handle, [&](Context& context, const Node& node) {
    return context.graphs.manages_memory(node.graph) ? cudaErrorNotSupported
                                                     : destroy(context, handle);
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return with_any_context(
      unsafe_in_capture([&](Context& context) { return destroy(context, executable); }));
}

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
  cudaError_t error = with_found(graph, [&](Context& context, const Nodes&) {
    return count > 0 && context.graphs.manages_memory(graph) ? cudaErrorNotSupported : cudaSuccess;
  });
  return error ? error : change_edges(graph, from, to, count, anywarp::remove);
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
  return with_context(unsafe_in_capture([&](Context& context) {
    Graphs& graphs = context.graphs;
    Executable made = {{}, graph, bool(flags & cudaGraphInstantiateFlagAutoFreeOnLaunch), nullptr};
    if (!executable || flags & ~kFlags || !graphs.find(graph) ||
        !graphs.make_plan(graph, made.plan))
      return cudaErrorInvalidValue;
    if (graphs.manages_memory(graph) && graphs.has_executable(graph)) return cudaErrorNotSupported;
    return answer(executable, graphs.create_executable(std::move(made)));
  }));
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t handle, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* outcome) {
  return with_found(handle, [&](Context& context, Executable& executable) {
    Plan fresh;
    if (!context.graphs.find(graph) || !context.graphs.make_plan(graph, fresh))
      return cudaErrorInvalidValue;
    cudaGraphExecUpdateResultInfo found = executable.plan.compare(fresh);
    if (context.sticky_error()) found.result = cudaGraphExecUpdateError;
    if (outcome) *outcome = found;
    if (found.result != cudaGraphExecUpdateSuccess) return cudaErrorGraphExecUpdateFailure;
    for (size_t i = 0; i < fresh.steps.size(); ++i)
      executable.plan.steps[i].work = fresh.steps[i].work;
    executable.source = graph;
    return cudaSuccess;
  });
}

// A graph's nodes are submitted one by one, so there is nothing to send ahead.
cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t handle) {
  return with_uncaptured_stream(handle, [&](Context& context, const StreamRef& stream) {
    return context.graphs.find(executable) ? launched(context, *stream) : cudaErrorInvalidValue;
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable_handle, cudaStream_t handle) {
  return with_uncaptured_stream(handle, [&](Context& context, const StreamRef& stream) {
    Queue& queue = context.enqueue(stream);
    Executable* executable = context.graphs.find(executable_handle);
    if (!executable || !executable->can_launch()) return cudaErrorInvalidValue;
    // Launches of one executable never overlap, even in different streams.
    if (executable->last_launch) queue.wait_for(executable->last_launch);
    executable->plan.submit(context, queue);
    executable->last_launch = queue.end();
    return launched(context, *stream);
  });
}
