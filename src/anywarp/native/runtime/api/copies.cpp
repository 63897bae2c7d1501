// Copies. Every form becomes one of up to three dimensions.
#include "regions.h"

using namespace anywarp;

namespace {

// A copy from pageable memory must be done with its source when the call returns. A small one is
// staged. So is a larger one that would have to wait, up to a limit for its stream.
constexpr size_t kAlwaysStaged = 64 * kKiB, kMostStaged = 4 * kMiB;

// CUDA holds a program to its promise that a side is on the device. ROCm looks only at the
// addresses, unless neither is known to it.
std::pair<Side, Side> classify(const Context& context, const Copy& copy) {
  auto side = [&](Region region, cudaMemcpyKind with_host) {
    bool is_promised = copy.kind == cudaMemcpyDeviceToDevice || copy.kind == with_host;
    Side found = anywarp::classify(context, region, copy.extent, is_promised);
    if (found != Side::Invalid || !follows_hip()) return found;
    return anywarp::classify(context, region, copy.extent, false);
  };
  Side to = side(copy.to, cudaMemcpyHostToDevice), from = side(copy.from, cudaMemcpyDeviceToHost);
  bool names_device = copy.kind != cudaMemcpyHostToHost && copy.kind != cudaMemcpyDefault;
  return {names_device && to == Side::Pageable && from == to ? Side::Invalid : to, from};
}

// Whether a copy has ended when its call returns. One from pageable memory may be staged instead.
bool is_synchronous(Side to, Side from, cudaMemcpyKind kind, bool blocks) {
  const Environment& environment = Process::instance().environment();
  if (environment.copies_block) return true;
  if (to == Side::Device && from == Side::Device) return blocks && environment.launches_block;
  if (blocks || to == Side::Pageable) return true;
  if (follows_hip()) return false;
  if (to == Side::Pinned && (from == Side::Pinned || from == Side::Pageable)) return true;
  // So has one that says of managed memory that it is the host's.
  bool within_host = kind == cudaMemcpyHostToHost;
  return (to == Side::Managed && (within_host || kind == cudaMemcpyDeviceToHost)) ||
         (from == Side::Managed && (within_host || kind == cudaMemcpyHostToDevice));
}

bool reserve_staging(Context& context, Stream& stream, cudaExtent extent) {
  size_t bytes = extent.width * extent.height * extent.depth;
  if (bytes <= kAlwaysStaged) return true;
  if (context.streams.would_start_at_once(stream)) {
    stream.staged_bytes = 0;
    return false;
  }
  return bytes <= kMostStaged && (stream.staged_bytes += bytes) <= kMostStaged;
}

cudaError_t submit(Context& context, const StreamRef& stream, const Copy& copy, bool blocks) {
  if (unsigned(copy.kind) > cudaMemcpyDefault) return cudaErrorInvalidMemcpyDirection;
  auto [to, from] = classify(context, copy);
  if (to == Side::Invalid || from == Side::Invalid) return cudaErrorInvalidValue;
  if (context.captures.find(*stream)) return capture<CopyWork>(context, *stream, copy);

  bool waits = is_synchronous(to, from, copy.kind, blocks);
  if (!waits && from == Side::Pageable && reserve_staging(context, *stream, copy.extent)) {
    context.enqueue(stream).copy_staged(copy.to, copy.from, copy.extent);
    return cudaSuccess;
  }
  waits |= from == Side::Pageable;
  // Waiting first lets a small copy be done on the spot.
  if (cudaError_t error = waits ? context.synchronize(stream.get()) : cudaSuccess) return error;
  Queue& queue = context.enqueue(stream);
  queue.copy(copy.to, copy.from, copy.extent);
  return waits ? context.wait(queue.end()) : cudaSuccess;
}

cudaError_t copy(const Copy& request, Ordering ordering) {
  if (is_empty(request.extent)) return nothing_to_do();
  return with_stream(ordering, [&](Context& context, const StreamRef& stream) {
    return submit(context, stream, request, ordering.blocks);
  });
}

// CUDA cannot capture a copy between peers, and makes a launch of it.
cudaError_t copy_peer(const Copy& request, int devices, Ordering ordering) {
  if (is_empty(request.extent)) return nothing_to_do();
  return with_stream(ordering, [&](Context& context, const StreamRef& stream) {
    if (cudaError_t error = check_device(devices)) return error;
    bool is_captured = context.captures.find(*stream);
    if (is_captured && !follows_hip()) return context.captures.refuse(*stream);
    cudaError_t error = submit(context, stream, request, ordering.blocks);
    return error || is_captured ? error : launched(context, *stream);
  });
}

Copy row(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return {region(to), region(from), {bytes, 1, 1}, kind};
}

// A single row needs no pitch, and a pitch or a height of 0 sets no bounds.
cudaError_t check_box(cudaPitchedPtr box, cudaPos at, cudaExtent extent) {
  if (is_empty(extent)) return cudaSuccess;
  bool has_slices = extent.depth > 1, has_rows = has_slices || extent.height > 1;
  if ((has_rows && extent.width > box.pitch) || (has_slices && extent.height > box.ysize))
    return cudaErrorInvalidPitchValue;
  auto holds = [](size_t size, size_t start, size_t length) {
    return start <= size && length <= size - start;
  };
  return valid_if((!box.pitch || holds(box.pitch, at.x, extent.width)) &&
                  ((!box.ysize && !at.z) || holds(box.ysize, at.y, extent.height)));
}

cudaError_t copy_2d(Region to, Region from, size_t width, size_t height, cudaMemcpyKind kind,
                    Ordering ordering) {
  const cudaExtent extent = {width, height, 1};
  for (Region side : {to, from}) {
    // ROCm asks for the pitch of a single row too.
    cudaError_t error = follows_hip() && height && width > side.row_pitch
                            ? cudaErrorInvalidPitchValue
                            : check_box({side.start, side.row_pitch, 0, 0}, {}, extent);
    if (error) return with_visible_device([&] { return error; });
  }
  return copy({to, from, extent, kind}, ordering);
}

// Turns a side that is an array into its memory, and its position from texels into bytes.
cudaError_t open_array(cudaArray_t handle, cudaExtent extent, cudaPitchedPtr& memory, cudaPos& at,
                       size_t& texel_bytes) {
  if (!handle || is_empty(extent)) return cudaSuccess;
  return with_context([&](Context& context) {
    const cudaArray* array = context.arrays.find(handle);
    if (!array) return cudaErrorInvalidResourceHandle;
    if (memory.ptr || (texel_bytes && texel_bytes != array->texel_bytes()) ||
        at.x + extent.width > array->extent.width || at.y + extent.height > array->rows() ||
        at.z + extent.depth > array->slices())
      return cudaErrorInvalidValue;
    memory = array->pitched();
    at.x *= texel_bytes = array->texel_bytes();
    return cudaSuccess;
  });
}

// Fills in all of the request but its kind.
template <class Parameters> cudaError_t describe(Parameters p, Copy& request) {
  size_t texel_bytes = 0;
  if (auto error = open_array(p.dstArray, p.extent, p.dstPtr, p.dstPos, texel_bytes)) return error;
  if (auto error = open_array(p.srcArray, p.extent, p.srcPtr, p.srcPos, texel_bytes)) return error;
  if (texel_bytes) p.extent.width *= texel_bytes;
  for (auto [box, at] : {std::pair(p.dstPtr, p.dstPos), std::pair(p.srcPtr, p.srcPos)})
    if (cudaError_t error = check_box(box, at, p.extent))
      return record(texel_bytes ? cudaErrorInvalidValue : error);
  request = {region(p.dstPtr, p.dstPos), region(p.srcPtr, p.srcPos), p.extent, request.kind};
  return cudaSuccess;
}

cudaError_t copy_3d(const cudaMemcpy3DParms* p, Ordering ordering) {
  if (!p) return record(cudaErrorInvalidValue);
  Copy request = {{}, {}, {}, p->kind};
  cudaError_t error = describe(*p, request);
  return error ? error : copy(request, ordering);
}

cudaError_t copy_3d(const cudaMemcpy3DPeerParms* p, Ordering ordering) {
  if (!p) return record(cudaErrorInvalidValue);
  if (cudaError_t error = check_device(p->srcDevice | p->dstDevice)) return record(error);
  Copy request = {{}, {}, {}, cudaMemcpyDeviceToDevice};
  cudaError_t error = describe(*p, request);
  return error ? error : copy_peer(request, 0, ordering);
}

// `usual` is the direction between the symbol and the host.
cudaError_t copy_symbol(const void* symbol, size_t offset, const void* other, size_t bytes,
                        cudaMemcpyKind kind, cudaMemcpyKind usual, Ordering ordering) {
  if (!bytes) return nothing_to_do();
  return with_stream(ordering, [&](Context& context, const StreamRef& stream) {
    Variable variable;
    if (cudaError_t error = context.modules.find_variable(symbol, variable)) return error;
    if (offset > variable.bytes || bytes > variable.bytes - offset) return cudaErrorInvalidValue;
    if (kind != usual && kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault)
      return cudaErrorInvalidMemcpyDirection;
    Copy request = row(static_cast<char*>(variable.address) + offset, other, bytes, kind);
    if (usual == cudaMemcpyDeviceToHost) std::swap(request.to, request.from);
    return submit(context, stream, request, ordering.blocks);
  });
}

template <class Read> cudaError_t with_variable(const void* symbol, Read read) {
  return with_context([&](Context& context) {
    Variable variable;
    cudaError_t error = context.modules.find_variable(symbol, variable);
    return error ? error : read(variable);
  });
}

}  // namespace

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return copy(row(to, from, bytes, kind), kBlocking);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return copy(row(to, from, bytes, kind), in_stream(stream));
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
  return copy_2d(region(to, to_pitch), region(from, from_pitch), width, height, kind, kBlocking);
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return copy_2d(region(to, to_pitch), region(from, from_pitch), width, height, kind,
                 in_stream(stream));
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* parameters) {
  return copy_3d(parameters, kBlocking);
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* parameters, cudaStream_t stream) {
  return copy_3d(parameters, in_stream(stream));
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                           size_t bytes) {
  return copy_peer(row(to, from, bytes, cudaMemcpyDeviceToDevice), to_device | from_device,
                   kBlocking);
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                size_t bytes, cudaStream_t stream) {
  return copy_peer(row(to, from, bytes, cudaMemcpyDeviceToDevice), to_device | from_device,
                   in_stream(stream));
}

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* parameters) {
  return copy_3d(parameters, kBlocking);
}

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* parameters, cudaStream_t stream) {
  return copy_3d(parameters, in_stream(stream));
}

cudaError_t cudaGetSymbolAddress(void** address, const void* symbol) {
  return with_variable(symbol, [&](Variable found) { return answer(address, found.address); });
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return with_variable(symbol, [&](Variable found) { return answer(bytes, found.bytes); });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  return copy_symbol(symbol, offset, from, bytes, kind, cudaMemcpyHostToDevice, kBlocking);
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_symbol(symbol, offset, from, bytes, kind, cudaMemcpyHostToDevice, in_stream(stream));
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  return copy_symbol(symbol, offset, to, bytes, kind, cudaMemcpyDeviceToHost, kBlocking);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_symbol(symbol, offset, to, bytes, kind, cudaMemcpyDeviceToHost, in_stream(stream));
}
