// Making and changing a graph's nodes one by one.
//
// A launch, copy or fill is what the stream function of its kind would have recorded in a capture,
// and it is made that way. So both routes into a graph share every check.
#include "work.h"

using namespace anywarp;

namespace {

// Some work, or why there is none.
struct Made {
  cudaError_t error;
  WorkRef work;
};

Made invalid() { return {record(cudaErrorInvalidValue), nullptr}; }

template <class Call> Made captured(Call call) {
  cudaStream_t stream;
  if (cudaError_t error = cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking))
    return {error, nullptr};
  cudaGraph_t graph = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
  Made made = {call(stream), nullptr};
  cudaStreamEndCapture(stream, &graph);
  cudaStreamDestroy(stream);
  made.error = with_context([&](Context& context) {
    const Nodes* nodes = context.graphs.find(graph);
    if (nodes && !nodes->empty()) made.work = context.graphs.find(nodes->front())->work;
    context.graphs.destroy(graph);
    return made.error ? made.error : valid_if(made.work != nullptr);
  });
  return made;
}

Made make(const cudaKernelNodeParams* p) {
  if (!p) return invalid();
  if (p->extra) return {record(lacking("a kernel node's `extra`")), nullptr};
  return captured([&](cudaStream_t stream) {
    return cudaLaunchKernel(p->func, p->gridDim, p->blockDim, p->kernelParams, p->sharedMemBytes,
                            stream);
  });
}

Made make(const cudaMemsetParams* p) {
  if (!p || count_bits(p->elementSize) != 1 || p->elementSize > 4) return invalid();
  if ((uintptr_t(p->dst) | (p->height > 1 ? p->pitch : 0)) % p->elementSize) return invalid();
  Made made = captured([&](cudaStream_t stream) {
    return cudaMemset2DAsync(p->dst, p->pitch, 0, p->width * p->elementSize, p->height, stream);
  });
  if (made.error) return made;
  const auto& zeros = static_cast<const FillWork&>(*made.work);
  return {cudaSuccess, WorkRef(new FillWork(zeros.to, {p->value, p->elementSize}, zeros.extent))};
}

Made make(const cudaHostNodeParams* p) {
  return p && p->fn ? Made{cudaSuccess, WorkRef(new HostWork(*p))} : invalid();
}

Made make(const cudaMemcpy3DParms* p) {
  return captured([&](cudaStream_t stream) { return cudaMemcpy3DAsync(p, stream); });
}

Made make(cudaGraph_t child) {
  Plan plan;
  cudaError_t error = with_any_context([&](Context& context) {
    if (!context.graphs.find(child)) return cudaErrorInvalidValue;
    if (context.graphs.manages_memory(child)) return cudaErrorNotSupported;
    return valid_if(context.graphs.make_plan(child, plan));
  });
  return {error, WorkRef(new ChildWork(std::move(plan)))};
}

Made make(cudaGraphNodeType type, cudaEvent_t event) {
  cudaError_t error =
      with_any_context([&](Context& context) { return valid_if(context.streams.find(event)); });
  return {error, WorkRef(new EventWork(type, event))};
}

Made make_allocation(cudaMemAllocNodeParams* p) {
  if (!p || !p->bytesize || !is_for_this_device(p->poolProps)) return invalid();
  std::shared_ptr<GraphMemory> memory;
  cudaError_t error = with_any_context([&](Context& context) {
    p->dptr =
        context.allocations.allocate(p->bytesize, cudaMemoryTypeDevice, Allocation::kFromPool);
    if (p->dptr) memory = context.graphs.hold_memory(p->dptr);
    return memory ? cudaSuccess : cudaErrorMemoryAllocation;
  });
  return {error, WorkRef(new MemoryWork(cudaGraphNodeTypeMemAlloc, memory))};
}

Made make_free(void* pointer) {
  std::shared_ptr<GraphMemory> memory;
  cudaError_t error = with_any_context([&](Context& context) {
    memory = context.graphs.find_memory(pointer);
    return valid_if(memory != nullptr);
  });
  return {error, WorkRef(new MemoryWork(cudaGraphNodeTypeMemFree, memory))};
}

cudaError_t add(cudaGraphNode_t* handle, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                size_t count, const Made& made) {
  return with_any_context([&](Context& context) {
    if (made.error) return made.error;
    if (!handle || !context.graphs.find(graph) || (count > 0 && !dependencies))
      return cudaErrorInvalidValue;
    Nodes earlier;
    for (size_t i = 0; i < count; ++i) {
      const Node* node = context.graphs.find(dependencies[i]);
      if (!node || node->graph != graph || contains(earlier, dependencies[i]))
        return cudaErrorInvalidValue;
      earlier.push_back(dependencies[i]);
    }
    if (!context.graphs.admit(graph, *made.work)) return cudaErrorInvalidValue;
    return answer(handle, context.graphs.add(graph, made.work, std::move(earlier)));
  });
}

cudaError_t replace(WorkRef& work, const Made& made) {
  if (made.error) return made.error;
  return made.work->type == work->type ? answer(&work, made.work) : cudaErrorInvalidValue;
}

cudaError_t set(cudaGraphNode_t handle, const Made& made) {
  return with_any_context([&](Context& context) {
    Node* node = context.graphs.find(handle);
    return node ? replace(node->work, made) : cudaErrorInvalidValue;
  });
}

