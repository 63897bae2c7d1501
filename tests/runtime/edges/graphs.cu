// Capture, building and changing graphs, and graphs that allocate.
#include "fixture.h"

#define NEW_NODE &a.node, blank, nullptr, 0
#define AFTER_IT &a.node2, blank, &a.node, 1

cudaError_t begin(cudaStream_t in = stream, cudaStreamCaptureMode mode = GLOBAL) { return cudaStreamBeginCapture(in, mode); }
cudaError_t work(cudaStream_t in = stream) { return cudaMemsetAsync(device, 1, 16, in); }
cudaError_t join(cudaStream_t waiter, cudaStream_t awaited) {
  cudaError_t error = cudaEventRecord(untimed, awaited);
  return error ? error : cudaStreamWaitEvent(waiter, untimed);
}
std::string state(cudaStream_t of) {
  cudaError_t error = cudaStreamGetCaptureInfo(of, &a.status, nullptr, nullptr, &a.last, nullptr, &(a.n = 7));
  return error ? Term(error).text : "status " + Term(a.status).text + " after " + Term(a.n).text;
}
// Two kernels that each wait for the other, so they end only if they run side by side.
__global__ void meet(volatile char* flags, int side) {
  flags[side] = 1;
  while (flags[1 - side] != 1) {}
}
cudaError_t meet_in(cudaStream_t in) {
  meet<<<1, 1, 0, in>>>(device + 32, in == other);
  return cudaPeekAtLastError();
}
// Forks `count` branches of two steps after one node, and joins them in a copy.
cudaError_t fan_out(int count) {
  cudaGraphNode_t ends[64];
  char* place;
  a.fill.width = 64, a.arguments[0] = &place, a.kernel.func = (void*)increment;
  cudaGraphAddMemsetNode(NEW_NODE, &a.fill);
  for (int i = 0; i < count; ++i) {
    place = device + 64 + i, a.value = i;
    cudaGraphAddKernelNode(AFTER_IT, &a.kernel);
    cudaGraphAddKernelNode(&ends[i], blank, &a.node2, 1, &a.kernel);
  }
  return cudaGraphAddMemcpyNode1D(&a.node, blank, ends, count, pinned, device + 64, 64, D2H);
}
cudaError_t allocate() { return cudaGraphAddMemAllocNode(NEW_NODE, &a.allocation); }
void*& memory = a.allocation.dptr;
// Updates `exec` from `graph`, and runs it.
std::string update() {
  std::string result = Term(cudaGraphExecUpdate(exec, graph, &a.update)).text;
  return result + " " + Term(a.update.result).text + " " + Term(run(exec)).text;
}

