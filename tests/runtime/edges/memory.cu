// Allocating, describing, copying and filling each kind of memory.
#include "fixture.h"

struct Kind {
  std::string name;
  char*& start;
};

const Kind kKinds[] = {{"device", device},   {"pooled", pooled},         {"pinned", pinned},
                       {"managed", managed}, {"registered", registered}, {"pageable", pageable}};
const Kind kSides[] = {{"device", device}, {"pinned", pinned}, {"managed", managed}, {"pageable", pageable}};

static __device__ int of_file = 9;

__global__ void find_unnamed(const void** place, int which) {
  static int of_function = 21;
  *place = which == 0 ? &of_file : which == 1 ? &of_function : (const void*)"text";
}

cudaError_t locate(int which) {
  find_unnamed<<<1, 1>>>((const void**)pooled, which);
  cudaError_t error = cudaMemcpy(&a.p, pooled, sizeof a.p, D2H);
  cudaMemset(pooled, 0, sizeof a.p);
  return error;
}

// Memory for a copy that is too large to be staged in one piece.
char* large(const Kind& kind, int which) {
  constexpr size_t kLarge = 8 << 20;
  static char* starts[4][2];
  char*& start = starts[&kind - kSides][which];
  if (start) return start;
  if (kind.name == "device") cudaMalloc(&start, kLarge);
  if (kind.name == "pinned") cudaMallocHost(&start, kLarge);
  if (kind.name == "managed") cudaMallocManaged(&start, kLarge);
  return start ? start : start = (char*)calloc(kLarge, 1);
}

