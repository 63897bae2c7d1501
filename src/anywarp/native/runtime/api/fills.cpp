// Fills. Every form becomes one of up to three dimensions.
#include "regions.h"

using namespace anywarp;

namespace {

// A graph has a node for each slice.
cudaError_t capture_slices(Context& context, const Stream& stream, Region to, Pattern pattern,
                           cudaExtent extent) {
  for (size_t z = 0; z < extent.depth; ++z)
    if (cudaError_t error = capture<FillWork>(context, stream, region(to.row(0, z), to.row_pitch),
                                              pattern, cudaExtent{extent.width, extent.height, 1}))
      return error;
  return cudaSuccess;
}

cudaError_t fill(Region to, Pattern pattern, cudaExtent extent, Ordering ordering) {
  if (is_empty(extent)) return nothing_to_do();
  return with_stream(ordering, [&](Context& context, const StreamRef& stream) {
    bool has_rows = extent.height > 1 || extent.depth > 1;
    if (has_rows && extent.width > to.row_pitch) return cudaErrorInvalidValue;
    Side side = classify(context, to, extent, true);
    if (side == Side::Invalid) return cudaErrorInvalidValue;
    if (context.captures.find(*stream))
      return capture_slices(context, *stream, to, pattern, extent);
    Queue& queue = context.enqueue(stream);
    queue.fill(to, pattern, extent);
    // The host cannot tell when device memory is filled, so it waits only for memory it can read.
    if (ordering.blocks && side != Side::Device) return context.wait(queue.end());
    // A GPU fills rows with a kernel.
    return has_rows ? launched(context, *stream) : cudaSuccess;
  });
}

cudaError_t fill(Region to, int value, cudaExtent extent, Ordering ordering) {
  return fill(to, Pattern{uint8_t(value), 1}, extent, ordering);
}

cudaError_t fill_box(cudaPitchedPtr box, int value, cudaExtent extent, Ordering ordering) {
  if (!is_empty(extent) && extent.height > box.ysize) return record(cudaErrorInvalidValue);
  // Whole slices are one run of rows.
  size_t rows;
  if (extent.height == box.ysize && !__builtin_mul_overflow(box.ysize, extent.depth, &rows))
    extent = {extent.width, rows, 1};
  return fill(region(box, {0, 0, 0}), value, extent, ordering);
}

template <class T> cudaError_t fill_elements(void* to, T value, size_t count, Ordering ordering) {
  if (count > SIZE_MAX / sizeof value || uintptr_t(to) % sizeof value)
    return record(cudaErrorInvalidValue);
  return fill(region(to), Pattern{value, sizeof value}, {count * sizeof value, 1, 1}, ordering);
}

}  // namespace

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
  return fill_box(to, value, extent, kBlocking);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent,
                              cudaStream_t stream) {
  return fill_box(to, value, extent, in_stream(stream));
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
