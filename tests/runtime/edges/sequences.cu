// Calls whose answer depends on what came before.
#include "fixture.h"

__managed__ int shared_count = 3;
__global__ void fail() { __trap(); }
void report(cudaStream_t, cudaError_t status, void*) { a.i = status; }
cudaError_t begin(cudaStream_t in = stream) { return cudaStreamBeginCapture(in, GLOBAL); }

void cases() {
  PROBE(cudaGetSymbolAddress(&a.p, shared_count), cudaPointerGetAttributes(&a.where, a.p),
        a.where.type, cudaFree(a.p))
  PROBE(cudaMemPrefetchAsync(&shared_count, 4, gpu, 0, stream),
        cudaMemAdvise(&shared_count, 4, cudaMemAdviseUnsetReadMostly, gpu),
        cudaStreamAttachMemAsync(stream, &shared_count, 0, cudaMemAttachGlobal))
  PROBE(BEHIND(stream, cudaMemcpyFromSymbolAsync(pinned, shared_count, 4, 0, D2H, stream)))
  PROBE(cudaGetSymbolAddress(&a.p, constant), cudaMemset(a.p, 1, 8),
        cudaMemcpy(a.p, pinned, 65, H2D), cudaHostRegister(a.p, 8, 0))
  PROBE(cudaMalloc(&a.p, 64), cudaFree(a.p), cudaMemset(a.p, 0, 64),
        cudaMemcpy(a.p, pinned, 16, H2D), cudaPointerGetAttributes(&a.where, a.p), a.where.type)
  PROBE(cudaMallocHost(&a.p, 64), cudaFreeHost(a.p), cudaFreeHost(a.p), cudaHostGetFlags(&a.u, a.p))
  PROBE(cudaMallocAsync(&a.p, 64, stream), cudaFreeAsync(a.p, other), cudaDeviceSynchronize(),
        cudaFree(a.p))
  PROBE(cudaMallocPitch(&a.p, &a.n, 100, 3), cudaMemset(a.p, 0, a.n * 3),
        cudaMemset2D(a.p, a.n, 0, a.n, 4), cudaMemcpy2D(a.p, a.n, pinned, 100, 100, 3, H2D))
  PROBE(cudaPointerGetAttributes(&a.where, device + kBytes - 1), a.where.type,
        cudaPointerGetAttributes(&a.where, symbol), a.where.type)
  PROBE(cudaHostRegister(pageable, 64, cudaHostRegisterReadOnly),
        cudaMemcpy(device, pageable, 16, H2D), cudaHostUnregister(pageable))
  PROBE(cudaMemcpy(device + 8, device, 64, D2D), cudaMemset(device, 0, kBytes),
        cudaMemcpy(pinned, pinned, 8, H2H))
  PROBE(cudaSetDevice(1), cudaStreamQuery(stream), cudaPeekAtLastError(), cudaMemset(nullptr, 0, 1),
        cudaPeekAtLastError())
  PROBE(ON_THREAD(cudaSetDevice(1)), cudaPeekAtLastError())
  PROBE(BEHIND(stream, (cudaStreamQuery(stream), cudaPeekAtLastError())))
  PROBE(BEHIND(other, (cudaEventRecord(event, other), cudaStreamWaitEvent(stream, event), cudaEventRecord(event, cudaStreamPerThread), cudaStreamSynchronize(stream))))
  PROBE(BEHIND(other, (cudaEventRecord(event, other), cudaStreamWaitEvent(0, event), cudaStreamQuery(stream))))
  PROBE(BEHIND(other, cudaMemcpy(pageable, device, 16, D2H)))
  PROBE(BEHIND(other, cudaMemcpyToSymbol(constant, pageable, 16)))
  PROBE(BEHIND(other, cudaMemset(managed, 1, 16)))
  PROBE(BEHIND(cudaStreamPerThread, cudaMemcpy(pageable, device, 16, D2H)))
  PROBE(BEHIND(stream, ON_THREAD(cudaMemcpyAsync(pageable, device, 16, D2H, cudaStreamPerThread))))
  PROBE(BEHIND(stream, cudaMemcpy2DFromArrayAsync(pageable, 32, array, 0, 0, 16, 2, D2H, stream)))
  PROBE(BEHIND(stream, cudaMemcpy2DToArray(array, 0, 0, device, 32, 16, 2, D2D)))
  PROBE(BEHIND(stream, (cudaLaunchHostFunc(stream, on_host, pageable), cudaStreamDestroy(take(stream)))))
  PROBE(begin(), cudaStreamGetCaptureInfo(stream, &a.status, &a.id),
        cudaStreamGetCaptureInfo(other, &a.status, (unsigned long long*)&a.n), a.status, a.id != 7)
  PROBE(begin(), cudaEventRecord(event, stream), cudaEventDestroy(take(event)),
        cudaMemsetAsync(device, 1, 4, stream), finish(stream))
  PROBE(begin(), cudaEventRecordWithFlags(unrecorded, stream, cudaEventRecordExternal),
        finish(stream), cudaEventQuery(unrecorded), run(a.graph),
        cudaEventElapsedTime(&a.ms, event, unrecorded))
  PROBE(begin(), cudaLaunchCooperativeKernel((void*)store, 1, 1, a.arguments, 0, stream),
        a.value = 6, finish(stream), run(a.graph))
  PROBE(begin(), begin(other), finish(stream), cudaMalloc(&a.p, 4), finish(other))
  PROBE(begin(), finish(stream), cudaGraphExecUpdate(exec, a.graph, &a.update), a.update.result,
        run(a.graph))
  PROBE(begin(), cudaMallocAsync(&a.p, 64, stream), cudaMemcpyAsync(a.p, pinned, 65, H2D, stream),
        cudaFree(a.p), finish(stream))
  PROBE(cudaGraphClone(&a.graph, graph), cudaGraphExecUpdate(exec, a.graph, &a.update),
        cudaGraphNodeFindInClone(&a.node, fill_node, a.graph),
        cudaGraphExecMemsetNodeSetParams(exec, a.node, &a.fill),
        cudaGraphExecMemsetNodeSetParams(exec, fill_node, &a.fill))
  PROBE(cudaGraphDestroyNode(fill_node), cudaGraphExecUpdate(exec, graph, &a.update),
        a.update.result, cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &a.n), a.n)
  PROBE(cudaGraphKernelNodeGetParams(kernel_node, &a.kernel), *(int*)a.kernel.kernelParams[1],
        a.kernel.func == (void*)store, a.kernel.extra)
  PROBE(cudaGraphLaunch(exec, stream), cudaGraphLaunch(exec, other), cudaGraphLaunch(exec, 0))
  PROBE_AND_RESTART(LAUNCH(fail, 1, 1, 0, stream),
                    cudaStreamAddCallback(stream, report, nullptr, 0),
                    cudaStreamSynchronize(stream), cudaGetLastError(), cudaGetLastError(),
                    cudaDeviceReset(), cudaMalloc(&a.p, 4), keeps_fixture = true)
  PROBE_AND_RESTART(cudaMemcpyToSymbol(symbol, pinned, 4), cudaDeviceReset(),
                    cudaMemcpyFromSymbol(&a.i, symbol, 4), a.i,
                    cudaPointerGetAttributes(&a.where, device), cudaDeviceReset(),
                    keeps_fixture = true)
}
