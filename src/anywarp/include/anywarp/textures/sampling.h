// A texture unit, as inline code that runs on a whole warp at once. All that it branches on is
// the same for every lane. The fixed-point steps are those that a Hopper GPU was measured to take.
#pragma once

#include "../../channel_descriptor.h"
#include "../math/bits.h"
#include "sampler.h"

#pragma STDC FP_CONTRACT OFF
namespace __anywarp {
namespace textures {

template <int = 0> __ANYWARP_DEVICE float flushed(float x) {
  using namespace math;
  return select(fabs(x) < Format<float>::smallest_normal, copysign(0.f, x), x);
}

struct Place {
  float at[3];
  unsigned layer;
  float level;
};

// The two texels that a coordinate lies between, and the 256ths that the second weighs.
struct Span {
  int index[2];
  bool on_border[2];
  int fraction;
};

struct Level {
  int size[3];
  int offset, row_bytes;
};

template <int = 0> __ANYWARP_DEVICE Level level_of(const Sampler& s, int number) {
  Level level;
  for (int axis = 0; axis < 3; axis++) level.size[axis] = math::at_least(s.size[axis] >> number, 1);
  level.offset = s.level_offset[number];
  level.row_bytes = s.row_bytes ? s.row_bytes : level.size[0] * s.channels * s.channel_bytes;
  return level;
}

// In 512ths of a texel, rounded down.
template <int = 0> __ANYWARP_DEVICE int position(const Sampler& s, int axis, int size, float x) {
  using namespace math;
  x = select(fabs(x) >= Format<float>::smallest_normal, x, 0.f);
  if (!s.normalized) return floor(clamp(x, -1.f, size + 1.f) * 512);
  const int extra = s.extra_bits & 3, one = 1 << 21 << extra;
  const cudaTextureAddressMode mode = s.address[axis];
  const bool repeats = mode == cudaAddressModeWrap || mode == cudaAddressModeMirror;
  const float near =
      repeats ? select(is_finite(x), x - 2 * trunc(x / 2), 0.f) : clamp(x, -1.f, 2.f);
  const int period = mode == cudaAddressModeWrap ? one : repeats ? 2 * one : 0;
  const int fixed = int(floor(near * one)) & (period - 1);
  return ((fixed >> 12) * size + ((fixed & 0xfff) * size >> 12)) >> extra;
}

template <int = 0>
__ANYWARP_DEVICE Span span(const Sampler& s, int axis, int size, int position, bool linear) {
  const cudaTextureAddressMode mode = s.address[axis];
  const int start = linear ? ((position + 1) >> 1) - 128 : position >> 9 << 8;
  const bool clamped = (mode == cudaAddressModeClamp) & (unsigned(start >> 8) >= size - 1);
  Span result;
  result.fraction = clamped ? 0 : start & 255;
  for (int side = 0; side < 2; side++) {
    const int index = (start >> 8) + side;
    const int below = mode == cudaAddressModeWrap ? size - 1 : 0;
    const int mirrored = mode == cudaAddressModeMirror ? 2 * size - 1 - index : size - 1;
    const int above = mode == cudaAddressModeWrap ? 0 : math::at_least(mirrored, 0);
    result.index[side] = index < 0 ? below : index < size ? index : above;
    result.on_border[side] = (mode == cudaAddressModeBorder) & (unsigned(index) >= size);
  }
  return result;
}

// A channel of any size, extended to 32 bits. Reading the word around it serves them all.
template <int = 0>
__ANYWARP_DEVICE int channel(const Sampler& s, int texel_offset, int number, bool on_border) {
  if (number >= s.channels) return 0;
  const int offset = texel_offset + number * s.channel_bytes, spare = 32 - 8 * s.channel_bytes;
  const unsigned word = ((const unsigned*)s.texels)[offset >> 2] >> (8 * offset & 24);
  const unsigned top = math::select(on_border, s.border[number], word) << (spare & 31);
  return (int(top) >> (spare & 31)) & (s.is_signed ? ~0u : ~0u >> (spare & 31));
}

// A normalized channel is still a whole number here.
template <int = 0> __ANYWARP_DEVICE float as_number(const Sampler& s, int channel) {
  if (s.reading == Reading::bits) return __builtin_bit_cast(float, channel);
  if (s.reading == Reading::normalized) return channel;
  return __builtin_bit_cast(_Float16, short(channel));
}

template <class Channel> __ANYWARP_DEVICE Channel unfiltered(const Sampler& s, int channel) {
  if (!__is_same(Channel, float)) return channel;
  const float value = as_number(s, channel);
  if (s.reading != Reading::normalized) return value;
  return math::at_least(value / ((1 << (8 * s.channel_bytes - s.is_signed)) - 1), -1.f);
}

// Four texels by their weights. Each first loses the bits that lie far below the largest.
template <int = 0>
__ANYWARP_DEVICE double weighted_sum(const Sampler& s, const int (&texels)[4],
                                     const int (&weights)[4]) {
  using namespace math;
  float values[4];
  int exponent = 28;
  for (int i = 0; i < 4; i++) {
    values[i] = select(weights[i] != 0, as_number(s, texels[i]), -0.f);
    exponent = at_least<int>(exponent, bits(values[i]) >> 23 & 0xff);
  }
  const int unit = exponent - (s.reading == Reading::half ? 141 : 154);
  double sum = -0.0;
  for (int i = 0; i < 4; i++)
    sum = fma<double>(trunc(flushed(values[i]) * power_of_two<float>(-unit)), weights[i], sum);
  return sum * power_of_two<float>(unit);
}

// A filter gives 16 bits of a normalized channel. `total` counts 256ths.
template <int = 0> __ANYWARP_DEVICE float filtered_whole(const Sampler& s, int total) {
  const int wide = s.channel_bytes == 2 ? (total + 128) >> 8
                   : s.is_signed        ? total + (((total >> 4) * 257 + 1024) >> 11)
                                        : (total * 257 + 128) >> 8;
  return math::at_least(wide / (s.is_signed ? 32767.f : 65535.f), -1.f);
}

// The factors are a little over 1/256, so that ties round away from zero.
template <int = 0> __ANYWARP_DEVICE float filtered(const Sampler& s, double sum) {
  if (s.reading == Reading::bits) return sum * (0x1p-8 + 0x1p-58);
  if (s.reading == Reading::half) return _Float16(float(sum * (0x1p-8 + 0x1.01p-32)));
  return filtered_whole(s, float(sum));
}

// The same, for a texel that has all the weight.
template <int = 0> __ANYWARP_DEVICE float filtered_alone(const Sampler& s, int channel) {
  if (s.reading == Reading::normalized) return filtered_whole(s, 256 * channel);
  return flushed(as_number(s, channel));
}

// One level of a texture around a place. A 1-D texture is a 2-D one with a single row.
template <int dimensions> struct Footprint {
  Level level;
  Span spans[3];

  __device__ __forceinline__ Footprint(const Sampler& s, const Place& place, int number,
                                       bool linear)
      : level(level_of(s, number)) {
    for (int axis = 0; axis < dimensions; axis++) {
      const int size = level.size[axis];
      spans[axis] = span(s, axis, size, position(s, axis, size, place.at[axis]), linear);
    }
    if (dimensions == 2) spans[2] = {{int(math::at_most<unsigned>(place.layer, s.layers - 1))}};
  }

  // Each bit of `corner` picks a side on one axis.
  __device__ __forceinline__ int read(const Sampler& s, int corner, int number) const {
    const int x = corner & 1, y = corner >> 1 & 1;
    const int z = corner & 4 ? spans[2].index[1] : spans[2].index[0];
    const int offset = level.offset + (z * level.size[1] + spans[1].index[y]) * level.row_bytes +
                       spans[0].index[x] * s.channels * s.channel_bytes;
    return channel(s, offset, number,
                   spans[0].on_border[x] | spans[1].on_border[y] |
                       (corner & 4 ? spans[2].on_border[1] : spans[2].on_border[0]));
  }
};

// Shares `weight` among the corners of one slice. The parts are whole numbers, and add up to it.
template <int dimensions, int channels>
__ANYWARP_DEVICE void add_slice(const Sampler& s, const Footprint<dimensions>& around, int slice,
                                int weight, double (&sums)[channels]) {
  const int right = (around.spans[0].fraction * weight + 128) >> 8, left = weight - right;
  const int lower_left = (around.spans[1].fraction * left + 127) >> 8;
  const int lower_right = (around.spans[1].fraction * right + 128) >> 8;
  const int weights[] = {left - lower_left, right - lower_right, lower_left, lower_right};
  const auto add = [&](int number) {
    const int texels[] = {around.read(s, 4 * slice, number), around.read(s, 4 * slice + 1, number),
                          around.read(s, 4 * slice + 2, number),
                          around.read(s, 4 * slice + 3, number)};
    sums[number] += weighted_sum(s, texels, weights);
  };
  add(0);
  if constexpr (channels > 1) add(1);
  if constexpr (channels > 2) add(2), add(3);
}

// The texel whose channel `number` is `read(number)`.
template <class T, class Read> __ANYWARP_DEVICE T assemble(Read read) {
  static_assert(Texel<T>::channels > 0, "a texture holds 1, 2 or 4 chars, shorts, ints or floats");
  if constexpr (Texel<T>::channels == 4)
    return {read(0), read(1), read(2), read(3)};
  else if constexpr (Texel<T>::channels == 2)
    return {read(0), read(1)};
  else
    return {read(0)};
}

// The level `nearest`, and `beyond` 256ths of the next. This is most of a fetch's code, so in a
// kernel with many fetches it is what stays out of line.
template <class T, int dimensions>
__attribute__((cold)) __ANYWARP_DEVICE T blend(const Sampler& s, float x, float y, float z,
                                               unsigned layer, int nearest, int beyond) {
  using Channel = typename Texel<T>::Channel;
  double sums[Texel<T>::channels];
  for (double& sum : sums) sum = -0.0;
  for (int pass = 0; pass < (dimensions - 1) << s.blends_levels; pass++) {
    const int next = pass / (dimensions - 1), slice = pass % (dimensions - 1);
    const Footprint<dimensions> around(s, {{x, y, z}, layer}, nearest + (next && beyond), s.linear);
    const int of_level = next ? beyond : 256 - beyond;
    const int behind = (around.spans[2].fraction * of_level + 128) >> 8;
    add_slice(s, around, slice, slice ? behind : of_level - behind, sums);
  }
  return assemble<T>([&](int number) { return Channel(filtered(s, sums[number])); });
}

template <class T, int dimensions> __ANYWARP_DEVICE T sample(const Sampler& s, const Place& place) {
  using Channel = typename Texel<T>::Channel;
  const int asked = math::clamp(place.level, -64.f, 64.f) * 256;
  const int level = math::clamp(asked + s.level_bias, s.least_level, s.most_level);
  const int nearest = s.blends_levels ? level >> 8 : (level + 128) >> 8;
  const int beyond = s.blends_levels ? level & 255 : 0;
  const Footprint<dimensions> around(s, place, nearest, s.linear);
  const bool filters = __is_same(Channel, float) && s.linear | s.blends_levels;
  // Programs often ask for a filter and then sample at the centres of texels.
  if (!filters || !(around.spans[0].fraction | around.spans[1].fraction |
                    around.spans[2].fraction | beyond))
    return assemble<T>([&](int number) {
      const int texel = around.read(s, 0, number);
      return filters ? Channel(filtered_alone(s, texel)) : unfiltered<Channel>(s, texel);
    });
  return blend<T, dimensions>(s, place.at[0], place.at[1], place.at[2], place.layer, nearest,
                              beyond);
}

// Where a direction meets a cube. Its faces are +x, -x, +y, -y, +z and -z.
template <int = 0>
__ANYWARP_DEVICE Place on_cube(const Sampler& s, float x, float y, float z, unsigned cube,
                               float level) {
  using namespace math;
  const bool on_z = (fabs(z) >= fabs(x)) & (fabs(z) >= fabs(y)),
             on_y = !on_z & (fabs(y) >= fabs(x));
  const float major = on_z ? z : on_y ? y : x, flip = major < 0 ? -1 : 1;
  const float across = on_z ? x * flip : on_y ? x : -z * flip, down = on_y ? z * flip : -y;
  const float scale = major != 0 ? 0.5f / fabs(major) : 0;
  const unsigned face = 4 * on_z + 2 * on_y + (major < 0);
  return {{fma(across, scale, 0.5f), fma(down, scale, 0.5f)},
          6 * at_most<unsigned>(cube, s.layers / 6 - 1) + face, level};
}

}  // namespace textures
}  // namespace __anywarp
#pragma STDC FP_CONTRACT DEFAULT
