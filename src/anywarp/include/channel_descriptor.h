// The channel format of a C++ type.
#pragma once

#include "cuda_runtime_api.h"

#ifdef __cplusplus
extern "C++" {

namespace __anywarp {

// A texel has one, two or four channels. Any other type has none.
template <class T> struct Texel {
  using Channel = char;
  static constexpr int channels = 0;
};

#define __ANYWARP_TEXEL(T, Part, count)    \
  template <> struct Texel<T> {            \
    using Channel = Part;                  \
    static constexpr int channels = count; \
  };
#define __ANYWARP_TEXELS(name, Part) \
  __ANYWARP_TEXEL(Part, Part, 1)     \
  __ANYWARP_TEXEL(name##1, Part, 1)  \
  __ANYWARP_TEXEL(name##2, Part, 2)  \
  __ANYWARP_TEXEL(name##4, Part, 4)

__ANYWARP_TEXEL(char, char, 1)
__ANYWARP_TEXELS(char, signed char)
__ANYWARP_TEXELS(uchar, unsigned char)
__ANYWARP_TEXELS(short, short)
__ANYWARP_TEXELS(ushort, unsigned short)
__ANYWARP_TEXELS(int, int)
__ANYWARP_TEXELS(uint, unsigned)
__ANYWARP_TEXELS(float, float)

#undef __ANYWARP_TEXEL
#undef __ANYWARP_TEXELS

inline cudaChannelFormatDesc channel_format(int channels, int bits, cudaChannelFormatKind kind) {
  return {bits * (channels > 0), bits * (channels > 1), bits * (channels > 2),
          bits * (channels > 3), channels ? kind : cudaChannelFormatKindNone};
}

}  // namespace __anywarp

template <class T> cudaChannelFormatDesc cudaCreateChannelDesc() {
  using Channel = typename __anywarp::Texel<T>::Channel;
  return __anywarp::channel_format(__anywarp::Texel<T>::channels, 8 * sizeof(Channel),
                                   Channel(1) / 2 != 0 ? cudaChannelFormatKindFloat
                                   : Channel(-1) < 0   ? cudaChannelFormatKindSigned
                                                       : cudaChannelFormatKindUnsigned);
}

inline cudaChannelFormatDesc cudaCreateChannelDescHalf() {
  return __anywarp::channel_format(1, 16, cudaChannelFormatKindFloat);
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf1() { return cudaCreateChannelDescHalf(); }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf2() {
  return __anywarp::channel_format(2, 16, cudaChannelFormatKindFloat);
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf4() {
  return __anywarp::channel_format(4, 16, cudaChannelFormatKindFloat);
}

}  // extern "C++"
#endif
