// The functions of graphs. Part of cuda_runtime_api.h.

// Capture

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode);
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph);
cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus* status);
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, enum cudaStreamCaptureStatus* status,
                                     unsigned long long* id __ANYWARP_OR(0),
                                     cudaGraph_t* graph __ANYWARP_OR(0),
                                     const cudaGraphNode_t** dependencies __ANYWARP_OR(0),
                                     const cudaGraphEdgeData** data __ANYWARP_OR(0),
                                     size_t* count __ANYWARP_OR(0));
cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode* mode);

// Structure

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags);
cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph);
cudaError_t cudaGraphDestroy(cudaGraph_t graph);
cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count);
cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count);
cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                              cudaGraphEdgeData* data, size_t* count);
cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, const cudaGraphEdgeData* data,
                                     size_t count);
cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                        const cudaGraphNode_t* to, const cudaGraphEdgeData* data,
                                        size_t count);
cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                         cudaGraphEdgeData* data, size_t* count);
cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                           cudaGraphEdgeData* data, size_t* count);
cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, enum cudaGraphNodeType* type);
cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* found, cudaGraphNode_t node,
                                     cudaGraph_t clone);
cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node);

// Nodes. Most kinds can be added to a graph, and changed there or in an executable graph.

#define __ANYWARP_NEW_NODE \
  cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *dependencies, size_t count
#define __ANYWARP_NODE_KIND(Kind, suffix, ...)                                           \
  cudaError_t cudaGraphAdd##Kind##Node##suffix(__ANYWARP_NEW_NODE, __VA_ARGS__);         \
  cudaError_t cudaGraph##Kind##NodeSetParams##suffix(cudaGraphNode_t node, __VA_ARGS__); \
  cudaError_t cudaGraphExec##Kind##NodeSetParams##suffix(cudaGraphExec_t executable,     \
                                                         cudaGraphNode_t node, __VA_ARGS__);

__ANYWARP_NODE_KIND(Kernel, , const struct cudaKernelNodeParams* parameters)
__ANYWARP_NODE_KIND(Memset, , const struct cudaMemsetParams* parameters)
__ANYWARP_NODE_KIND(Host, , const struct cudaHostNodeParams* parameters)
__ANYWARP_NODE_KIND(Memcpy, , const struct cudaMemcpy3DParms* parameters)
__ANYWARP_NODE_KIND(Memcpy, 1D, void* to, const void* from, size_t bytes, enum cudaMemcpyKind kind)
__ANYWARP_NODE_KIND(Memcpy, ToSymbol, const void* symbol, const void* from, size_t bytes,
                    size_t offset, enum cudaMemcpyKind kind)
__ANYWARP_NODE_KIND(Memcpy, FromSymbol, void* to, const void* symbol, size_t bytes, size_t offset,
                    enum cudaMemcpyKind kind)

cudaError_t cudaGraphAddEmptyNode(__ANYWARP_NEW_NODE);
cudaError_t cudaGraphAddChildGraphNode(__ANYWARP_NEW_NODE, cudaGraph_t child);
cudaError_t cudaGraphAddEventRecordNode(__ANYWARP_NEW_NODE, cudaEvent_t event);
cudaError_t cudaGraphAddEventWaitNode(__ANYWARP_NEW_NODE, cudaEvent_t event);
cudaError_t cudaGraphAddMemAllocNode(__ANYWARP_NEW_NODE, struct cudaMemAllocNodeParams* parameters);
cudaError_t cudaGraphAddMemFreeNode(__ANYWARP_NEW_NODE, void* pointer);
cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node,
                                         struct cudaKernelNodeParams* parameters);
cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, struct cudaMemsetParams* parameters);
cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, struct cudaHostNodeParams* parameters);

#undef __ANYWARP_NEW_NODE
#undef __ANYWARP_NODE_KIND

// Executable graphs

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long flags __ANYWARP_OR(0));
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long flags __ANYWARP_OR(0));
cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* outcome);
cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                 cudaGraph_t child);
cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                    unsigned enabled);
cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                    unsigned* enabled);
cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream);
cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream);
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable);