void cases() {
  PROBE(begin(stream, cudaStreamCaptureMode(3)), cudaStreamEndCapture(stream, &a.graph),
        cudaStreamIsCapturing(stream, nullptr), cudaStreamGetCaptureInfo(stream, nullptr))
  PROBE(begin(), begin(), finish(stream))
  PROBE(begin(), cudaStreamEndCapture(stream, nullptr), state(stream))
  PROBE(state(stream), begin(), state(stream), work(), state(stream), join(other, stream),
        work(other), work(), join(stream, other), state(stream), finish(stream), state(other))
  PROBE(begin(), cudaStreamGetCaptureInfo(stream, &a.status, nullptr, nullptr, &a.last),
        cudaStreamGetCaptureInfo(stream, &a.status, nullptr, nullptr, nullptr, nullptr, &a.n), a.n)
  PROBE(begin(), work(), join(other, stream), work(), join(stream, other), state(stream),
        finish(stream), cudaGraphGetEdges(a.graph, nullptr, nullptr, nullptr, &a.n), a.n)
  PROBE(begin(), state(0), cudaStreamIsCapturing(0, &a.status), finish(stream))
  PROBE(begin(), cudaStreamSynchronize(stream), state(stream), work(),
        LAUNCH(nothing, 1, 1, 0, stream), cudaEventRecord(event, stream),
        cudaStreamSynchronize(stream), begin(), finish(stream), work())
  PROBE(begin(), cudaMalloc(&a.p, 64), cudaMalloc(&a.p, 64), cudaDeviceSynchronize(), work(0),
        finish(stream))
  PROBE(begin(), join(other, stream), finish(stream), state(other))
  PROBE(begin(), join(other, stream), work(other), finish(stream), state(stream), state(other))
  PROBE(begin(), join(other, stream), finish(other), state(other), finish(stream))
  PROBE(begin(), join(other, stream), begin(other), finish(stream))
  PROBE(begin(), begin(other), join(other, stream), finish(stream), finish(other))
  PROBE(begin(other), join(0, other), finish(other))
  PROBE(begin(other), join(stream, other), work(0), finish(other))
  PROBE(begin(), ON_THREAD(finish(stream)), state(stream))
  PROBE(begin(stream, LOCAL), ON_THREAD(finish(stream)), state(stream))
  PROBE(begin(stream, RELAXED), ON_THREAD(finish(stream)), state(stream))
  PROBE(begin(), ON_THREAD(work()), finish(stream))
  PROBE(begin(), cudaStreamDestroy(take(stream)), cudaMalloc(&a.p, 64), cudaDeviceSynchronize())
  PROBE(begin(), cudaStreamCreate(&a.stream), join(a.stream, stream), work(a.stream),
        join(stream, a.stream), cudaStreamDestroy(a.stream), finish(stream))
  PROBE(begin(), cudaStreamCreate(&a.stream), join(a.stream, stream), work(a.stream),
        cudaStreamDestroy(a.stream), finish(stream))
  PROBE(begin(), cudaEventRecord(event, stream), cudaEventQuery(event), finish(stream))
  PROBE(begin(stream, RELAXED), cudaEventRecord(event, stream), cudaEventSynchronize(event),
        finish(stream))
  PROBE(begin(), cudaEventRecord(event, stream), cudaEventElapsedTime(&a.ms, event, event),
        finish(stream))
  PROBE(begin(), cudaEventRecord(event, stream), finish(stream), cudaEventQuery(event),
        cudaEventSynchronize(event), cudaEventElapsedTime(&a.ms, event, event),
        cudaStreamWaitEvent(other, event))
  PROBE(begin(), cudaEventRecord(event, stream), finish(stream), begin(),
        cudaStreamWaitEvent(stream, event), finish(stream))
  PROBE(begin(), cudaEventRecord(event, stream), cudaEventRecord(event, other),
        cudaEventDestroy(take(event)), finish(stream))
  PROBE(begin(), cudaStreamWaitEvent(stream, untimed), finish(stream))
  PROBE(begin(), a.mode = RELAXED, cudaThreadExchangeStreamCaptureMode(&a.mode),
        cudaMalloc(&a.p, 64), cudaStreamSynchronize(other),
        cudaThreadExchangeStreamCaptureMode(&a.mode), a.mode, finish(stream))
  PROBE(begin(),
        ON_THREAD((a.mode = LOCAL, cudaThreadExchangeStreamCaptureMode(&a.mode), cudaMalloc(&a.p, 64))),
        finish(stream))
  PROBE(cudaThreadExchangeStreamCaptureMode(nullptr))
  PROBE(a.mode = cudaStreamCaptureMode(3), cudaThreadExchangeStreamCaptureMode(&a.mode))
  PROBE(begin(), cudaStreamGetCaptureInfo(stream, &a.status, nullptr, &a.graph),
        cudaGraphAddEmptyNode(&a.node, a.graph, nullptr, 0), work(), finish(stream))
  PROBE(begin(), cudaStreamGetCaptureInfo(stream, &a.status, nullptr, &a.graph),
        cudaGraphDestroy(a.graph), finish(stream))
  PROBE(begin(), cudaStreamSynchronize(stream), cudaMallocAsync(&a.p, 64, stream),
        cudaStreamWaitEvent(stream, unrecorded), cudaGraphLaunch(exec, stream),
        cudaLaunchHostFunc(stream, on_host, pageable), cudaStreamGetPriority(stream, &a.i),
        finish(stream))
  PROBE(begin(other, LOCAL), cudaStreamDestroy(take(stream)), cudaEventDestroy(take(event)),
        cudaGraphDestroy(take(blank)), finish(other))
  PROBE(begin(other), cudaMemcpy(device, pageable, 16, H2D),
        cudaMemcpyFromSymbol(pageable, symbol, 4), cudaMemset(pinned, 1, 4), finish(other))
  PROBE(begin(other), join(cudaStreamPerThread, other), work(cudaStreamPerThread),
        join(other, cudaStreamPerThread), finish(other), run(a.graph))
  PROBE(begin(), cudaMemcpy2DAsync(device, 64, pageable, 16, 16, 2, H2D, stream),
        cudaMemset2DAsync(managed, 64, 1, 3, 2, stream),
        cudaMemcpyAsync(pinned, registered, 8, H2H, stream), finish(stream), run(a.graph))
  PROBE(begin(), cudaMemset3DAsync({device, 64, 64, 4}, 1, {16, 2, 3}, stream), finish(stream),
        run(a.graph))
  PROBE(cudaFuncGetAttributes(&a.function, meet), begin(),
        cudaMemsetAsync(device + 32, 0, 2, stream), join(other, stream), meet_in(stream),
        meet_in(other), join(stream, other), finish(stream), run(a.graph), run(a.exec))
  PROBE(fan_out(3), run(blank), run(a.exec))
  PROBE(fan_out(50), cudaGraphAddChildGraphNode(&a.node, graph, &empty_node, 1, blank),
        cudaGraphAddChildGraphNode(&a.node2, graph, &a.node, 1, blank), run(graph))
  PROBE(fan_out(4), cudaGraphInstantiate(&a.exec, blank),
        BEHIND(stream, cudaGraphLaunch(a.exec, stream)))

  PROBE(cudaGraphCreate(nullptr, 0), cudaGraphCreate(&a.graph, 1), cudaGraphClone(nullptr, graph),
        cudaGraphClone(&a.graph, nullptr))
  PROBE(cudaGraphDestroy(nullptr), cudaGraphDestroyNode(nullptr), cudaGraphExecDestroy(nullptr))
  PROBE(cudaGraphGetNodes(nullptr, nullptr, &a.n), cudaGraphGetNodes(graph, a.nodes, nullptr),
        cudaGraphGetRootNodes(graph, a.nodes, nullptr))
  for (size_t room : {0, 2, 8}) {
    heading = "room for " + std::to_string(room) + ": ";
    PROBE(cudaGraphGetNodes(graph, a.nodes, &(a.n = room)), a.n, a.nodes[1] == fill_node,
          cudaGraphGetRootNodes(graph, a.nodes, &(a.n = room)), a.n, a.nodes[1])
    PROBE(cudaGraphGetEdges(graph, a.nodes, a.heads, nullptr, &(a.n = room)), a.n,
          a.heads[0] == fill_node)
    PROBE(cudaGraphNodeGetDependencies(fill_node, a.nodes, nullptr, &(a.n = room)), a.n,
          cudaGraphNodeGetDependentNodes(fill_node, a.nodes, nullptr, &(a.n = room)), a.n)
  }
  heading = "";
  PROBE(cudaGraphGetEdges(graph, a.nodes, nullptr, nullptr, &a.n),
        cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, nullptr))
  PROBE(cudaGraphNodeGetDependencies(nullptr, nullptr, nullptr, &a.n),
        cudaGraphNodeGetDependentNodes(fill_node, nullptr, nullptr, nullptr),
        cudaGraphNodeGetType(nullptr, &a.type), cudaGraphNodeGetType(fill_node, nullptr))
  PROBE(cudaGraphAddDependencies(graph, nullptr, nullptr, nullptr, 0),
        cudaGraphAddDependencies(graph, nullptr, nullptr, nullptr, 1),
        cudaGraphRemoveDependencies(graph, nullptr, nullptr, nullptr, 0))
  PROBE(cudaGraphAddDependencies(graph, &kernel_node, &fill_node, nullptr, 1),
        cudaGraphAddDependencies(graph, &fill_node, &fill_node, nullptr, 1),
        cudaGraphAddDependencies(blank, &kernel_node, &host_node, nullptr, 1))
  PROBE(cudaGraphAddDependencies(graph, &host_node, &kernel_node, nullptr, 1), run(graph),
        cudaGraphClone(&a.graph, graph))
  PROBE(cudaGraphRemoveDependencies(graph, &kernel_node, &host_node, nullptr, 1))
  PROBE(a.nodes[0] = a.nodes[1] = kernel_node, a.heads[0] = host_node, a.heads[1] = fill_node,
        cudaGraphAddDependencies(graph, a.nodes, a.heads, nullptr, 2),
        cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &a.n), a.n)
  PROBE(cudaGraphClone(&a.graph, graph), cudaGraphNodeFindInClone(&a.node, fill_node, a.graph),
        cudaGraphNodeFindInClone(nullptr, fill_node, a.graph),
        cudaGraphNodeFindInClone(&a.node, fill_node, graph), run(a.graph))
  PROBE(cudaGraphDestroyNode(copy_node), cudaGraphGetRootNodes(graph, nullptr, &a.n), a.n,
        run(exec))
  PROBE(cudaGraphAddEmptyNode(nullptr, blank, nullptr, 0),
        cudaGraphAddEmptyNode(&a.node, nullptr, nullptr, 0),
        cudaGraphAddEmptyNode(&a.node, blank, nullptr, 1),
        cudaGraphAddEmptyNode(&a.node, blank, &fill_node, 1))
  PROBE(a.nodes[0] = a.nodes[1] = fill_node, cudaGraphAddEmptyNode(&a.node, graph, a.nodes, 2))
  PROBE(cudaGraphAddKernelNode(NEW_NODE, nullptr), cudaGraphAddMemsetNode(NEW_NODE, nullptr),
        cudaGraphAddHostNode(NEW_NODE, nullptr), cudaGraphAddMemcpyNode(NEW_NODE, nullptr),
        cudaGraphAddMemAllocNode(NEW_NODE, nullptr))
  PROBE(cudaGraphAddChildGraphNode(NEW_NODE, nullptr),
        cudaGraphAddEventRecordNode(NEW_NODE, nullptr),
        cudaGraphAddEventWaitNode(NEW_NODE, nullptr), cudaGraphAddMemFreeNode(NEW_NODE, nullptr))
  PROBE(cudaGraphAddChildGraphNode(NEW_NODE, blank))
  PROBE(a.kernel.func = nullptr, cudaGraphAddKernelNode(NEW_NODE, &a.kernel),
        a.kernel.func = (void*)not_a_kernel, cudaGraphAddKernelNode(NEW_NODE, &a.kernel))
  PROBE(a.kernel.gridDim.x = 0, cudaGraphAddKernelNode(NEW_NODE, &a.kernel),
        cudaGraphKernelNodeSetParams(kernel_node, &a.kernel),
        cudaGraphExecKernelNodeSetParams(exec, kernel_node, &a.kernel))
  PROBE(a.kernel.blockDim.x = 1025, cudaGraphAddKernelNode(NEW_NODE, &a.kernel))
  PROBE(a.kernel.sharedMemBytes = 49153, cudaGraphAddKernelNode(NEW_NODE, &a.kernel))
  PROBE(a.kernel.kernelParams = nullptr, cudaGraphAddKernelNode(NEW_NODE, &a.kernel))
  PROBE(a.host.fn = nullptr, cudaGraphAddHostNode(NEW_NODE, &a.host),
        cudaGraphHostNodeSetParams(host_node, &a.host),
        cudaGraphExecHostNodeSetParams(exec, host_node, &a.host))
  for (unsigned size : {0, 1, 2, 3, 4, 8}) {
    PROBE(a.fill.elementSize = size, a.fill.value = 0x01020304 >> (32 - 8 * size) % 32,
          a.fill.height = 2, cudaGraphAddMemsetNode(NEW_NODE, &a.fill), run(blank))
  }
  PROBE(a.fill.elementSize = 4, a.fill.dst = device + 2, cudaGraphAddMemsetNode(NEW_NODE, &a.fill))
  PROBE(a.fill.elementSize = 4, a.fill.height = 2, a.fill.pitch = 66,
        cudaGraphAddMemsetNode(NEW_NODE, &a.fill))
  PROBE(a.fill.width = 0, cudaGraphAddMemsetNode(NEW_NODE, &a.fill))
  PROBE(a.fill.height = 0, cudaGraphAddMemsetNode(NEW_NODE, &a.fill))
  PROBE(a.fill.pitch = 0, cudaGraphAddMemsetNode(NEW_NODE, &a.fill), a.fill.height = 2,
        cudaGraphAddMemsetNode(NEW_NODE, &a.fill))
  PROBE(a.fill.dst = pageable, cudaGraphAddMemsetNode(NEW_NODE, &a.fill), a.fill.dst = pinned,
        cudaGraphAddMemsetNode(NEW_NODE, &a.fill), run(blank))
  PROBE(a.copy.extent.width = 0, cudaGraphAddMemcpyNode(NEW_NODE, &a.copy))
  PROBE(a.copy.dstPtr.pitch = 8, cudaGraphAddMemcpyNode(NEW_NODE, &a.copy))
  PROBE(cudaGraphAddMemcpyNode1D(NEW_NODE, device, pinned, 0, H2D),
        cudaGraphAddMemcpyNode1D(NEW_NODE, nullptr, pinned, 16, H2D),
        cudaGraphAddMemcpyNode1D(NEW_NODE, device, pinned, 16, cudaMemcpyKind(5)))
  PROBE(cudaGraphAddMemcpyNode1D(NEW_NODE, device, pageable, 16, H2D),
        cudaGraphAddMemcpyNode1D(AFTER_IT, pageable + 64, pinned, 16, H2H), run(blank))
  PROBE(cudaGraphAddMemcpyNodeToSymbol(NEW_NODE, symbol, pinned, 65, 0, H2D),
        cudaGraphAddMemcpyNodeToSymbol(NEW_NODE, a.i, pinned, 4, 0, H2D),
        cudaGraphAddMemcpyNodeToSymbol(NEW_NODE, symbol, pinned, 0, 0, H2D),
        cudaGraphAddMemcpyNodeFromSymbol(NEW_NODE, pinned, symbol, 4, 0, H2D))
  PROBE(cudaGraphKernelNodeGetParams(fill_node, &a.kernel),
        cudaGraphMemsetNodeGetParams(host_node, &a.fill),
        cudaGraphHostNodeGetParams(fill_node, &a.host),
        cudaGraphKernelNodeGetParams(kernel_node, nullptr))
  PROBE(cudaGraphKernelNodeSetParams(fill_node, &a.kernel),
        cudaGraphMemsetNodeSetParams(host_node, &a.fill),
        cudaGraphHostNodeSetParams(nullptr, &a.host),
        cudaGraphExecHostNodeSetParams(exec, fill_node, &a.host))
  PROBE(begin(), work(), finish(stream), cudaGraphMemsetNodeGetParams(a.nodes[0], &a.fill),
        a.fill.elementSize, a.fill.width, a.fill.height, a.fill.pitch, a.fill.value)
  PROBE(cudaGraphAddEventRecordNode(NEW_NODE, unrecorded), run(blank),
        cudaEventElapsedTime(&a.ms, event, unrecorded))
  PROBE(cudaGraphAddEventWaitNode(NEW_NODE, unrecorded), run(blank))
  PROBE(cudaGraphAddEventRecordNode(NEW_NODE, event),
        cudaGraphAddChildGraphNode(&a.node2, graph, nullptr, 0, blank), run(graph))

  PROBE(cudaGraphInstantiate(nullptr, graph, 0), cudaGraphInstantiate(&a.exec, nullptr, 0),
        run(blank))
  for (unsigned flags : {1, 2, 8, 16}) {
    PROBE(flags, cudaGraphInstantiateWithFlags(&a.exec, graph, flags))
  }
  PROBE(cudaGraphLaunch(nullptr, stream), cudaGraphUpload(nullptr, stream),
        cudaGraphExecUpdate(nullptr, graph, &a.update),
        cudaGraphExecUpdate(exec, nullptr, &a.update), cudaGraphExecUpdate(exec, graph, nullptr))
  PROBE(cudaGraphDestroy(take(graph)), run(exec), run(exec))
  PROBE(BEHIND(stream, (cudaGraphLaunch(exec, stream), cudaGraphExecDestroy(take(exec)))))
  PROBE(cudaGraphNodeSetEnabled(exec, kernel_node, 0), cudaGraphNodeSetEnabled(exec, copy_node, 0),
        cudaGraphNodeSetEnabled(exec, host_node, 0), cudaGraphNodeSetEnabled(exec, empty_node, 0),
        update())
  PROBE(cudaGraphNodeSetEnabled(exec, fill_node, 2), cudaGraphNodeGetEnabled(exec, fill_node, &a.u),
        a.u, cudaGraphNodeGetEnabled(exec, fill_node, nullptr),
        cudaGraphNodeGetEnabled(exec, host_node, &a.u))
  PROBE(a.kernel.func = (void*)increment,
        cudaGraphExecKernelNodeSetParams(exec, kernel_node, &a.kernel), run(exec))
  PROBE(a.kernel.func = (void*)increment, cudaGraphKernelNodeSetParams(kernel_node, &a.kernel),
        update())
  PROBE(a.fill.width = 32, cudaGraphExecMemsetNodeSetParams(exec, fill_node, &a.fill), run(exec))
  PROBE(a.fill.height = 2, cudaGraphExecMemsetNodeSetParams(exec, fill_node, &a.fill),
        cudaGraphMemsetNodeSetParams(fill_node, &a.fill), update())
  PROBE(a.fill.elementSize = 4, cudaGraphExecMemsetNodeSetParams(exec, fill_node, &a.fill),
        cudaGraphMemsetNodeSetParams(fill_node, &a.fill), update())
  PROBE(a.fill.dst = pinned + 64, cudaGraphExecMemsetNodeSetParams(exec, fill_node, &a.fill),
        cudaGraphMemsetNodeSetParams(fill_node, &a.fill), update())
  PROBE(cudaGraphExecMemcpyNodeSetParams1D(exec, copy_node, device, pinned, 99, ANY), run(exec))
  PROBE(cudaGraphExecMemcpyNodeSetParams1D(exec, copy_node, managed, pinned, 16, H2D), run(exec))
  PROBE(cudaGraphExecMemcpyNodeSetParams1D(exec, copy_node, pooled, registered, 99, H2D), run(exec))
  PROBE(cudaGraphAddMemcpyNode1D(NEW_NODE, device, pinned, 16, ANY), run(blank),
        cudaGraphExecMemcpyNodeSetParams1D(a.exec, a.node, pooled, managed, 8, ANY), run(a.exec))
  PROBE(cudaGraphAddMemcpyNode(NEW_NODE, &a.copy), run(blank), a.copy.dstPos.x = 8,
        cudaGraphExecMemcpyNodeSetParams(a.exec, a.node, &a.copy),
        cudaGraphExecUpdate(a.exec, blank, &a.update), a.copy.extent.width = 8,
        cudaGraphExecMemcpyNodeSetParams(a.exec, a.node, &a.copy))
  PROBE(a.copy.extent.depth = 1, cudaGraphAddMemcpyNode(NEW_NODE, &a.copy), run(blank),
        a.copy.dstPos.x = 8, cudaGraphMemcpyNodeSetParams(a.node, &a.copy),
        cudaGraphExecUpdate(a.exec, blank, &a.update), a.copy.extent.width = 8,
        cudaGraphMemcpyNodeSetParams(a.node, &a.copy),
        cudaGraphExecUpdate(a.exec, blank, &a.update))
  PROBE(a.fill.height = 2, cudaGraphAddMemsetNode(NEW_NODE, &a.fill), run(blank), a.fill.value = 3,
        cudaGraphExecMemsetNodeSetParams(a.exec, a.node, &a.fill), a.fill.width = 8,
        cudaGraphExecMemsetNodeSetParams(a.exec, a.node, &a.fill))
  PROBE(cudaGraphMemcpyNodeSetParamsToSymbol(copy_node, constant, pinned, 8, 4, H2D), update())
  PROBE(cudaGraphExecMemcpyNodeSetParams1D(exec, copy_node, device, pinned, 0, H2D))
  PROBE(cudaGraphExecMemcpyNodeSetParams1D(exec, copy_node, device, pooled, 16, D2D),
        cudaGraphMemcpyNodeSetParams1D(copy_node, device, pooled, 16, D2D), update())
  PROBE(cudaGraphExecMemcpyNodeSetParams1D(exec, copy_node, device, pageable, 16, H2D),
        cudaGraphMemcpyNodeSetParams1D(copy_node, device, pageable, 16, H2D), update())
  PROBE(cudaGraphExecMemcpyNodeSetParams1D(exec, copy_node, device, managed, 16, ANY),
        cudaGraphMemcpyNodeSetParams1D(copy_node, device, managed, 16, ANY), update())
  PROBE(cudaGraphMemcpyNodeSetParams(copy_node, &a.copy), update())
  PROBE(cudaGraphExecChildGraphNodeSetParams(exec, child_node, blank),
        cudaGraphAddEmptyNode(NEW_NODE),
        cudaGraphExecChildGraphNodeSetParams(exec, child_node, blank),
        cudaGraphExecChildGraphNodeSetParams(exec, fill_node, child))
  PROBE(cudaGraphAddEmptyNode(&a.node, graph, nullptr, 0), update())
  PROBE(cudaGraphAddDependencies(graph, &kernel_node, &host_node, nullptr, 1), update())
  PROBE(cudaGraphDestroyNode(empty_node),
        cudaGraphAddHostNode(&a.node, graph, &child_node, 1, &a.host), update(),
        a.update.errorNode == a.node)
  PROBE(cudaGraphDestroyNode(child_node),
        cudaGraphAddChildGraphNode(&a.node, graph, &host_node, 1, blank),
        cudaGraphAddDependencies(graph, &a.node, &empty_node, nullptr, 1), update())
  PROBE(cudaGraphAddKernelNode(&a.node, graph, nullptr, 0, &a.kernel),
        cudaGraphExecKernelNodeSetParams(exec, a.node, &a.kernel))

  PROBE(a.allocation.bytesize = 0, allocate(), memory)
  PROBE(a.allocation.poolProps.location.id = 1, allocate())
  PROBE(a.allocation.poolProps.allocType = cudaMemAllocationTypeInvalid, allocate())
  PROBE(allocate(), run(blank), run(a.exec), cudaFree(memory), run(a.exec),
        cudaFreeAsync(memory, stream), run(a.exec), cudaFree(memory), cudaFree(memory))
  PROBE(allocate(), cudaGraphInstantiate(&a.exec, blank, cudaGraphInstantiateFlagAutoFreeOnLaunch),
        run(a.exec), run(a.exec), cudaFree(memory), run(a.exec))
  PROBE(allocate(), run(blank), begin(), cudaFreeAsync(memory, stream), finish(stream),
        cudaGraphInstantiate(&a.exec2, a.graph), run(a.exec2), run(a.exec), run(a.exec),
        run(a.exec2))
  PROBE(allocate(), cudaGraphAddMemFreeNode(AFTER_IT, memory),
        cudaGraphInstantiate(&a.exec, blank, cudaGraphInstantiateFlagAutoFreeOnLaunch), run(a.exec),
        run(a.exec), cudaGraphAddEmptyNode(AFTER_IT),
        cudaGraphAddDependencies(blank, &a.node, &a.node2, nullptr, 0))
  PROBE(allocate(), run(blank), BEHIND(other, cudaFree(memory)), run(a.exec),
        cudaGraphExecDestroy(a.exec), run(blank), cudaFree(memory), run(a.exec))
  PROBE(allocate(), cudaFree(memory), cudaFreeAsync(memory, stream))
  PROBE(allocate(), run(blank), cudaGraphExecDestroy(a.exec), cudaGraphDestroy(take(blank)),
        cudaMemcpy(memory, pinned, 16, H2D), cudaMemcpy(device, memory, 16, D2D), cudaFree(memory))
  PROBE(allocate(), cudaGraphAddMemFreeNode(AFTER_IT, memory), run(blank), run(a.exec),
        cudaFree(memory))
  PROBE(allocate(), cudaGraphAddMemFreeNode(AFTER_IT, memory),
        cudaGraphAddMemFreeNode(AFTER_IT, memory))
  PROBE(allocate(), cudaGraphAddMemFreeNode(AFTER_IT, memory),
        cudaGraphAddMemFreeNode(&a.node2, child, nullptr, 0, memory))
  PROBE(allocate(), cudaGraphAddMemFreeNode(&a.node2, blank, nullptr, 0, memory))
  PROBE(allocate(), cudaGraphAddMemFreeNode(AFTER_IT, (char*)memory + 16),
        cudaGraphAddMemFreeNode(AFTER_IT, pooled))
  PROBE(allocate(), cudaGraphAddMemFreeNode(&a.node2, child, nullptr, 0, memory),
        cudaGraphAddMemFreeNode(&a.node2, graph, nullptr, 0, memory),
        cudaGraphAddMemFreeNode(AFTER_IT, memory))
  PROBE(allocate(), cudaGraphAddMemFreeNode(&a.node2, child, nullptr, 0, memory),
        cudaGraphInstantiate(&a.exec2, child), run(a.exec2), run(blank), run(a.exec2), run(a.exec2),
        run(a.exec), run(a.exec2))
  PROBE(allocate(), cudaGraphInstantiate(&a.exec, blank), cudaGraphInstantiate(&a.exec2, blank),
        cudaGraphExecDestroy(a.exec), cudaGraphInstantiate(&a.exec2, blank))
  PROBE(allocate(), cudaGraphClone(&a.graph, blank),
        cudaGraphAddChildGraphNode(&a.node2, graph, nullptr, 0, blank))
  PROBE(allocate(), cudaGraphAddEmptyNode(AFTER_IT),
        cudaGraphRemoveDependencies(blank, &a.node, &a.node2, nullptr, 1),
        cudaGraphDestroyNode(a.node2), cudaGraphDestroyNode(a.node))
  PROBE(allocate(), cudaGraphAddMemFreeNode(&a.node2, child, nullptr, 0, memory),
        cudaGraphClone(&a.graph, child), cudaGraphDestroyNode(a.node2),
        cudaGraphInstantiate(&a.exec, child), cudaGraphInstantiate(&a.exec2, child))
  PROBE(allocate(), cudaGraphAddMemFreeNode(AFTER_IT, memory), run(blank),
        cudaGraphExecUpdate(a.exec, blank, &a.update), a.update.result, run(a.exec))
  PROBE(begin(), cudaMallocAsync(&a.p, 64, stream), cudaFreeAsync(a.p, stream), finish(stream),
        run(a.graph), begin(), cudaMallocAsync(&a.p, 64, stream), cudaFreeAsync(a.p, stream),
        finish(stream), cudaGraphExecUpdate(a.exec, a.graph, &a.update), run(a.exec),
        cudaGraphInstantiate(&a.exec2, a.graph))
  PROBE(begin(), cudaMallocAsync(&a.p, 64, stream), cudaMemsetAsync(a.p, 3, 64, stream),
        cudaMemcpyAsync(device, a.p, 64, D2D, stream), cudaFreeAsync(a.p, stream), finish(stream),
        run(a.graph), run(a.exec))
  PROBE(begin(), cudaMallocAsync(&a.p, 64, stream), cudaFreeAsync(a.p, stream),
        cudaFreeAsync(a.p, stream), finish(stream))
  PROBE(begin(), cudaMallocAsync(&a.p, 64, stream), finish(stream),
        cudaPointerGetAttributes(&a.where, a.p), a.where.type, run(a.graph),
        cudaPointerGetAttributes(&a.where, a.p), a.where.type, run(a.exec))
}
