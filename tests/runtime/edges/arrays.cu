// Arrays, their copies, and texture and surface objects.
#include "fixture.h"

cudaError_t create() { return cudaCreateTextureObject(&a.id, &a.resource, &a.sampling, nullptr); }

cudaError_t linear(void* start, size_t bytes) {
  a.resource.resType = cudaResourceTypeLinear;
  a.resource.res.linear = {start, a.format, bytes};
  return create();
}

cudaError_t pitched(void* start, size_t width, size_t height, size_t pitch) {
  a.resource.resType = cudaResourceTypePitch2D;
  a.resource.res.pitch2D = {start, a.format, width, height, pitch};
  return create();
}

cudaError_t to_volume(cudaPos at, cudaExtent size) {
  a.copy.dstPtr = {}, a.copy.dstArray = volume, a.copy.dstPos = at, a.copy.extent = size;
  return cudaMemcpy3D(&a.copy);
}

std::string text(std::initializer_list<size_t> numbers) {
  std::string all;
  for (size_t number : numbers) all += (all.empty() ? "" : ",") + std::to_string(number);
  return all;
}

void cases() {
  PROBE(cudaMallocArray(nullptr, &floats, 4, 4), cudaMalloc3DArray(nullptr, &floats, {4, 4, 4}),
        cudaMallocMipmappedArray(nullptr, &floats, {4, 4, 0}, 1))
  PROBE(cudaMallocArray(&a.array, nullptr, 4, 4))
  for (cudaExtent size : {cudaExtent{0, 0, 0}, {0, 4, 0}, {4, 0, 0}, {4, 4, 0}, {4, 0, 4}, {4, 4, 4}, {4, 4, 6}, {4, 2, 6}, {4, 4, 12}, {131072, 0, 0}, {131073, 0, 0}, {1, 65537, 0}, {1, 1, 16385}, {1, 1, 2049}}) {
    for (unsigned flags : {0, 1, 2, 4, 5, 8}) {
      heading = text({size.width, size.height, size.depth}) + " flags " + text({flags}) + ": ";
      PROBE(cudaMalloc3DArray(&a.array, &floats, size, flags), a.array, cudaFreeArray(a.array))
    }
  }
  heading = "";
  PROBE(cudaMallocArray(&a.array, &floats, 0, 0), cudaMallocArray(&a.array, &floats, 4, 4, 1),
        cudaMallocArray(&a.array, &floats, 4, 4, 4),
        cudaMallocArray(&a.array, &floats, 4, 4, 1 << 12))
  for (int kind = 0; kind < 4; ++kind) {
    for (int4 bits : {int4{0, 0, 0, 0}, {8, 0, 0, 0}, {16, 16, 0, 0}, {32, 32, 32, 0}, {8, 8, 8, 8}, {8, 16, 0, 0}, {64, 0, 0, 0}, {8, 0, 8, 8}}) {
      heading = "kind " + std::to_string(kind) + " bits " + text({size_t(bits.x), size_t(bits.y), size_t(bits.z), size_t(bits.w)}) + ": ";
      const auto format = cudaCreateChannelDesc(bits.x, bits.y, bits.z, bits.w, cudaChannelFormatKind(kind));
      PROBE(cudaMallocArray(&a.array, &format, 4, 4), (a.format = format).x, linear(device, 64))
    }
  }
  heading = "";
  for (unsigned levels : {0, 1, 4, 9}) {
    PROBE(levels, cudaMallocMipmappedArray(&a.mipmap, &floats, {8, 2, 0}, levels),
          cudaGetMipmappedArrayLevel(&a.array, a.mipmap, 0),
          cudaGetMipmappedArrayLevel(&a.array, a.mipmap, 3),
          cudaGetMipmappedArrayLevel(&a.array, a.mipmap, 4))
  }
  PROBE(cudaMallocMipmappedArray(&a.mipmap, &floats, {0, 0, 0}, 1), cudaFreeMipmappedArray(nullptr))
  PROBE(cudaGetMipmappedArrayLevel(nullptr, mipmap, 0),
        cudaGetMipmappedArrayLevel(&a.array, nullptr, 0))
  PROBE(cudaGetMipmappedArrayLevel(&a.array, take(mipmap), 2),
        cudaArrayGetInfo(&a.format, &a.extent, &a.u, a.array), a.extent.width, a.extent.height,
        a.extent.depth, cudaFreeArray(a.array))
  PROBE(cudaArrayGetInfo(nullptr, nullptr, nullptr, array),
        cudaArrayGetInfo(&a.format, &a.extent, &a.u, nullptr), a.u,
        cudaGetChannelDesc(nullptr, array), cudaGetChannelDesc(&a.format, nullptr))
  for (auto [x, y, width, height] : {std::array<size_t, 4>{0, 0, 64, 8}, {4, 0, 64, 1}, {0, 1, 64, 8}, {0, 0, 65, 1}, {2, 0, 8, 1}, {0, 0, 6, 2}, {99, 99, 0, 1}, {99, 99, 4, 0}, {64, 0, 4, 1}, {0, 8, 4, 1}}) {
    heading = "at " + text({x, y}) + " size " + text({width, height}) + ": ";
    PROBE(cudaMemcpy2DToArray(array, x, y, pinned, 128, width, height, H2D))
    PROBE(cudaMemcpy2DFromArray(device, 128, array, x, y, width, height, D2D))
    PROBE(cudaMemcpyToArray(array, x, y, pinned, width * height, H2D))
    PROBE(cudaMemcpyFromArray(pageable, array, x, y, width * height, D2H))
  }
  for (int number = 0; number < 6; ++number) {
    const auto kind = cudaMemcpyKind(number);
    heading = "kind " + std::to_string(number) + ": ";
    PROBE(cudaMemcpy2DToArray(array, 0, 0, pageable, 32, 16, 2, kind),
          cudaMemcpy2DToArray(array, 0, 2, device, 32, 16, 2, kind),
          cudaMemcpy2DToArray(array, 0, 0, pinned, 32, 0, 0, kind))
    PROBE(cudaMemcpy2DFromArray(pageable, 32, array, 0, 0, 16, 1, kind),
          cudaMemcpyToArray(array, 0, 0, device, 16, kind),
          cudaMemcpyFromArray(pinned, array, 0, 0, 0, kind))
    PROBE(cudaMemcpy2DArrayToArray(array, 0, 0, array, 0, 4, 16, 2, kind),
          cudaMemcpyArrayToArray(array, 0, 2, array, 0, 6, 16, kind))
    PROBE(a.copy.kind = kind, to_volume({}, {4, 2, 2}))
  }
  heading = "";
  PROBE(cudaMemcpy2DToArray(nullptr, 0, 0, pinned, 32, 16, 2, H2D),
        cudaMemcpy2DToArray(nullptr, 0, 0, pinned, 32, 0, 0, H2D),
        cudaMemcpy2DToArray(array, 0, 0, nullptr, 32, 16, 2, H2D))
  PROBE(cudaMemcpyToArray(nullptr, 0, 0, pinned, 16, H2D),
        cudaMemcpyFromArray(pinned, nullptr, 0, 0, 16, D2H),
        cudaMemcpy2DArrayToArray(array, 0, 0, nullptr, 0, 0, 16, 2))
  PROBE(cudaMemcpy2DToArray(array, 0, 0, pinned, 8, 16, 2, H2D),
        cudaMemcpy2DToArray(array, 0, 0, pinned, 8, 16, 1, H2D),
        cudaMemcpy2DFromArray(pinned, 0, array, 0, 0, 16, 1, D2H))
  PROBE(cudaMemcpy2DToArray(volume, 0, 0, pinned, 32, 16, 2, H2D))
  PROBE(to_volume({4, 2, 1}, {4, 2, 1}), to_volume({5, 0, 0}, {4, 1, 1}),
        to_volume({0, 3, 0}, {4, 2, 1}), to_volume({0, 0, 1}, {4, 2, 2}),
        to_volume({99, 0, 0}, {0, 1, 1}))
  PROBE(a.copy.srcPtr.pitch = 8, to_volume({}, {4, 2, 2}))
  PROBE(a.copy.dstArray = volume, cudaMemcpy3D(&a.copy), a.copy.extent.width = 0,
        cudaMemcpy3D(&a.copy))
  PROBE(a.copy.srcPtr.ptr = nullptr, a.copy.srcArray = array, to_volume({1, 1, 1}, {4, 2, 1}))

  PROBE(cudaCreateTextureObject(nullptr, &a.resource, &a.sampling, nullptr),
        cudaCreateTextureObject(&a.id, nullptr, &a.sampling, nullptr))
  PROBE(cudaCreateTextureObject(&a.id, &a.resource, nullptr, nullptr))
  PROBE(cudaCreateSurfaceObject(nullptr, &a.resource), cudaCreateSurfaceObject(&a.id, nullptr))
  PROBE(a.resource.res.array.array = nullptr, create(), cudaCreateSurfaceObject(&a.id, &a.resource),
        a.resource.resType = cudaResourceTypeMipmappedArray, create())
  PROBE(a.resource.res.array.array = volume, create(), cudaCreateSurfaceObject(&a.id, &a.resource))
  PROBE(a.resource.resType = cudaResourceType(4), create())
  PROBE(linear(device, 64), cudaCreateSurfaceObject(&a.id, &a.resource))
  PROBE(linear(nullptr, 64), linear(device, 0), linear(device, 3), linear(device + 4, 64),
        linear(device + 256, 64), linear(device + 512, 64), linear(device, kBytes + 4))
  PROBE(linear(pinned, 64), linear(managed, 64), linear(pageable, 64), linear(pooled, 64))
  PROBE(pitched(device, 8, 4, 32), pitched(device, 0, 4, 32), pitched(device, 8, 0, 32),
        pitched(device, 9, 4, 32), pitched(device, 8, 4, 48), pitched(device, 8, 1, 0),
        pitched(device + 32, 8, 4, 32), pitched(device, 8, 999, 32))
  PROBE(a.sampling.addressMode[0] = cudaTextureAddressMode(4), create())
  PROBE(a.sampling.filterMode = cudaTextureFilterMode(2), create())
  PROBE(a.sampling.readMode = cudaReadModeNormalizedFloat, create(),
        a.format.f = cudaChannelFormatKindSigned, linear(device, 64), a.format.x = 16,
        linear(device, 64))
  PROBE(a.sampling.filterMode = cudaFilterModeLinear, linear(device, 64),
        a.format.f = cudaChannelFormatKindSigned, linear(device, 64), pitched(device, 8, 4, 32))
  PROBE(a.sampling.readMode = cudaReadModeNormalizedFloat, linear(device, 64),
        pitched(device, 8, 4, 32), a.format.x = 16, pitched(device, 8, 4, 32))
  PROBE(a.sampling.normalizedCoords = 1, linear(device, 64), a.sampling.maxAnisotropy = 99,
        pitched(device, 8, 4, 32))
  PROBE(cudaDestroyTextureObject(0), cudaDestroySurfaceObject(0))
  PROBE(cudaGetTextureObjectResourceDesc(nullptr, texture),
        cudaGetTextureObjectTextureDesc(nullptr, texture),
        cudaGetSurfaceObjectResourceDesc(nullptr, surface))
  PROBE(cudaGetTextureObjectResourceDesc(&a.resource, 0),
        cudaGetTextureObjectTextureDesc(&a.sampling, 0),
        cudaGetSurfaceObjectResourceDesc(&a.resource, 0))
}
