// Copies and fills. Every form becomes one of up to three dimensions.
#include "work.h"

using namespace anywarp;

namespace {

// A copy from pageable memory must be done with its source when the call returns. Up to this size
// the source is staged; a larger copy waits.
constexpr size_t kMostStaged = 64 * kKiB;

struct Copy {
  Region to, from;
  cudaExtent extent;
  cudaMemcpyKind kind;
};

// How a call is ordered: in a stream, or in the default stream and finished on return.
struct Ordering {
  cudaStream_t stream;
  bool blocks;
};

constexpr Ordering kBlocking = {nullptr, true};
constexpr Ordering in_stream(cudaStream_t stream) { return {stream, false}; }

Region region(const void* start, size_t row_pitch = 0, size_t slice_pitch = 0) {
  return {static_cast<char*>(const_cast<void*>(start)), row_pitch, slice_pitch};
}

Region region(cudaPitchedPtr pitched, cudaPos at) {
  size_t slice = pitched.pitch * pitched.ysize;
  size_t offset = at.z * slice + at.y * pitched.pitch + at.x;
  return region(pitched.ptr ? static_cast<char*>(pitched.ptr) + offset : nullptr, pitched.pitch,
                slice);
}

bool is_empty(cudaExtent extent) { return !extent.width || !extent.height || !extent.depth; }

// From the first byte to the last. False if that overflows.
bool measure(Region region, cudaExtent extent, size_t& span) {
  size_t rows, slices;
  return !__builtin_mul_overflow(extent.height - 1, region.row_pitch, &rows) &&
         !__builtin_mul_overflow(extent.depth - 1, region.slice_pitch, &slices) &&
         !__builtin_add_overflow(rows, slices, &span) &&
         !__builtin_add_overflow(span, extent.width, &span);
}

enum class Side { Invalid, Pageable, Host, Device };

// As on a GPU, the address decides what a side is. The stated direction only rules out pageable
// memory where the device's was promised.
Side classify(const Context& context, Region region, cudaExtent extent, bool stated_as_device) {
  size_t span;
  if (!region.start || !measure(region, extent, span)) return Side::Invalid;
  const Allocation* allocation = context.allocations.find(region.start);
  if (!allocation) return stated_as_device ? Side::Invalid : Side::Pageable;
  if (!allocation->has_room(region.start, span)) return Side::Invalid;
  return allocation->type == cudaMemoryTypeDevice ? Side::Device : Side::Host;
}

cudaError_t submit(Context& context, const StreamRef& stream, const Copy& copy, bool blocks) {
  if (unsigned(copy.kind) > cudaMemcpyDefault) return cudaErrorInvalidMemcpyDirection;
  if (is_empty(copy.extent)) return cudaSuccess;
  bool within_device = copy.kind == cudaMemcpyDeviceToDevice;
  Side to = classify(context, copy.to, copy.extent,
                     within_device || copy.kind == cudaMemcpyHostToDevice);
  Side from = classify(context, copy.from, copy.extent,
                       within_device || copy.kind == cudaMemcpyDeviceToHost);
  if (to == Side::Invalid || from == Side::Invalid) return cudaErrorInvalidValue;
  if (context.captures.intercept(*stream))
    return capture<CopyWork>(context, *stream, copy.to, copy.from, copy.extent);

  bool is_small = copy.extent.height == 1 && copy.extent.depth == 1 &&
                  copy.extent.width <= kMostStaged;
  if (!blocks && from == Side::Pageable && to == Side::Device && is_small) {
    context.enqueue(stream).copy_staged(copy.to.start, copy.from.start, copy.extent.width);
    return cudaSuccess;
  }
  if (to == Side::Device && from == Side::Device) blocks = false;
  if (to == Side::Pageable || from == Side::Pageable) blocks = true;
  // Waiting first lets a small copy be done on the spot.
  if (cudaError_t error = blocks ? context.synchronize(stream.get()) : cudaSuccess) return error;
  Queue& queue = context.enqueue(stream);
  queue.copy(copy.to, copy.from, copy.extent);
  return blocks ? context.wait(queue.end()) : cudaSuccess;
}

cudaError_t copy(const Copy& request, Ordering ordering) {
  return with_stream(ordering.stream, [&](Context& context, const StreamRef& stream) {
    return submit(context, stream, request, ordering.blocks);
  });
}

cudaError_t copy_1d(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                    Ordering ordering) {
  return copy({region(to), region(from), {bytes, 1, 1}, kind}, ordering);
}

cudaError_t copy_2d(Region to, Region from, size_t width, size_t height, cudaMemcpyKind kind,
                    Ordering ordering) {
  if (height > 0 && width > smaller(to.row_pitch, from.row_pitch))
    return record(cudaErrorInvalidPitchValue);
  return copy({to, from, {width, height, 1}, kind}, ordering);
}

cudaError_t check_box(cudaPitchedPtr pitched, cudaPos at, cudaExtent extent) {
  if (is_empty(extent)) return cudaSuccess;
  if (extent.width > pitched.pitch) return cudaErrorInvalidPitchValue;
  bool spans_slices = extent.depth > 1 || at.z > 0;
  return valid_if(at.x <= pitched.pitch - extent.width &&
                  (!spans_slices || at.y + extent.height <= pitched.ysize));
}

// Turns a side that is an array into its memory, and its position from texels into bytes.
cudaError_t open_array(cudaArray_t handle, cudaExtent extent, cudaPitchedPtr& memory, cudaPos& at,
                       size_t& texel_bytes) {
  if (!handle) return cudaSuccess;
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

template <class Parameters>
cudaError_t copy_3d(Parameters p, cudaMemcpyKind kind, Ordering ordering) {
  size_t texel_bytes = 0;
  if (auto error = open_array(p.dstArray, p.extent, p.dstPtr, p.dstPos, texel_bytes)) return error;
  if (auto error = open_array(p.srcArray, p.extent, p.srcPtr, p.srcPos, texel_bytes)) return error;
  if (texel_bytes) p.extent.width *= texel_bytes;
  if (cudaError_t error = check_box(p.dstPtr, p.dstPos, p.extent)) return record(error);
  if (cudaError_t error = check_box(p.srcPtr, p.srcPos, p.extent)) return record(error);
  return copy({region(p.dstPtr, p.dstPos), region(p.srcPtr, p.srcPos), p.extent, kind}, ordering);
}

cudaError_t copy_3d(const cudaMemcpy3DParms* p, Ordering ordering) {
  return p ? copy_3d(*p, p->kind, ordering) : record(cudaErrorInvalidValue);
}

cudaError_t copy_3d(const cudaMemcpy3DPeerParms* p, Ordering ordering) {
  if (!p) return record(cudaErrorInvalidValue);
  if (cudaError_t error = check_device(p->srcDevice | p->dstDevice)) return record(error);
  return copy_3d(*p, cudaMemcpyDeviceToDevice, ordering);
}

// `usual` is the direction between the symbol and the host.
cudaError_t copy_symbol(const void* symbol, size_t offset, const void* other, size_t bytes,
                        cudaMemcpyKind kind, cudaMemcpyKind usual, Ordering ordering) {
  return with_stream(ordering.stream, [&](Context& context, const StreamRef& stream) {
    Variable variable;
    if (cudaError_t error = context.modules.find_variable(symbol, variable)) return error;
    if (offset > variable.bytes || bytes > variable.bytes - offset) return cudaErrorInvalidValue;
    if (kind != usual && kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault)
      return cudaErrorInvalidMemcpyDirection;
    Copy request = {region(static_cast<char*>(variable.address) + offset), region(other),
                    {bytes, 1, 1}, kind};
    if (usual == cudaMemcpyDeviceToHost) std::swap(request.to, request.from);
    return submit(context, stream, request, ordering.blocks);
  });
}

cudaError_t fill(Region to, Pattern pattern, cudaExtent extent, Ordering ordering) {
  return with_stream(ordering.stream, [&](Context& context, const StreamRef& stream) {
    if (is_empty(extent)) return cudaSuccess;
    if (extent.height > 1 && extent.width > to.row_pitch) return cudaErrorInvalidValue;
    Side side = classify(context, to, extent, true);
    if (side == Side::Invalid) return cudaErrorInvalidValue;
    if (context.captures.intercept(*stream))
      return capture<FillWork>(context, *stream, to, pattern, extent);
    Queue& queue = context.enqueue(stream);
    queue.fill(to, pattern, extent);
    // The host cannot tell when device memory is filled, so it waits only for memory it can read.
    return ordering.blocks && side == Side::Host ? context.wait(queue.end()) : cudaSuccess;
  });
}

cudaError_t fill(Region to, int value, cudaExtent extent, Ordering ordering) {
  return fill(to, Pattern{uint8_t(value), 1}, extent, ordering);
}

template <class T> cudaError_t fill_elements(void* to, T value, size_t count, Ordering ordering) {
  if (count > SIZE_MAX / sizeof value || uintptr_t(to) % sizeof value)
    return record(cudaErrorInvalidValue);
  return fill(region(to), Pattern{value, sizeof value}, {count * sizeof value, 1, 1}, ordering);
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
  return copy_1d(to, from, bytes, kind, kBlocking);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return copy_1d(to, from, bytes, kind, in_stream(stream));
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
  return cudaMemcpyPeerAsync(to, to_device, from, from_device, bytes, nullptr);
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                size_t bytes, cudaStream_t stream) {
  if (cudaError_t error = check_device(to_device | from_device)) return record(error);
  return copy_1d(to, from, bytes, cudaMemcpyDeviceToDevice, in_stream(stream));
}

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* parameters) {
  return copy_3d(parameters, kBlocking);
}

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* parameters, cudaStream_t stream) {
  return copy_3d(parameters, in_stream(stream));
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
  return fill(region(to), value, {bytes, 1, 1}, kBlocking);
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return fill(region(to), value, {bytes, 1, 1}, in_stream(stream));
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return fill(region(to, pitch), value, {width, height, 1}, kBlocking);
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return fill(region(to, pitch), value, {width, height, 1}, in_stream(stream));
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  return fill(region(to, {0, 0, 0}), value, extent, kBlocking);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent,
                              cudaStream_t stream) {
  return fill(region(to, {0, 0, 0}), value, extent, in_stream(stream));
}

#define DEFINE_HIP_FILLS(bits)                                                                 \
  extern "C" cudaError_t hipMemsetD##bits(void* to, uint##bits##_t value, size_t count) {      \
    return fill_elements(to, value, count, kBlocking);                                         \
  }                                                                                            \
  extern "C" cudaError_t hipMemsetD##bits##Async(void* to, uint##bits##_t value, size_t count, \
                                                 cudaStream_t stream) {                        \
    return fill_elements(to, value, count, in_stream(stream));                                 \
  }

DEFINE_HIP_FILLS(8)
DEFINE_HIP_FILLS(16)
DEFINE_HIP_FILLS(32)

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