template <class Body>
cudaError_t with_step(cudaGraphExec_t handle, cudaGraphNode_t node, Body body) {
  return with_any_context([&](Context& context) -> cudaError_t {
    if (Executable* executable = context.graphs.find(handle))
      for (Plan::Step& step : executable->plan.steps)
        if (step.node == node) return body(step);
    return cudaErrorInvalidValue;
  });
}

cudaError_t set(cudaGraphExec_t executable, cudaGraphNode_t node, const Made& made) {
  return with_step(executable, node, [&](Plan::Step& step) {
    if (made.error || made.work->type != step.work->type || !step.work->compare(*made.work))
      return replace(step.work, made);
    return step.work->type == cudaGraphNodeTypeGraph ? cudaErrorGraphExecUpdateFailure
                                                     : cudaErrorInvalidValue;
  });
}

template <class Kind, class Read>
cudaError_t with_work(cudaGraphNode_t handle, cudaGraphNodeType type, Read read) {
  return with_any_context([&](Context& context) -> cudaError_t {
    const Node* node = context.graphs.find(handle);
    if (!node || node->work->type != type) return cudaErrorInvalidValue;
    return read(static_cast<const Kind&>(*node->work));
  });
}

bool can_be_disabled(const Plan::Step& step) { return step.work->type <= cudaGraphNodeTypeMemset; }

}  // namespace

#define NEW_NODE \
  cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *dependencies, size_t count
#define ADD(made) add(node, graph, dependencies, count, made)
#define CAPTURED(function, ...) \
  captured([&](cudaStream_t stream) { return function(__VA_ARGS__, stream); })

#define NODE_KIND(Kind, suffix, made, ...)                                                    \
  cudaError_t cudaGraphAdd##Kind##Node##suffix(NEW_NODE, __VA_ARGS__) { return ADD(made); }   \
  cudaError_t cudaGraph##Kind##NodeSetParams##suffix(cudaGraphNode_t node, __VA_ARGS__) {     \
    return set(node, made);                                                                   \
  }                                                                                           \
  cudaError_t cudaGraphExec##Kind##NodeSetParams##suffix(cudaGraphExec_t executable,          \
                                                         cudaGraphNode_t node, __VA_ARGS__) { \
    return set(executable, node, made);                                                       \
  }

NODE_KIND(Kernel, , make(parameters), const cudaKernelNodeParams* parameters)
NODE_KIND(Memset, , make(parameters), const cudaMemsetParams* parameters)
NODE_KIND(Host, , make(parameters), const cudaHostNodeParams* parameters)
NODE_KIND(Memcpy, , make(parameters), const cudaMemcpy3DParms* parameters)
NODE_KIND(Memcpy, 1D, CAPTURED(cudaMemcpyAsync, to, from, bytes, kind),
          void* to, const void* from, size_t bytes, cudaMemcpyKind kind)
NODE_KIND(Memcpy, ToSymbol, CAPTURED(cudaMemcpyToSymbolAsync, symbol, from, bytes, offset, kind),
          const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind)
NODE_KIND(Memcpy, FromSymbol, CAPTURED(cudaMemcpyFromSymbolAsync, to, symbol, bytes, offset, kind),
          void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind)

cudaError_t cudaGraphAddEmptyNode(NEW_NODE) {
  return ADD((Made{cudaSuccess, WorkRef(new Work(cudaGraphNodeTypeEmpty))}));
}

cudaError_t cudaGraphAddChildGraphNode(NEW_NODE, cudaGraph_t child) { return ADD(make(child)); }

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                 cudaGraph_t child) {
  return set(executable, node, make(child));
}

cudaError_t cudaGraphAddEventRecordNode(NEW_NODE, cudaEvent_t event) {
  return ADD(make(cudaGraphNodeTypeEventRecord, event));
}

cudaError_t cudaGraphAddEventWaitNode(NEW_NODE, cudaEvent_t event) {
  return ADD(make(cudaGraphNodeTypeWaitEvent, event));
}

cudaError_t cudaGraphAddMemAllocNode(NEW_NODE, cudaMemAllocNodeParams* parameters) {
  return ADD(make_allocation(parameters));
}

cudaError_t cudaGraphAddMemFreeNode(NEW_NODE, void* pointer) { return ADD(make_free(pointer)); }

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* parameters) {
  return with_work<KernelWork>(node, cudaGraphNodeTypeKernel, [&](const KernelWork& work) {
    return answer(parameters, work.parameters());
  });
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* parameters) {
  return with_work<FillWork>(node, cudaGraphNodeTypeMemset, [&](const FillWork& work) {
    return answer(parameters,
                  cudaMemsetParams{work.to.start, work.to.row_pitch, work.pattern.value,
                                   work.pattern.bytes, work.extent.width / work.pattern.bytes,
                                   work.extent.height});
  });
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* parameters) {
  return with_work<HostWork>(node, cudaGraphNodeTypeHost,
                             [&](const HostWork& work) { return answer(parameters, work.call); });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                    unsigned enabled) {
  return with_step(executable, node, [&](Plan::Step& step) {
    return can_be_disabled(step) ? answer(&step.enabled, enabled != 0) : cudaErrorInvalidValue;
  });
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                    unsigned* enabled) {
  return with_step(executable, node, [&](Plan::Step& step) {
    return can_be_disabled(step) ? answer(enabled, step.enabled) : cudaErrorInvalidValue;
  });
}
