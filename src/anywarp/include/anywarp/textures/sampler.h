// What the runtime tells device code about a texture or a surface. The object is its address.
// Programs hold code that reads it, so it changes only with the image's version.
#pragma once

#include "../../texture_types.h"

namespace __anywarp {
namespace textures {

constexpr int most_levels = 18;

// How a channel becomes what a fetch returns.
enum class Reading : int { bits, half, normalized };

struct Sampler {
  const char* texels;  // under 2 GiB of them, so that offsets have 32 bits
  int size[3];         // of the first level
  int layers;          // six for each cube
  int row_bytes;       // if the rows are not packed, else 0
  int channels, channel_bytes;
  int is_signed;
  Reading reading;
  unsigned border[4];  // as channels are stored

  cudaTextureAddressMode address[3];
  int normalized;  // coordinates
  int extra_bits;  // beyond 21, that a normalized coordinate keeps
  int linear;      // filtering within a level
  int blends_levels;
  // These three count 256ths of a level.
  int level_bias, least_level, most_level;
  int level_offset[most_levels];
};

}  // namespace textures
}  // namespace __anywarp
