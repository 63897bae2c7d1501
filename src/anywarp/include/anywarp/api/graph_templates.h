// The C++ overloads for graphs and pools, among them the signatures of CUDA 11 and 12.
#pragma once

#include "../../cuda_runtime_api.h"

extern "C++" {

template <class T>
static cudaError_t cudaMallocFromPoolAsync(T** pointer, size_t bytes, cudaMemPool_t pool,
                                           cudaStream_t stream) {
  return ::cudaMallocFromPoolAsync((void**)pointer, bytes, pool, stream);
}

template <class T>
static cudaError_t cudaMallocAsync(T** pointer, size_t bytes, cudaMemPool_t pool,
                                   cudaStream_t stream) {
  return ::cudaMallocFromPoolAsync((void**)pointer, bytes, pool, stream);
}

// A node's copy to or from a symbol that is given by reference. The parameters come first in
// parentheses, and then the arguments that pass them on.
#define __LIST(...) __VA_ARGS__
#define __SYMBOL_COPIES(to_name, from_name, parameters, ...)                                   \
  template <class T>                                                                           \
  static cudaError_t to_name(__LIST parameters, const T& symbol, const void* from,             \
                             size_t bytes, size_t offset, cudaMemcpyKind kind) {               \
    return ::to_name(__VA_ARGS__, (const void*)&symbol, from, bytes, offset, kind);            \
  }                                                                                            \
  template <class T>                                                                           \
  static cudaError_t from_name(__LIST parameters, void* to, const T& symbol, size_t bytes,     \
                               size_t offset, cudaMemcpyKind kind) {                           \
    return ::from_name(__VA_ARGS__, to, (const void*)&symbol, bytes, offset, kind);            \
  }
__SYMBOL_COPIES(cudaGraphAddMemcpyNodeToSymbol, cudaGraphAddMemcpyNodeFromSymbol,
                (cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                 size_t count),
                node, graph, dependencies, count)
__SYMBOL_COPIES(cudaGraphMemcpyNodeSetParamsToSymbol, cudaGraphMemcpyNodeSetParamsFromSymbol,
                (cudaGraphNode_t node), node)
__SYMBOL_COPIES(cudaGraphExecMemcpyNodeSetParamsToSymbol,
                cudaGraphExecMemcpyNodeSetParamsFromSymbol,
                (cudaGraphExec_t executable, cudaGraphNode_t node), executable, node)
#undef __LIST
#undef __SYMBOL_COPIES

inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                        cudaGraphNode_t* culprit, char* log, size_t logBytes) {
  if (culprit) *culprit = nullptr;
  if (log && logBytes) *log = 0;
  return ::cudaGraphInstantiate(executable, graph, 0);
}

inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                       cudaGraphNode_t* culprit,
                                       cudaGraphExecUpdateResult* result) {
  cudaGraphExecUpdateResultInfo outcome = {cudaGraphExecUpdateError, nullptr, nullptr};
  const cudaError_t error = ::cudaGraphExecUpdate(executable, graph, &outcome);
  if (culprit) *culprit = outcome.errorNode;
  if (result) *result = outcome.result;
  return error;
}

// Before CUDA 13, edges had no data.

template <class = void>  // so that six arguments that end in null choose the other
static inline cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream,
                                                   cudaStreamCaptureStatus* status,
                                                   unsigned long long* id, cudaGraph_t* graph,
                                                   const cudaGraphNode_t** dependencies,
                                                   size_t* count) {
  return ::cudaStreamGetCaptureInfo(stream, status, id, graph, dependencies, nullptr, count);
}

inline cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                                     size_t* count) {
  return ::cudaGraphGetEdges(graph, from, to, nullptr, count);
}

inline cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                            const cudaGraphNode_t* to, size_t count) {
  return ::cudaGraphAddDependencies(graph, from, to, nullptr, count);
}

inline cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                               const cudaGraphNode_t* to, size_t count) {
  return ::cudaGraphRemoveDependencies(graph, from, to, nullptr, count);
}

inline cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                                size_t* count) {
  return ::cudaGraphNodeGetDependencies(node, nodes, nullptr, count);
}

inline cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                                  size_t* count) {
  return ::cudaGraphNodeGetDependentNodes(node, nodes, nullptr, count);
}

}  // extern "C++"
