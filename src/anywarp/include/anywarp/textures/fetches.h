// Reading textures, and reading and writing surfaces.
#pragma once

#include "../primitives.h"
#include "sampling.h"

#define __ANYWARP_SAMPLER(object) const Sampler& s = *reinterpret_cast<const Sampler*>(object)
#define __ANYWARP_LIST(...) __VA_ARGS__

// Each function returns its texel, or stores it through a pointer that comes first.
#define __ANYWARP_FETCH(name, parameters, ...)                                           \
  template <class T>                                                                     \
  __ANYWARP_DEVICE T name(cudaTextureObject_t texture, __ANYWARP_LIST parameters) {      \
    using namespace __anywarp::textures;                                                 \
    __ANYWARP_SAMPLER(texture);                                                          \
    __VA_ARGS__;                                                                         \
  }                                                                                      \
  template <class T, class... Coordinates>                                               \
  __ANYWARP_DEVICE void name(T* texel, cudaTextureObject_t texture, Coordinates... at) { \
    *texel = name<T>(texture, at...);                                                    \
  }

// Without a level, a fetch asks for the first.
#define __ANYWARP_SAMPLE(name, dimensions, parameters, ...)            \
  __ANYWARP_FETCH(name, parameters, const float level = 0;             \
                  return sample<T, dimensions>(s, __VA_ARGS__))        \
  __ANYWARP_FETCH(name##Lod, (__ANYWARP_LIST parameters, float level), \
                  return sample<T, dimensions>(s, __VA_ARGS__))

__ANYWARP_SAMPLE(tex1D, 2, (float x), {{x}, 0, level})
__ANYWARP_SAMPLE(tex2D, 2, (float x, float y), {{x, y}, 0, level})
__ANYWARP_SAMPLE(tex3D, 3, (float x, float y, float z), {{x, y, z}, 0, level})
__ANYWARP_SAMPLE(tex1DLayered, 2, (float x, int layer), {{x}, unsigned(layer), level})
__ANYWARP_SAMPLE(tex2DLayered, 2, (float x, float y, int layer), {{x, y}, unsigned(layer), level})
__ANYWARP_SAMPLE(texCubemap, 2, (float x, float y, float z), on_cube(s, x, y, z, 0, level))
__ANYWARP_SAMPLE(texCubemapLayered, 2, (float x, float y, float z, int layer),
                 on_cube(s, x, y, z, layer, level))

namespace __anywarp {
namespace textures {

// Linear memory has no address modes, and is zero outside.
template <class T> __ANYWARP_DEVICE T fetch(const Sampler& s, int index) {
  const bool outside = unsigned(index) >= s.size[0];
  // The usual case is an ordinary load, so that neighbouring threads need no gather.
  if (s.reading == Reading::bits && s.channels == Texel<T>::channels &&
      s.channels * s.channel_bytes == sizeof(T))
    return outside ? T{} : reinterpret_cast<const T*>(s.texels)[index];
  const int offset = outside ? 0 : index * s.channels * s.channel_bytes;
  return assemble<T>([&](int number) {
    return unfiltered<typename Texel<T>::Channel>(s, channel(s, offset, number, outside));
  });
}

// One channel of the four texels that filtering would use, from lower left against the clock.
template <class T> __ANYWARP_DEVICE T gather(const Sampler& s, float x, float y, int number) {
  static_assert(Texel<T>::channels == 4, "tex2Dgather returns four values");
  const Footprint<2> around(s, {{x, y}}, 0, true);
  return assemble<T>([&](int part) {
    const int corner = part < 2 ? 2 + part : 3 - part;
    return unfiltered<typename Texel<T>::Channel>(s, around.read(s, corner, number));
  });
}

// Null where the mode makes a read zero and drops a write. `x` counts bytes.
template <class T>
__ANYWARP_DEVICE T* element(cudaSurfaceObject_t surface, int x, int y, int z,
                            cudaSurfaceBoundaryMode mode) {
  __ANYWARP_SAMPLER(surface);
  const int row_bytes = s.size[0] * s.channels * s.channel_bytes, slices = s.size[2] * s.layers;
  const int last = (row_bytes - int(sizeof(T))) & -int(sizeof(T));
  const int near_x = math::clamp(x, 0, last), near_y = math::clamp(y, 0, s.size[1] - 1);
  const int near_z = math::clamp(z, 0, slices - 1);
  const bool outside = (near_x != x) | (near_y != y) | (near_z != z);
  if (x % int(sizeof(T)) != 0 || (outside && mode == cudaBoundaryModeTrap)) __anywarp_trap();
  if (outside && mode == cudaBoundaryModeZero) return nullptr;
  return (T*)(s.texels + s.level_offset[0] + ((near_z * s.size[1] + near_y) * row_bytes + near_x));
}

}  // namespace textures
}  // namespace __anywarp

__ANYWARP_FETCH(tex1Dfetch, (int index), return fetch<T>(s, index))
__ANYWARP_FETCH(tex2Dgather, (float x, float y, int number = 0), return gather<T>(s, x, y, number))

#define __ANYWARP_SURFACE(name, parameters, ...)                                                \
  template <class T>                                                                            \
  __ANYWARP_DEVICE T name##read(cudaSurfaceObject_t surface, __ANYWARP_LIST parameters,         \
                                cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {          \
    const T* found = __anywarp::textures::element<T>(surface, __VA_ARGS__, mode);               \
    return found ? *found : T{};                                                                \
  }                                                                                             \
  template <class T, class... Coordinates>                                                      \
  __ANYWARP_DEVICE void name##read(T* value, cudaSurfaceObject_t surface, Coordinates... at) {  \
    *value = name##read<T>(surface, at...);                                                     \
  }                                                                                             \
  template <class T>                                                                            \
  __ANYWARP_DEVICE void name##write(T value, cudaSurfaceObject_t surface,                       \
                                    __ANYWARP_LIST parameters,                                  \
                                    cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {      \
    if (T* found = __anywarp::textures::element<T>(surface, __VA_ARGS__, mode)) *found = value; \
  }

__ANYWARP_SURFACE(surf1D, (int x), x, 0, 0)
__ANYWARP_SURFACE(surf2D, (int x, int y), x, y, 0)
__ANYWARP_SURFACE(surf3D, (int x, int y, int z), x, y, z)
__ANYWARP_SURFACE(surf1DLayered, (int x, int layer), x, 0, layer)
__ANYWARP_SURFACE(surf2DLayered, (int x, int y, int layer), x, y, layer)
__ANYWARP_SURFACE(surfCubemap, (int x, int y, int face), x, y, face)
__ANYWARP_SURFACE(surfCubemapLayered, (int x, int y, int layer_and_face), x, y, layer_and_face)

#undef __ANYWARP_SAMPLER
#undef __ANYWARP_LIST
#undef __ANYWARP_FETCH
#undef __ANYWARP_SAMPLE
#undef __ANYWARP_SURFACE
