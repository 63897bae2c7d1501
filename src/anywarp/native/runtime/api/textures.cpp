// Texture and surface objects. Kernels do the sampling, so these only describe it.
#include <anywarp/narrow/formats.h>
#include <math.h>

#include "entry.h"

using namespace anywarp;
using __anywarp::textures::Reading;
using __anywarp::textures::Sampler;

namespace {

constexpr size_t kTextureAlignment = 512, kTexturePitchAlignment = 32;
constexpr size_t kMostLinearTexels = 1 << 28;

// The memory that a resource stands for.
struct Storage {
  cudaArray first;
  size_t row_pitch;  // 0 if the rows are packed
  std::vector<const cudaArray*> levels;
  size_t bytes;
};

cudaError_t find_linear(const Context& context, void* start, cudaChannelFormatDesc format,
                        size_t bytes, Storage& storage) {
  if (!is_texel_format(format)) return cudaErrorInvalidChannelDescriptor;
  storage.first = {static_cast<char*>(start), format, {}, 0, nullptr};
  storage.bytes = bytes;
  // On a GPU every allocation is aligned well enough, so only the offset into one counts.
  const Allocation* allocation = context.allocations.find(start);
  uintptr_t offset = uintptr_t(start) - uintptr_t(allocation ? allocation->start : nullptr);
  return valid_if(start && offset % kTextureAlignment == 0);
}

cudaError_t find_storage(const Context& context, const cudaResourceDesc& resource,
                         Storage& storage) {
  const auto& linear = resource.res.linear;
  const auto& pitched = resource.res.pitch2D;
  cudaExtent& extent = storage.first.extent;
  switch (resource.resType) {
    case cudaResourceTypeLinear:
      if (auto error =
              find_linear(context, linear.devPtr, linear.desc, linear.sizeInBytes, storage))
        return error;
      extent.width = linear.sizeInBytes / storage.first.texel_bytes();
      return valid_if(extent.width <= kMostLinearTexels);
    case cudaResourceTypePitch2D:
      if (auto error = find_linear(context, pitched.devPtr, pitched.desc,
                                   pitched.pitchInBytes * pitched.height, storage))
        return error;
      extent = {pitched.width, pitched.height, 0};
      storage.row_pitch = pitched.pitchInBytes;
      return valid_if(extent.width <= 131072 && extent.height <= 65000 &&
                      storage.row_pitch % kTexturePitchAlignment == 0);
    case cudaResourceTypeArray:
      if (!context.arrays.find(resource.res.array.array)) return cudaErrorInvalidResourceHandle;
      storage.levels = {resource.res.array.array};
      break;
    case cudaResourceTypeMipmappedArray:
      if (!context.arrays.find(resource.res.mipmap.mipmap)) return cudaErrorInvalidResourceHandle;
      storage.levels = resource.res.mipmap.mipmap->levels;
      break;
    default: return cudaErrorInvalidValue;
  }
  storage.first = *storage.levels.front();
  for (const cudaArray* level : storage.levels) storage.bytes += level->bytes();
  return cudaSuccess;
}

// A small level of a mipmap may start within a word, and kernels read whole words.
Sampler describe(const Storage& storage) {
  const cudaArray& first = storage.first;
  Sampler sampler = {};
  sampler.texels = first.start - reinterpret_cast<uintptr_t>(first.start) % sizeof(unsigned);
  sampler.size[0] = first.extent.width;
  sampler.size[1] = first.rows();
  sampler.size[2] = first.is_layered() ? 1 : first.slices();
  sampler.layers = first.is_layered() ? first.slices() : 1;
  sampler.row_bytes = storage.row_pitch;
  sampler.channel_bytes = first.format.x / 8;
  sampler.channels = first.texel_bytes() / sampler.channel_bytes;
  sampler.is_signed = first.format.f == cudaChannelFormatKindSigned;
  for (size_t i = 0; i < storage.levels.size(); ++i)
    sampler.level_offset[i] = storage.levels[i]->start - sampler.texels;
  return sampler;
}

unsigned border_channel(const Sampler& sampler, float colour) {
  using namespace __anywarp::narrow;
  if (sampler.reading == Reading::bits) return pun<unsigned>(colour);
  if (sampler.reading == Reading::half) return encode<Half>(colour);
  // Only four bits more than the channel has take part in the rounding.
  unsigned bits = 8 * sampler.channel_bytes - sampler.is_signed;
  double steps = trunc(fmin(fmax(colour, -sampler.is_signed), 1) * bit(bits + 4));
  return lround(steps / bit(bits + 4) * low_bits(bits));
}

void set_levels(Sampler& sampler, const cudaTextureDesc& settings, size_t levels) {
  auto fixed = [](float level, float least, float most) {
    return int(fmin(fmax(level, least), most) * 256);
  };
  sampler.blends_levels = settings.mipmapFilterMode == cudaFilterModeLinear;
  sampler.level_bias = fixed(settings.mipmapLevelBias, -16, 16);
  sampler.least_level = fixed(settings.minMipmapLevelClamp, 0, levels - 1);
  sampler.most_level = fixed(settings.maxMipmapLevelClamp, 0, levels - 1);
}

cudaError_t configure(Sampler& sampler, const Storage& storage, const View& view) {
  const cudaTextureDesc& settings = view.settings;
  bool is_float = storage.first.format.f == cudaChannelFormatKindFloat;
  bool is_sampled = view.resource.resType != cudaResourceTypeLinear;
  bool is_mipmapped = view.resource.resType == cudaResourceTypeMipmappedArray;
  bool is_cube = storage.first.flags & cudaArrayCubemap;
  for (cudaTextureAddressMode mode : settings.addressMode)
    if (unsigned(mode) > cudaAddressModeBorder) return cudaErrorInvalidValue;
  if (unsigned(settings.filterMode) > cudaFilterModeLinear) return cudaErrorInvalidValue;
  if (settings.sRGB) return lacking("sRGB textures");
  if (settings.seamlessCubemap && is_cube) return lacking("seamless cubemaps");
  bool normalizes = settings.readMode == cudaReadModeNormalizedFloat;
  if (normalizes && !is_float && sampler.channel_bytes < 4) sampler.reading = Reading::normalized;
  if (is_float && sampler.channel_bytes == 2) sampler.reading = Reading::half;
  bool filters = settings.filterMode == cudaFilterModeLinear;
  sampler.linear = filters && is_sampled;
  if (is_mipmapped) set_levels(sampler, settings, storage.levels.size());
  if (!is_float && sampler.reading == Reading::bits && (filters || sampler.blends_levels))
    return cudaErrorInvalidFilterSetting;
  if (normalizes && (is_float ? !follows_hip() : sampler.channel_bytes == 4))
    return cudaErrorInvalidNormSetting;
  if (!is_sampled) return cudaSuccess;

  int longest = larger(sampler.size[0], larger(sampler.size[1], sampler.size[2]));
  sampler.extra_bits = (longest > 8192) + (longest > 65536);
  sampler.normalized = settings.normalizedCoords || is_mipmapped || is_cube;
  for (int axis = 0; axis < 3; ++axis) {
    cudaTextureAddressMode mode = settings.addressMode[axis];
    bool stands = settings.normalizedCoords || is_cube || mode == cudaAddressModeBorder;
    sampler.address[axis] = stands ? mode : cudaAddressModeClamp;
  }
  for (int i = 0; i < 4; ++i) sampler.border[i] = border_channel(sampler, settings.borderColor[i]);
  return cudaSuccess;
}

cudaError_t create(unsigned long long* handle, const View& view) {
  return with_context(unsafe_in_capture([&](Context& context) {
    Storage storage = {};
    if (cudaError_t error = find_storage(context, view.resource, storage)) return error;
    if (storage.bytes > INT_MAX) return lacking("a texture or surface of 2 GiB or more");
    Sampler sampler = describe(storage);
    if (cudaError_t error = view.is_surface ? cudaSuccess : configure(sampler, storage, view))
      return error;
    void* place = context.allocations.allocate(sizeof sampler, cudaMemoryTypeManaged, 0);
    if (!place) return cudaErrorMemoryAllocation;
    *static_cast<Sampler*>(place) = sampler;
    *handle = reinterpret_cast<uintptr_t>(place);
    context.arrays.views[*handle] = view;
    return cudaSuccess;
  }));
}

template <class Body> cudaError_t with_view(unsigned long long handle, bool is_surface, Body body) {
  return with_context([&](Context& context) -> cudaError_t {
    auto found = context.arrays.views.find(handle);
    if (found == context.arrays.views.end() || found->second.is_surface != is_surface)
      return cudaErrorInvalidValue;
    return body(context, found->second);
  });
}

// Programs destroy an object right after the launch that uses it, and a GPU lets them.
cudaError_t destroy(unsigned long long handle, bool is_surface) {
  if (!handle) return nothing_to_do();
  return with_view(handle, is_surface, unsafe_in_capture([&](Context& context, const View&) {
    context.arrays.views.erase(handle);
    context.free_later(reinterpret_cast<void*>(handle));
    return cudaSuccess;
  }));
}

}  // namespace

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* settings,
                                    const cudaResourceViewDesc* view) {
  if (view) return record(lacking("resource views"));
  if (!texture || !resource || !settings) return record(cudaErrorInvalidValue);
  return create(texture, {*resource, *settings, false});
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface,
                                    const cudaResourceDesc* resource) {
  if (!surface || !resource || resource->resType != cudaResourceTypeArray)
    return record(cudaErrorInvalidValue);
  return create(surface, {*resource, {}, true});
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return destroy(texture, false);
}
cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) { return destroy(surface, true); }

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaTextureObject_t texture) {
  return with_view(texture, false,
                   [&](Context&, const View& view) { return answer(resource, view.resource); });
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* settings,
                                            cudaTextureObject_t texture) {
  return with_view(texture, false,
                   [&](Context&, const View& view) { return answer(settings, view.settings); });
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaSurfaceObject_t surface) {
  return with_view(surface, true,
                   [&](Context&, const View& view) { return answer(resource, view.resource); });
}
