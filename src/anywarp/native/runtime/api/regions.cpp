#include "regions.h"

namespace anywarp {
namespace {

// From the first byte to the last. False if that overflows.
bool measure(Region region, cudaExtent extent, size_t& span) {
  size_t rows, slices;
  return !__builtin_mul_overflow(extent.height - 1, region.row_pitch, &rows) &&
         !__builtin_mul_overflow(extent.depth - 1, region.slice_pitch, &slices) &&
         !__builtin_add_overflow(rows, slices, &span) &&
         !__builtin_add_overflow(span, extent.width, &span);
}

}  // namespace

Side classify(const Context& context, Region region, cudaExtent extent, bool stated_as_device) {
  size_t span;
  if (!region.start || !measure(region, extent, span)) return Side::Invalid;
  if (const Allocation* allocation = context.allocations.find(region.start)) {
    if (!allocation->has_room(region.start, span)) return Side::Invalid;
    if (allocation->type == cudaMemoryTypeHost) return Side::Pinned;
    return allocation->type == cudaMemoryTypeManaged ? Side::Managed : Side::Device;
  }
  if (!stated_as_device) return Side::Pageable;
  // Asking a GPU is slow, and without the promise a module's memory can pass for pageable.
  const Device& device = context.device;
  return device.is_in_module(region.start) && device.is_in_module(region.start + span - 1)
             ? Side::Device
             : Side::Invalid;
}

}  // namespace anywarp
