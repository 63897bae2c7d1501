// What copies and fills share: how a call is ordered, and what memory it is given.
#pragma once

#include "work.h"

namespace anywarp {

// In a stream, or in the default stream and finished on return.
struct Ordering {
  cudaStream_t stream;
  bool blocks;
};

constexpr Ordering kBlocking = {nullptr, true};
constexpr Ordering in_stream(cudaStream_t stream) { return {stream, false}; }

// A call that blocks cannot be captured.
template <class Body> cudaError_t with_stream(Ordering ordering, Body body) {
  return ordering.blocks ? with_uncaptured_stream(ordering.stream, body)
                         : with_stream(ordering.stream, body);
}

inline Region region(const void* start, size_t row_pitch = 0, size_t slice_pitch = 0) {
  return {static_cast<char*>(const_cast<void*>(start)), row_pitch, slice_pitch};
}

inline Region region(cudaPitchedPtr pitched, cudaPos at) {
  Region whole = region(pitched.ptr, pitched.pitch, pitched.pitch * pitched.ysize);
  if (whole.start) whole.start = whole.row(at.y, at.z) + at.x;
  return whole;
}

constexpr bool is_empty(cudaExtent extent) {
  return !extent.width || !extent.height || !extent.depth;
}

enum class Side { Invalid, Pageable, Pinned, Managed, Device };

// As on a GPU, the address decides what a side is. `stated_as_device` rules out pageable memory.
Side classify(const Context& context, Region region, cudaExtent extent, bool stated_as_device);

}  // namespace anywarp
