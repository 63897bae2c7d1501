// A context's arrays, and the textures and surfaces that kernels see them through.
#pragma once

#include <anywarp/textures/sampler.h>

#include <map>
#include <vector>

#include "device.h"

// An array is packed rows in device memory. Its handle is the address of this.
struct cudaArray {
  char* start;
  cudaChannelFormatDesc format;
  cudaExtent extent;  // as it was asked for, with zeros for the dimensions that it lacks
  unsigned flags;
  const cudaMipmappedArray* owner;

  size_t texel_bytes() const { return (format.x + format.y + format.z + format.w) / 8; }
  size_t row_bytes() const { return extent.width * texel_bytes(); }
  size_t rows() const { return anywarp::larger<size_t>(extent.height, 1); }
  size_t slices() const { return anywarp::larger<size_t>(extent.depth, 1); }
  size_t bytes() const { return row_bytes() * rows() * slices(); }
  bool is_layered() const { return flags & (cudaArrayLayered | cudaArrayCubemap); }
  cudaPitchedPtr pitched() const { return {start, row_bytes(), extent.width, rows()}; }
};

// Its levels follow one another in one allocation.
struct cudaMipmappedArray {
  std::vector<const cudaArray*> levels;
};

namespace anywarp {

// What a texture or a surface was made from. Its handle is the device address of its Sampler.
struct View {
  cudaResourceDesc resource;
  cudaTextureDesc settings;
  bool is_surface;
};

struct Arrays {
  const cudaArray* find(const cudaArray* handle) const {
    return plain.count(handle) ? handle : nullptr;
  }
  const cudaMipmappedArray* find(const cudaMipmappedArray* handle) const {
    return mipmapped.count(handle) ? handle : nullptr;
  }

  std::map<const cudaArray*, std::unique_ptr<cudaArray>> plain;
  std::map<const cudaMipmappedArray*, std::unique_ptr<cudaMipmappedArray>> mipmapped;
  std::map<unsigned long long, View> views;
};

// Whether a texel is one, two or four equal channels of a size that its kind comes in.
inline bool is_texel_format(cudaChannelFormatDesc f) {
  bool is_whole = f.f == cudaChannelFormatKindSigned || f.f == cudaChannelFormatKindUnsigned;
  bool has_size = f.x == 16 || f.x == 32 || (f.x == 8 && is_whole);
  return (is_whole || f.f == cudaChannelFormatKindFloat) && has_size && f.z == f.w &&
         (f.y == 0 || f.y == f.x) && (f.z == 0 || f.z == f.y);
}

}  // namespace anywarp
