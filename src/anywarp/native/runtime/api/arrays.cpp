// Allocating arrays, and copying rows to and from them.
#include "entry.h"

using namespace anywarp;

namespace {

template <class Handle, class Body> cudaError_t with_array(Handle handle, Body body) {
  return with_context([&](Context& context) -> cudaError_t {
    auto* found = context.arrays.find(handle);
    return found ? body(context, *found) : cudaErrorInvalidResourceHandle;
  });
}

bool is_valid_shape(cudaExtent size, unsigned flags) {
  constexpr unsigned kLayers = cudaArrayLayered | cudaArrayCubemap;
  auto within = [&](size_t width, size_t height, size_t depth) {
    return size.width - 1 < width && size.height <= height && size.depth <= depth;
  };
  if (!has_only(flags, kLayers | cudaArraySurfaceLoadStore | cudaArrayTextureGather)) return false;
  if (flags & cudaArrayTextureGather)
    return size.height > 0 && !(flags & kLayers) && within(32768, 32768, 0);
  if (flags & cudaArrayCubemap)
    return size.width == size.height && size.depth > 0 && size.depth % 6 == 0 &&
           within(32768, 32768, flags & cudaArrayLayered ? 2046 : 6);
  if (flags & cudaArrayLayered) return size.depth > 0 && within(32768, 32768, 2048);
  bool is_surface = flags & cudaArraySurfaceLoadStore;
  if (size.height == 0) return within(is_surface ? 32768 : 131072, 0, 0);
  return within(131072, 65536, 0) || within(16384, 16384, 16384) ||
         (!is_surface && within(8192, 8192, 32768));
}

cudaArray next_level(cudaArray array) {
  auto halve = [](size_t& size) { size = size > 1 ? size / 2 : size; };
  halve(array.extent.width);
  halve(array.extent.height);
  if (!array.is_layered()) halve(array.extent.depth);
  return array;
}

// Allocates `first` and the levels below it, up to `count` in all, and lists them.
cudaError_t allocate(Context& context, cudaArray first, unsigned count,
                     std::vector<const cudaArray*>& made) {
  if (cudaError_t error = context.captures.check_unsafe_call()) return error;
  if (!is_texel_format(first.format)) return cudaErrorInvalidChannelDescriptor;
  if (!is_valid_shape(first.extent, first.flags)) return cudaErrorInvalidValue;
  size_t longest = larger(larger(first.extent.width, first.extent.height),
                          first.is_layered() ? 0 : first.extent.depth);
  std::vector<cudaArray> levels = {first};
  size_t bytes = first.bytes();
  while (levels.size() < count && longest >> levels.size()) {
    levels.push_back(next_level(levels.back()));
    bytes += levels.back().bytes();
  }
  auto* start = static_cast<char*>(context.allocations.allocate(bytes, cudaMemoryTypeDevice, 0));
  if (!start) return cudaErrorMemoryAllocation;
  for (cudaArray& level : levels) {
    level.start = start;
    start += level.bytes();
    auto* array = new cudaArray(level);
    context.arrays.plain[array].reset(array);
    made.push_back(array);
  }
  return cudaSuccess;
}

template <class Release> cudaError_t release_when_idle(const void* handle, Release release) {
  if (!handle) return nothing_to_do();
  return with_context([&](Context& context) -> cudaError_t {
    if (cudaError_t error = context.captures.check_unsafe_call()) return error;
    if (cudaError_t error = context.synchronize(nullptr)) return error;
    return release(context);
  });
}

// A place in an array, with `x` in bytes.
struct Corner {
  cudaArray_const_t array;
  size_t x, y;
};

struct Rows {
  char* start;
  size_t pitch;
};

cudaError_t locate(Corner corner, size_t width, size_t height, Rows& rows) {
  return with_array(corner.array, [&](Context&, const cudaArray& array) {
    rows = {array.start + corner.y * array.row_bytes() + corner.x, array.row_bytes()};
    return valid_if(corner.x <= array.row_bytes() && width <= array.row_bytes() - corner.x &&
                    corner.y <= array.rows() && height <= array.rows() - corner.y);
  });
}

// Bytes that run on from one row into the next.
cudaError_t locate(Corner corner, size_t bytes, char*& start) {
  return with_array(corner.array, [&](Context&, const cudaArray& array) {
    size_t offset = corner.y * array.row_bytes() + corner.x;
    start = array.start + offset;
    return valid_if(corner.x <= array.row_bytes() && corner.y < array.rows() &&
                    bytes <= array.row_bytes() * array.rows() - offset);
  });
}

// `host_side` is the kind that would put the array on the host.
cudaError_t check_direction(cudaMemcpyKind kind, cudaMemcpyKind host_side) {
  bool is_wrong = kind == host_side || kind == cudaMemcpyHostToHost;
  return record(is_wrong ? cudaErrorInvalidMemcpyDirection : cudaSuccess);
}

// Each of these four ends in the ordinary `copy`, with `stream` if there is one.

template <class Copy, class... Stream>
cudaError_t rows_in(Copy copy, Corner to, const void* from, size_t pitch, size_t width,
                    size_t height, cudaMemcpyKind kind, Stream... stream) {
  if (!width || !height) return nothing_to_do();
  Rows rows;
  if (cudaError_t error = check_direction(kind, cudaMemcpyDeviceToHost)) return error;
  if (cudaError_t error = locate(to, width, height, rows)) return error;
  return copy(rows.start, rows.pitch, from, pitch, width, height, kind, stream...);
}

template <class Copy, class... Stream>
cudaError_t rows_out(Copy copy, void* to, size_t pitch, Corner from, size_t width, size_t height,
                     cudaMemcpyKind kind, Stream... stream) {
  if (!width || !height) return nothing_to_do();
  Rows rows;
  if (cudaError_t error = check_direction(kind, cudaMemcpyHostToDevice)) return error;
  if (cudaError_t error = locate(from, width, height, rows)) return error;
  return copy(to, pitch, rows.start, rows.pitch, width, height, kind, stream...);
}

template <class Copy, class... Stream>
cudaError_t bytes_in(Copy copy, Corner to, const void* from, size_t bytes, cudaMemcpyKind kind,
                     Stream... stream) {
  if (!bytes) return nothing_to_do();
  char* start;
  if (cudaError_t error = check_direction(kind, cudaMemcpyDeviceToHost)) return error;
  if (cudaError_t error = locate(to, bytes, start)) return error;
  return copy(start, from, bytes, kind, stream...);
}

template <class Copy, class... Stream>
cudaError_t bytes_out(Copy copy, void* to, Corner from, size_t bytes, cudaMemcpyKind kind,
                      Stream... stream) {
  if (!bytes) return nothing_to_do();
  char* start;
  if (cudaError_t error = check_direction(kind, cudaMemcpyHostToDevice)) return error;
  if (cudaError_t error = locate(from, bytes, start)) return error;
  return copy(to, start, bytes, kind, stream...);
}

}  // namespace

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width,
                            size_t height, unsigned flags) {
  return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format,
                              cudaExtent extent, unsigned flags) {
  return with_context([&](Context& context) {
    if (!array || !format) return cudaErrorInvalidValue;
    std::vector<const cudaArray*> made;
    cudaError_t error = allocate(context, {nullptr, *format, extent, flags, nullptr}, 1, made);
    return error ? error : answer(array, const_cast<cudaArray*>(made.front()));
  });
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* array,
                                     const cudaChannelFormatDesc* format, cudaExtent extent,
                                     unsigned levels, unsigned flags) {
  return with_context([&](Context& context) {
    if (!array || !format) return cudaErrorInvalidValue;
    auto mipmap = std::make_unique<cudaMipmappedArray>();
    cudaArray first = {nullptr, *format, extent, flags, mipmap.get()};
    if (cudaError_t error = allocate(context, first, levels, mipmap->levels)) return error;
    *array = mipmap.get();
    context.arrays.mipmapped[*array] = std::move(mipmap);
    return cudaSuccess;
  });
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t* array, cudaMipmappedArray_const_t handle,
                                       unsigned level) {
  return with_array(handle, [&](Context&, const cudaMipmappedArray& mipmap) {
    if (level >= mipmap.levels.size()) return cudaErrorInvalidValue;
    return answer(array, const_cast<cudaArray*>(mipmap.levels[level]));
  });
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return release_when_idle(array, [&](Context& context) {
    if (!context.arrays.find(array)) return cudaErrorInvalidResourceHandle;
    if (array->owner) return cudaSuccess;  // a level goes with its mipmap
    context.allocations.remove(array->start);
    context.arrays.plain.erase(array);
    return cudaSuccess;
  });
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t array) {
  return release_when_idle(array, [&](Context& context) {
    if (!context.arrays.find(array)) return cudaErrorInvalidResourceHandle;
    context.allocations.remove(array->levels.front()->start);
    for (const cudaArray* level : array->levels) context.arrays.plain.erase(level);
    context.arrays.mipmapped.erase(array);
    return cudaSuccess;
  });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags,
                             cudaArray_t handle) {
  auto tell = [&](const cudaArray& array) {
    if (format) *format = array.format;
    if (extent) *extent = array.extent;
    if (flags) *flags = array.flags;
    return cudaSuccess;
  };
  tell({});
  return with_array(handle, [&](Context&, const cudaArray& array) { return tell(array); });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t handle) {
  return with_array(handle,
                    [&](Context&, const cudaArray& array) { return answer(format, array.format); });
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
  return rows_in(cudaMemcpy2D, {to, x, y}, from, pitch, width, height, kind);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                     size_t pitch, size_t width, size_t height, cudaMemcpyKind kind,
                                     cudaStream_t stream) {
  return rows_in(cudaMemcpy2DAsync, {to, x, y}, from, pitch, width, height, kind, stream);
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, cudaMemcpyKind kind) {
  return rows_out(cudaMemcpy2D, to, pitch, {from, x, y}, width, height, kind);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t height, cudaMemcpyKind kind,
                                       cudaStream_t stream) {
  return rows_out(cudaMemcpy2DAsync, to, pitch, {from, x, y}, width, height, kind, stream);
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
                                     cudaArray_const_t from, size_t from_x, size_t from_y,
                                     size_t width, size_t height, cudaMemcpyKind kind) {
  if (!width || !height) return nothing_to_do();
  Rows source;
  if (cudaError_t error = check_direction(kind, cudaMemcpyHostToDevice)) return error;
  if (cudaError_t error = locate({from, from_x, from_y}, width, height, source)) return error;
  return cudaMemcpy2DToArray(to, to_x, to_y, source.start, source.pitch, width, height, kind);
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
                              cudaMemcpyKind kind) {
  return bytes_in(cudaMemcpy, {to, x, y}, from, bytes, kind);
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                   size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return bytes_in(cudaMemcpyAsync, {to, x, y}, from, bytes, kind, stream);
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind kind) {
  return bytes_out(cudaMemcpy, to, {from, x, y}, bytes, kind);
}

cudaError_t cudaMemcpyFromArrayAsync(void* to, cudaArray_const_t from, size_t x, size_t y,
                                     size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return bytes_out(cudaMemcpyAsync, to, {from, x, y}, bytes, kind, stream);
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
                                   size_t from_x, size_t from_y, size_t bytes,
                                   cudaMemcpyKind kind) {
  if (!bytes) return nothing_to_do();
  char* source;
  if (cudaError_t error = check_direction(kind, cudaMemcpyHostToDevice)) return error;
  if (cudaError_t error = locate({from, from_x, from_y}, bytes, source)) return error;
  // A GPU goes by way of a buffer, which it allocates and frees.
  cudaError_t error = with_context(check_unsafe_in_cuda);
  if (!error) error = cudaMemcpyToArray(to, to_x, to_y, source, bytes, kind);
  if (error) return error;
  return with_context([](Context& context) { return context.synchronize(nullptr); });
}
