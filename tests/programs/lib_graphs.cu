// Graphs by capture and node by node, what a capture forbids, memory pools, and NVTX.
#include <nvtx3/nvToolsExt.h>

#include <cstdio>

#define SHOW(...) printf("%-38s %s\n", cudaGetErrorName(__VA_ARGS__), #__VA_ARGS__)

__device__ int symbol;
__global__ void scale(int* cells, int factor, int addend) {
  cells[threadIdx.x] = cells[threadIdx.x] * factor + addend + symbol;
}

int *cells, *seen;
cudaStream_t first, second;
cudaEvent_t forked, joined;
cudaGraph_t graph;
cudaGraphExec_t executable;

void report(void* label) { printf("%s: %x %x %x %x\n", (char*)label, seen[0], seen[1], seen[2], seen[3]); }

void describe(cudaGraph_t graph) {
  cudaGraphNode_t nodes[16];
  size_t count = 16, roots, kinds[16] = {};
  cudaGraphGetNodes(graph, nodes, &count);
  cudaGraphGetRootNodes(graph, nullptr, &roots);
  size_t edges;
  cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges);
  printf("%zu nodes, %zu roots, %zu edges, kinds", count, roots, edges);
  for (size_t i = 0; i < count; i++) {
    cudaGraphNodeType type;
    cudaGraphNodeGetType(nodes[i], &type);
    kinds[type]++;
  }
  for (int type = 0; type < 12; type++) printf(" %zu", kinds[type]);
  printf("\n");
}

void launch() {
  cudaGraphLaunch(executable, first);
  cudaStreamSynchronize(first);
}

void capture(int factor, bool longer) {
  cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
  cudaMemsetAsync(cells, 1, 4, first);
  cudaEventRecord(forked, first);
  cudaStreamWaitEvent(second, forked);
  scale<<<1, 2, 0, first>>>(cells, factor, 1);
  scale<<<1, 2, 0, second>>>(cells + 2, factor, 2);
  if (longer) scale<<<1, 2, 0, second>>>(cells + 2, factor, 2);
  cudaEventRecord(joined, second);
  cudaStreamWaitEvent(first, joined);
  cudaMemcpyAsync(seen, cells, 16, cudaMemcpyDeviceToHost, first);
  cudaLaunchHostFunc(first, report, (void*)"captured");
  SHOW(cudaStreamEndCapture(first, &graph));
}

void by_capture() {
  capture(3, false);
  describe(graph);
  cudaGraphInstantiate(&executable, graph, nullptr, nullptr, 0);
  cudaGraphDestroy(graph);
  launch(), launch();
  cudaGraphExecUpdateResultInfo outcome;
  for (bool longer : {false, true}) {
    capture(5, longer);
    SHOW(cudaGraphExecUpdate(executable, graph, &outcome));
    printf("result %d\n", outcome.result);
    launch();
  }
  SHOW(cudaGraphExecDestroy(executable));
}

void by_nodes() {
  cudaGraph_t inner, clone;
  cudaGraphNode_t fill, set, kernel, child, empty, copy, host, found, timed;
  cudaGraphCreate(&graph, 0), cudaGraphCreate(&inner, 0);
  int factor = 2, addend = 7;
  void* arguments[] = {&cells, &factor, &addend};
  cudaKernelNodeParams call = {(void*)scale, 1, 4, 0, arguments};
  cudaGraphAddKernelNode(&found, inner, nullptr, 0, &call);
  addend = 0;

  // The first to be added is the last to run.
  const cudaHostNodeParams print = {report, (void*)"built"};
  cudaGraphAddHostNode(&host, graph, nullptr, 0, &print);
  cudaMemsetParams pattern = {cells, 8, 0x123, 2, 4, 2};
  cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &pattern);
  cudaGraphAddMemcpyNodeToSymbol(&set, graph, &fill, 1, symbol, cells, 1, 0, cudaMemcpyDeviceToDevice);
  cudaGraphAddKernelNode(&kernel, graph, &set, 1, &call);
  cudaGraphAddChildGraphNode(&child, graph, &kernel, 1, inner);
  cudaGraphAddEmptyNode(&empty, graph, &child, 1);
  cudaGraphAddEventRecordNode(&timed, graph, &empty, 1, forked);
  cudaGraphAddMemcpyNode1D(&copy, graph, &empty, 1, seen, cells, 16, cudaMemcpyDeviceToHost);
  SHOW(cudaGraphAddDependencies(graph, &copy, &host, nullptr, 1));
  SHOW(cudaGraphAddDependencies(graph, &copy, &host, nullptr, 1));
  describe(graph);
  cudaGraphInstantiate(&executable, graph);
  launch();
  SHOW(cudaEventQuery(forked));

  call.blockDim = 2;
  SHOW(cudaGraphExecKernelNodeSetParams(executable, kernel, &call));
  launch();
  SHOW(cudaGraphNodeSetEnabled(executable, fill, 0));
  launch();
  SHOW(cudaGraphExecKernelNodeSetParams(executable, fill, &call));
  cudaGraphKernelNodeGetParams(kernel, &call);
  printf("the graph keeps %u threads and factor %d\n", call.blockDim.x, *(int*)call.kernelParams[1]);

  cudaGraphClone(&clone, graph);
  SHOW(cudaGraphNodeFindInClone(&found, fill, clone));
  pattern = {cells, 0, 0xabcdef, 4, 4, 1};
  SHOW(cudaGraphMemsetNodeSetParams(found, &pattern));
  cudaGraphInstantiate(&executable, clone);
  launch();
  cudaGraphAddDependencies(graph, &host, &fill, nullptr, 1);
  SHOW(cudaGraphInstantiate(&executable, graph));
  SHOW(cudaGraphDestroyNode(empty));
  describe(graph);
}