void cases() {
  PROBE(cudaMalloc((void**)nullptr, 64))
  PROBE(cudaMalloc(&a.p, 0), a.p)
  PROBE(cudaMalloc(&a.p, kHuge), a.p)
  PROBE(cudaMalloc(&a.p, SIZE_MAX), a.p)
  PROBE(cudaMalloc(&a.p, 1), uintptr_t(a.p) % 256)
  PROBE(cudaMallocPitch((void**)nullptr, &a.n, 64, 2))
  PROBE(cudaMallocPitch(&a.p, nullptr, 64, 2))
  PROBE(cudaMallocPitch(&a.p, &a.n, 0, 2), a.p, a.n)
  PROBE(cudaMallocPitch(&a.p, &a.n, 64, 0), a.p, a.n)
  PROBE(cudaMallocPitch(&a.p, &a.n, 513, 1), a.n)
  PROBE(cudaMallocPitch(&a.p, &a.n, 64, kHuge), a.p)
  PROBE(cudaMallocPitch(&a.p, &a.n, kHuge, 1), a.p)
  PROBE(cudaMalloc3D(nullptr, {1, 1, 1}))
  PROBE(cudaMalloc3D(&a.box, {100, 5, 3}), a.box.pitch, a.box.xsize, a.box.ysize)
  PROBE(cudaMalloc3D(&a.box, {100, 5, 0}), a.box.ptr, a.box.pitch, a.box.xsize, a.box.ysize)
  PROBE(cudaMalloc3D(&a.box, {0, 5, 3}), a.box.ptr, a.box.pitch, a.box.xsize, a.box.ysize)
  PROBE(cudaMallocManaged((void**)nullptr, 64))
  PROBE(cudaMallocManaged(&a.p, 0), a.p)
  PROBE(cudaMallocManaged(&a.p, 0, 0), a.p)
  PROBE(cudaMallocManaged(&a.p, 64, 0), a.p)
  PROBE(cudaMallocManaged(&a.p, 64, cudaMemAttachHost))
  PROBE(cudaMallocManaged(&a.p, 64, cudaMemAttachSingle))
  PROBE(cudaMallocAsync((void**)nullptr, 64, stream))
  PROBE(cudaMallocAsync(&a.p, 0, stream), a.p)
  PROBE(cudaMallocAsync(&a.p, kHuge, stream), a.p)
  PROBE(cudaMallocHost((void**)nullptr, 64))
  PROBE(cudaMallocHost(&a.p, 0), a.p)
  for (unsigned flags : {0, 1, 2, 4, 7, 8, 16}) {
    heading = "flags " + std::to_string(flags) + ": ";
    PROBE(cudaHostAlloc(&a.p, 64, flags), cudaHostGetFlags(&a.u, a.p), a.u)
    PROBE(cudaHostAlloc(&a.p, 0, flags))
  }
  for (unsigned flags : {0, 1, 2, 3, 16}) {
    heading = "flags " + std::to_string(flags) + ": ";
    PROBE(cudaHostRegister(pageable, 64, flags), cudaHostGetFlags(&a.u, pageable), a.u,
          cudaHostUnregister(pageable))
  }
  heading = "";
  PROBE(cudaHostRegister(nullptr, 64, 0))
  PROBE(cudaHostRegister(pageable, 0, 0))
  PROBE(cudaHostRegister(pageable + 1, 63, 0), cudaHostRegister(pageable + 64, 64, 0),
        cudaHostUnregister(pageable + 1), cudaHostUnregister(pageable + 64))
  PROBE(cudaHostRegister(pageable + 64, 64, 0), cudaHostRegister(pageable, 256, 0),
        cudaHostUnregister(pageable + 64), cudaHostUnregister(pageable))
  PROBE(cudaHostRegister(pageable, 64, 0), cudaMemcpy(device, pageable, 128, H2D),
        cudaMemcpy(pageable + 32, device, 128, D2H), cudaHostUnregister(pageable))
  PROBE(cudaHostRegister(pageable + 64, 64, 0), cudaMemcpy(device, pageable, 256, H2D),
        cudaHostUnregister(pageable + 64))
  PROBE(cudaHostUnregister(nullptr))
  PROBE(cudaHostGetDevicePointer((void**)nullptr, pinned, 0))
  PROBE(cudaHostGetDevicePointer(&a.p, nullptr, 0), a.p)
  PROBE(cudaHostGetDevicePointer(&a.p, pinned, 1), a.p)
  PROBE(cudaHostGetFlags(nullptr, pinned))
  PROBE(cudaHostGetFlags(&a.u, nullptr))
  PROBE(cudaMemGetInfo(nullptr, nullptr))
  PROBE(cudaPointerGetAttributes(nullptr, device))
  PROBE(cudaPointerGetAttributes(&a.where, nullptr), a.where.type, a.where.device)
  PROBE(cudaGetSymbolAddress(&a.p, symbol), cudaPointerGetAttributes(&a.where, a.p), a.where.type,
        cudaFree(a.p))
  PROBE(cudaMalloc(&a.p, 64), cudaFree(a.p), cudaFree(a.p))
  PROBE(cudaMallocAsync(&a.p, 64, stream), cudaFreeAsync(a.p, stream),
        cudaStreamSynchronize(stream), cudaFreeAsync(a.p, stream))

  for (const Kind& kind : kKinds) {
    heading = kind.name + ": ";
    auto& p = kind.start;
    PROBE(cudaFree(take(p)))
    PROBE(cudaFree(p + 16))
    PROBE(cudaFreeHost(take(p)))
    PROBE(cudaFreeHost(p + 16))
    PROBE(cudaFreeAsync(take(p), stream))
    PROBE(cudaFreeAsync(p + 16, stream))
    PROBE(cudaHostRegister(take(p), 64, 0))
    PROBE(cudaHostUnregister(take(p)))
    PROBE(cudaHostUnregister(p + 16))
    PROBE(cudaHostGetDevicePointer(&a.p, p + 16, 0), a.p == p + 16)
    PROBE(cudaHostGetFlags(&a.u, p + 16), a.u)
    PROBE(cudaPointerGetAttributes(&a.where, p + 16), a.where.type, a.where.device,
          a.where.devicePointer, a.where.hostPointer)
    PROBE(cudaMemPrefetchAsync(p, 64, gpu, 0, stream))
    PROBE(cudaMemAdvise(p, 64, cudaMemAdviseUnsetReadMostly, gpu))
    PROBE(cudaStreamAttachMemAsync(stream, p, 0, cudaMemAttachGlobal))
    PROBE(cudaStreamAttachMemAsync(stream, p, kBytes, cudaMemAttachGlobal))
    PROBE(cudaMemset(p + 1, 0x1234, 15))
    PROBE(cudaMemset(p + kBytes - 8, 1, 9))
    PROBE(cudaMemset2D(p, 64, 1, 16, 3))
    PROBE(BEHIND(stream, cudaMemset(p, 1, 16)))
    PROBE(BEHIND(stream, cudaMemset2D(p, 64, 1, 16, 2)))
    PROBE(BEHIND(stream, cudaMemset3D({p, 64, 64, 4}, 1, {16, 2, 2})))
    PROBE(BEHIND(stream, cudaMemsetAsync(p, 1, 16, stream)))
    PROBE(BEHIND(stream, cudaMemcpyPeer(device + 64, 0, p, 0, 16)))
    PROBE(BEHIND(stream, cudaMemcpyPeer(p, 0, device + 64, 0, 16)))
    PROBE(BEHIND(stream, cudaMemcpyToSymbol(symbol, p, 16, 0, ANY)))
    PROBE(BEHIND(stream, cudaMemcpyFromSymbolAsync(p, symbol, 16, 0, ANY, stream)))
    PROBE(BEHIND(stream, cudaMemcpy2DToArrayAsync(array, 0, 0, p, 32, 16, 2, ANY, stream)))
    PROBE(cudaMemcpyToSymbol(symbol, p, 16, 0, D2D))
    PROBE(cudaMemcpyFromSymbol(p, symbol, 16))
  }

  for (const Kind& target : kSides) {
    for (const Kind& source : kSides) {
      heading = source.name + " to " + target.name + ": ";
      auto &to = target.start, &from = source.start;
      PROBE(cudaMemcpy(to, from + 256, 16, H2H), cudaMemcpy(to + 16, from + 256, 16, H2D),
            cudaMemcpy(to + 32, from + 256, 16, D2H), cudaMemcpy(to + 48, from + 256, 16, D2D))
      PROBE(cudaMemcpy2D(to, 64, from + 256, 32, 8, 2, H2H),
            cudaMemcpy2D(to + 16, 64, from + 256, 32, 8, 2, H2D),
            cudaMemcpy2D(to + 32, 64, from + 256, 32, 8, 2, D2H),
            cudaMemcpy2D(to + 48, 64, from + 256, 32, 8, 2, D2D))
      PROBE(BEHIND(stream, cudaMemcpy(to, from + 256, 16, ANY)))
      PROBE(BEHIND(stream, cudaMemcpy2D(to, 64, from + 256, 32, 16, 2, ANY)))
      PROBE(BEHIND(stream, cudaMemcpyAsync(to, from + 256, 16, ANY, stream)))
      PROBE(BEHIND(stream, cudaMemcpyAsync(to, from + 256, 16, H2H, stream)))
      PROBE(BEHIND(stream, cudaMemcpyAsync(to, from + 256, 16, H2D, stream)))
      PROBE(BEHIND(stream, cudaMemcpyAsync(to, from + 256, 16, D2H, stream)))
      PROBE(BEHIND(stream, cudaMemcpyAsync(to, from + 256, 16, D2D, stream)))
      PROBE(BEHIND(stream, cudaMemcpy(to, from + 256, 16, D2D)))
      PROBE(BEHIND(stream, cudaMemcpy2DAsync(to, 64, from + 256, 32, 16, 2, H2D, stream)))
      PROBE(BEHIND(stream, cudaMemcpy2DAsync(to, 64, from + 256, 32, 16, 2, ANY, stream)))
      PROBE(bool(large(target, 0)), bool(large(source, 1)),
            BEHIND(stream, cudaMemcpyAsync(large(target, 0), large(source, 1), 100000, ANY, stream)))
      PROBE(BEHIND(stream, cudaMemcpyAsync(large(target, 0), large(source, 1), 8 << 20, ANY, stream)))
      PROBE(cudaStreamBeginCapture(stream, GLOBAL),
            cudaMemcpyAsync(to, from + 256, 16, ANY, stream), finish(stream), run(a.graph))
    }
  }

  heading = "";
  // Pageable memory is read at the call, unless a graph holds the copy.
  PROBE(BEHIND(stream, (cudaMemcpyAsync(device, pageable, 16, H2D, stream), pageable[0] = 1)))
  PROBE(BEHIND(stream, (cudaMemcpy2DAsync(device, 64, pageable, 32, 16, 2, H2D, stream), pageable[32] = 1)))
  PROBE(cudaStreamBeginCapture(stream, GLOBAL), cudaMemcpyAsync(device, pageable, 16, H2D, stream),
        finish(stream), pageable[0] = 1, run(a.graph))
  PROBE(cudaMemPrefetchAsync(managed, 0, gpu, 0, stream))
  PROBE(cudaMemPrefetchAsync(nullptr, 64, gpu, 0, stream))
  PROBE(cudaMemPrefetchAsync(managed + 8, kBytes, gpu, 0, stream))
  PROBE(cudaMemPrefetchAsync(managed, 64, gpu, 1, stream))
  PROBE(cudaMemAdvise(managed, 0, cudaMemAdviseSetReadMostly, gpu))
  PROBE(cudaMemAdvise(nullptr, 64, cudaMemAdviseSetReadMostly, gpu))
  PROBE(cudaMemAdvise(managed + 8, kBytes, cudaMemAdviseUnsetReadMostly, gpu))
  PROBE(cudaMemAdvise(managed, 64, cudaMemoryAdvise(0), gpu),
        cudaMemAdvise(managed, 64, cudaMemoryAdvise(7), gpu))
  for (auto [type, id] : {std::pair{0, 0}, {1, 1}, {1, -1}, {2, 0}, {2, 9}, {3, 0}, {3, -1}, {4, 9}, {5, 0}}) {
    heading = "location " + std::to_string(type) + " " + std::to_string(id) + ": ";
    const cudaMemLocation place = {cudaMemLocationType(type), id};
    PROBE(cudaMemPrefetchAsync(managed, 64, place, 0, stream))
    for (int advice = 1; advice <= 6; ++advice) {
      PROBE(cudaMemAdvise(managed, 64, cudaMemoryAdvise(advice), place), advice)
    }
  }
  heading = "";
  PROBE(cudaStreamAttachMemAsync(stream, (void*)nullptr, 0, cudaMemAttachGlobal))
  PROBE(cudaStreamAttachMemAsync(stream, managed, 64, cudaMemAttachGlobal))
  PROBE(cudaStreamAttachMemAsync(stream, managed + 16, 0, cudaMemAttachGlobal))
  PROBE(cudaStreamAttachMemAsync(stream, managed, 0, 0))
  PROBE(cudaStreamAttachMemAsync(stream, managed, 0, 3))
  PROBE(cudaStreamAttachMemAsync(stream, managed, 0, 8))
  PROBE(cudaStreamAttachMemAsync(0, managed, 0, cudaMemAttachHost),
        cudaStreamAttachMemAsync(0, managed, 0, cudaMemAttachGlobal))
  PROBE(cudaStreamAttachMemAsync(0, take(managed), 0, cudaMemAttachSingle))
  PROBE(cudaStreamAttachMemAsync(cudaStreamLegacy, take(managed), 0, cudaMemAttachSingle))
  PROBE(cudaStreamAttachMemAsync(cudaStreamPerThread, take(managed), 0, cudaMemAttachSingle))

  // Memory of a module that the host has no name for.
  PROBE(locate(0), cudaMemcpy(pinned, a.p, 4, D2H), cudaMemcpy(a.p, pageable, 4, H2D),
        cudaMemset(a.p, 3, 2), cudaMemcpy(device, a.p, 4, D2D), cudaFree(a.p))
  PROBE(locate(1), cudaMemcpyAsync(pageable, a.p, 4, ANY, stream),
        cudaPointerGetAttributes(&a.where, a.p), a.where.type)
  PROBE(locate(2), cudaMemcpy2D(pinned, 8, a.p, 2, 2, 2, D2H))
  PROBE(BEHIND(stream, cudaMemcpyAsync(large(kSides[0], 0), large(kSides[3], 1), 1 << 20, H2D, stream)))
  PROBE(BEHIND(stream, cudaMemcpy3DAsync(&(a.copy.srcPtr.ptr = pageable, a.copy), stream)))
  PROBE(BEHIND(stream, cudaMemcpyAsync(registered, managed, 16, D2H, stream)))
  PROBE(BEHIND(stream, cudaMemcpyAsync(registered, pinned, 16, H2D, stream)))
  PROBE(BEHIND(stream, cudaMemcpyToSymbolAsync(symbol, managed, 16, 0, H2D, stream)))
  PROBE(BEHIND(stream, cudaMemcpyPeerAsync(pinned, 0, registered, 0, 16, stream)))
  PROBE(BEHIND(stream, (cudaMemcpyAsync(device, pooled, 16, D2D, stream), cudaFreeAsync(take(pooled), stream))))
  PROBE(cudaMemcpy2DAsync(device, 0, pageable, 16, 16, 1, H2D, stream),
        cudaMemset2DAsync(pinned, 0, 1, 8, 2, stream),
        cudaMemset3DAsync({device, 0, 0, 1}, 1, {8, 1, 1}, stream))

  PROBE(cudaMemcpy(nullptr, nullptr, 0, H2D))
  PROBE(cudaMemcpy(nullptr, pinned, 16, H2D), cudaMemcpy(device, nullptr, 16, H2D),
        cudaMemcpy(nullptr, device, 16, D2H))
  PROBE(cudaMemcpy(nullptr, pinned, 16, ANY), cudaMemcpy(pinned, nullptr, 16, H2H))
  PROBE(cudaMemcpy(device, pinned, 16, cudaMemcpyKind(5)),
        cudaMemcpy(device, pinned, 0, cudaMemcpyKind(5)))
  PROBE(cudaMemcpy(device + kBytes - 8, pinned, 9, H2D),
        cudaMemcpy(device, pinned + kBytes - 8, 9, H2D))
  PROBE(cudaMemcpy(device, device, 16, D2D))
  PROBE(cudaMalloc(&a.p, 10), cudaMemcpy(a.p, pinned, 11, H2D), cudaMemset(a.p, 0, 11))
  PROBE(cudaMemcpy2D(device, 8, pinned, 32, 16, 2, H2D),
        cudaMemcpy2D(device, 32, pinned, 8, 16, 2, H2D))
  PROBE(cudaMemcpy2D(device, 8, pinned, 32, 16, 1, H2D))
  PROBE(cudaMemcpy2D(device, 0, pinned, 0, 16, 1, H2D))
  PROBE(cudaMemcpy2D(device, 32, pinned, 0, 16, 2, H2D))
  PROBE(cudaMemcpy2D(device, 8, pinned, 8, 16, 0, H2D),
        cudaMemcpy2D(nullptr, 0, nullptr, 0, 0, 2, H2D))
  PROBE(cudaMemcpy2D(nullptr, 32, pinned, 32, 16, 2, H2D),
        cudaMemcpy2D(device, 32, nullptr, 32, 16, 2, H2D))
  PROBE(cudaMemcpy2D(device, kHuge, pinned, 32, 16, 1, H2D))
  PROBE(cudaMemcpy2D(device, kHuge, pinned, 32, 16, 2, H2D))
  PROBE(cudaMemcpy2D(device, kBytes - 16, pinned, 32, 16, 2, H2D),
        cudaMemcpy2D(device, kBytes - 15, pinned, 32, 16, 2, H2D))
  PROBE(cudaMemcpy2D(device, 32, pinned, 32, 16, 2, cudaMemcpyKind(5)),
        cudaMemcpy2D(device, 32, pinned, 32, 0, 0, cudaMemcpyKind(5)),
        cudaMemcpy2D(device, 8, pinned, 32, 16, 2, cudaMemcpyKind(5)))
  PROBE(cudaMemcpy3D(nullptr), cudaMemcpy3DAsync(nullptr), cudaMemcpy3DPeer(nullptr),
        cudaMemcpy3DPeerAsync(nullptr))
  PROBE(a.copy.extent.depth = 0, cudaMemcpy3D(&a.copy), a.copy.srcPtr.ptr = nullptr,
        cudaMemcpy3D(&a.copy))
  PROBE(a.copy.extent.height = 0, a.copy.dstPtr.pitch = 8, cudaMemcpy3D(&a.copy))
  PROBE(a.copy.srcPtr.ptr = nullptr, cudaMemcpy3D(&a.copy))
  PROBE(a.copy.dstPtr.pitch = 8, cudaMemcpy3D(&a.copy), a.copy.extent.depth = 1,
        cudaMemcpy3D(&a.copy), a.copy.extent.height = 1, cudaMemcpy3D(&a.copy))
  PROBE(a.copy.srcPtr.pitch = 0, cudaMemcpy3D(&a.copy),
        a.copy.extent.height = a.copy.extent.depth = 1, cudaMemcpy3D(&a.copy))
  PROBE(a.copy.dstPtr.ysize = 1, cudaMemcpy3D(&a.copy), a.copy.extent.depth = 1,
        cudaMemcpy3D(&a.copy))
  PROBE(a.copy.srcPtr.ysize = 0, cudaMemcpy3D(&a.copy), a.copy.extent.depth = 1,
        cudaMemcpy3D(&a.copy))
  PROBE(a.copy.dstPtr.xsize = 0, cudaMemcpy3D(&a.copy))
  PROBE(a.copy.dstPos.x = 48, cudaMemcpy3D(&a.copy), a.copy.dstPos.x = 49, cudaMemcpy3D(&a.copy),
        a.copy.extent.height = a.copy.extent.depth = 1, cudaMemcpy3D(&a.copy))
  PROBE(a.copy.srcPos.y = 2, cudaMemcpy3D(&a.copy), a.copy.srcPos.y = 3, cudaMemcpy3D(&a.copy),
        a.copy.extent.depth = 1, cudaMemcpy3D(&a.copy), a.copy.srcPos.z = 1, cudaMemcpy3D(&a.copy))
  PROBE(a.copy.dstPos.z = 26, cudaMemcpy3D(&a.copy), a.copy.dstPos.z = 27, cudaMemcpy3D(&a.copy))
  PROBE(a.copy.kind = cudaMemcpyKind(5), cudaMemcpy3D(&a.copy), a.copy.extent.width = 0,
        cudaMemcpy3D(&a.copy))
  PROBE(a.copy.kind = D2H, cudaMemcpy3D(&a.copy))
  PROBE(a.peer.srcDevice = 1, cudaMemcpy3DPeer(&a.peer), a.peer.extent.width = 0,
        cudaMemcpy3DPeer(&a.peer))
  PROBE(cudaMemcpyPeer(device, 1, pooled, 0, 16), cudaMemcpyPeer(device, 0, pooled, -1, 16),
        cudaMemcpyPeer(device, 1, pooled, 0, 0))
  PROBE(cudaMemcpyPeer(nullptr, 0, pooled, 0, 16), cudaMemcpyPeer(nullptr, 0, nullptr, 0, 0))
  PROBE(cudaMemset(nullptr, 1, 0), cudaMemset(nullptr, 1, 16))
  PROBE(cudaMemset2D(device, 8, 1, 16, 2), cudaMemset2D(device, 8, 1, 16, 1),
        cudaMemset2D(device, 0, 2, 8, 1))
  PROBE(cudaMemset2D(nullptr, 0, 1, 16, 0), cudaMemset2D(nullptr, 0, 1, 0, 2),
        cudaMemset2D(device + 1, 33, 1, 5, 3))
  PROBE(cudaMemset2D(device, kBytes - 16, 1, 16, 2), cudaMemset2D(device, kBytes - 15, 2, 16, 2))
  for (cudaExtent size : {cudaExtent{16, 2, 2}, {64, 4, 2}, {65, 1, 1}, {65, 2, 1}, {65, 1, 2}, {16, 5, 1}, {16, 5, 2}, {64, 5, 2}, {16, 4, 33}, {65, 5, 0}}) {
    heading = std::to_string(size.width) + "x" + std::to_string(size.height) + "x" + std::to_string(size.depth) + ": ";
    PROBE(cudaMemset3D({device, 64, 64, 4}, 1, size))
    PROBE(cudaMemset3D({device, 64, 8, 4}, 1, size))
    PROBE(cudaMemset3D({device, 64, 64, 0}, 1, size))
  }
  heading = "";
  PROBE(cudaGetSymbolAddress(nullptr, symbol))
  PROBE(cudaGetSymbolSize(nullptr, symbol))
  PROBE(cudaGetSymbolAddress(&a.p, (const void*)nullptr), cudaGetSymbolAddress(&a.p, a.i),
        cudaGetSymbolAddress(&a.p, (const void*)"symbol"))
  PROBE(cudaGetSymbolAddress(&a.p, symbol[1]), cudaGetSymbolSize(&a.n, a.i),
        cudaGetSymbolSize(&a.n, constant), a.n)
  PROBE(cudaMemcpyToSymbol(a.i, pinned, 4), cudaMemcpyToSymbol(a.i, pinned, 0),
        cudaMemcpyFromSymbol(pinned, a.i, 4), cudaMemcpyFromSymbolAsync(pinned, a.i, 0))
  PROBE(cudaMemcpyToSymbol(symbol, pinned, 65), cudaMemcpyToSymbol(symbol, pinned, 8, 57),
        cudaMemcpyToSymbol(symbol, pinned, 0, 99), cudaMemcpyToSymbol(symbol, pinned, 8, SIZE_MAX))
  PROBE(cudaMemcpyFromSymbol(pinned, constant, 8, 56),
        cudaMemcpyFromSymbol(pinned, constant, 8, 57), cudaMemcpyFromSymbol(nullptr, constant, 8))
  PROBE(cudaMemcpyToSymbol(symbol, pinned, 8, 0, D2H),
        cudaMemcpyToSymbol(symbol, pinned, 8, 0, H2H),
        cudaMemcpyToSymbol(symbol, pinned, 0, 0, D2H),
        cudaMemcpyToSymbol(symbol, pinned, 99, 0, D2H))
  PROBE(cudaMemcpyFromSymbol(pinned, symbol, 8, 0, H2D),
        cudaMemcpyFromSymbol(pinned, symbol, 8, 0, cudaMemcpyKind(5)))
}