void with_memory() {
  int* scratch;
  cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(&scratch, 16, first);
  cudaMemcpyAsync(scratch, cells, 16, cudaMemcpyDeviceToDevice, first);
  scale<<<1, 4, 0, first>>>(scratch, 2, 0);
  cudaMemcpyAsync(seen, scratch, 16, cudaMemcpyDeviceToHost, first);
  cudaFreeAsync(scratch, first);
  cudaStreamEndCapture(first, &graph);
  describe(graph);
  cudaGraphInstantiate(&executable, graph);
  cudaGraphDestroy(graph);
  launch(), launch(), report((void*)"with memory");
  cudaGraphExecDestroy(executable);

  cudaMemPool_t pool;
  unsigned long long threshold = 12345ull << 20;
  cudaDeviceGetDefaultMemPool(&pool, 0);
  SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
  threshold = 0;
  cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold);
  printf("threshold %llx\n", threshold);
  SHOW(cudaMemPoolDestroy(pool));
  cudaMemPoolProps properties = {cudaMemAllocationTypePinned, cudaMemHandleTypeNone, {cudaMemLocationTypeDevice, 0}};
  SHOW(cudaMemPoolCreate(&pool, &properties));
  SHOW(cudaMallocAsync(&scratch, 64, pool, first));
  SHOW(cudaFreeAsync(scratch, first));
  SHOW(cudaMemPoolDestroy(pool));
}

#define DURING(mode, ...)                                                                    \
  cudaStreamBeginCapture(first, cudaStreamCaptureMode##mode);                                \
  scale<<<1, 1, 0, first>>>(cells, 1, 0);                                                    \
  SHOW((__VA_ARGS__));                                                                       \
  cudaStreamIsCapturing(first, &status);                                                     \
  printf("  status %d, then %s", status, cudaGetErrorName(cudaMemsetAsync(cells, 0, 4, first))); \
  printf(" and %s\n", cudaGetErrorName(cudaStreamEndCapture(first, &graph)));

void forbidden() {
  cudaStreamCaptureStatus status;
  void* pointer;
  SHOW(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
  SHOW(cudaStreamEndCapture(first, &graph));
  DURING(Global, cudaStreamSynchronize(first))
  DURING(Global, cudaDeviceSynchronize())
  DURING(Global, cudaMalloc(&pointer, 4))
  DURING(Relaxed, cudaMalloc(&pointer, 4))
  DURING(Global, cudaMemcpy(seen, cells, 4, cudaMemcpyDeviceToHost))
  DURING(Global, cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal))
  DURING(Global, cudaEventRecord(forked, first), cudaEventSynchronize(forked))
  SHOW(cudaEventQuery(forked));
  DURING(Global, cudaEventRecord(joined, second), cudaStreamWaitEvent(first, joined))
  DURING(Global, cudaEventRecord(forked, first), cudaStreamWaitEvent(second, forked), cudaMemsetAsync(cells, 0, 4, second))
  SHOW(cudaStreamSynchronize(second));
}

int main() {
  nvtxRangePushA("graphs");
  cudaMalloc(&cells, 16), cudaMemset(cells, 0, 16), cudaMallocHost(&seen, 16);
  cudaStreamCreate(&first), cudaStreamCreate(&second);
  cudaEventCreate(&forked), cudaEventCreate(&joined);
  by_capture();
  by_nodes();
  with_memory();
  forbidden();
  printf("ranges %d\n", nvtxRangePop());
}
