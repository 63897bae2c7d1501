// Textures of each shape and format, sampled inside and outside in each mode, to the bit.
#include <cuda_fp16.h>

#include "device_rows.h"

constexpr int N = 512;
enum Fetch { one, two, three, layered, cubes, level, gathered, indexed };

template <Fetch fetch> __global__ void sample(cudaTextureObject_t t, float4* places) {
  float4& p = places[blockIdx.x * blockDim.x + threadIdx.x];
  if (fetch == one) p = {tex1D<float>(t, p.x)};
  if (fetch == two) tex2D(&p, t, p.x, p.y);
  if (fetch == three) p = {tex3D<float2>(t, p.x, p.y, p.z).y};
  if (fetch == layered) p = {tex2DLayered<float>(t, p.x, p.y, p.w)};
  if (fetch == cubes) p = {texCubemapLayered<float>(t, p.x - .5f, p.y - .5f, p.z - .5f, p.w > 1)};
  if (fetch == level) p = {tex2DLod<float>(t, p.x, p.y, p.w)};
  if (fetch == gathered) p = tex2Dgather<float4>(t, p.x, p.y, 1);
  if (fetch == indexed) p = {tex1Dfetch<float2>(t, p.x * 20).y};
}

__global__ void sample_whole(cudaTextureObject_t t, float4* places) {
  float4& p = places[blockIdx.x * blockDim.x + threadIdx.x];
  const short2 texel = tex2D<short2>(t, p.x, p.y);
  p = {float(texel.x), float(texel.y), float(tex2D<int>(t, p.x, p.y))};
}

float unit() { return (random_bits() >> 40) * 0x1p-24f; }

std::vector<char> random_texels(cudaChannelFormatDesc format, size_t count) {
  std::vector<char> bytes(count * (format.x + format.y + format.z + format.w) / 8);
  for (size_t i = 0; i < bytes.size(); i += format.x / 8) {
    const u64 whole = random_bits();
    const float real = ldexpf(unit() - 0.3f, whole % 4);
    const half small = real;
    const void* from = format.x == 32 ? (const void*)&real : &small;
    memcpy(&bytes[i], format.f == cudaChannelFormatKindFloat ? from : &whole, format.x / 8);
  }
  return bytes;
}

void fill(cudaArray_t array) {
  cudaChannelFormatDesc format;
  cudaMemcpy3DParms copy = {};
  cudaArrayGetInfo(&format, &copy.extent, nullptr, array);
  auto& [width, height, depth] = copy.extent;
  height += !height, depth += !depth;
  std::vector<char> bytes = random_texels(format, width * height * depth);
  copy.srcPtr = make_cudaPitchedPtr(bytes.data(), bytes.size() / height / depth, width, height);
  copy.dstArray = array;
  copy.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3D(&copy);
}

cudaResourceDesc array(cudaChannelFormatDesc format, cudaExtent extent, unsigned flags = 0) {
  cudaResourceDesc resource = {cudaResourceTypeArray};
  cudaMalloc3DArray(&resource.res.array.array, &format, extent, flags);
  fill(resource.res.array.array);
  return resource;
}

cudaResourceDesc mipmap(cudaChannelFormatDesc format, cudaExtent extent, int levels) {
  cudaResourceDesc resource = {cudaResourceTypeMipmappedArray};
  cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, extent, levels);
  for (int i = 0; i < levels; i++) {
    cudaArray_t level;
    cudaGetMipmappedArrayLevel(&level, resource.res.mipmap.mipmap, i);
    fill(level);
  }
  return resource;
}

cudaResourceDesc memory(cudaChannelFormatDesc format, bool pitched) {
  const std::vector<char> bytes = random_texels(format, 4096);
  void* start;
  cudaMalloc(&start, bytes.size());
  cudaMemcpy(start, bytes.data(), bytes.size(), cudaMemcpyHostToDevice);
  cudaResourceDesc resource = {pitched ? cudaResourceTypePitch2D : cudaResourceTypeLinear};
  if (pitched) resource.res.pitch2D = {start, format, 11, 7, 224};
  else resource.res.linear = {start, format, 200};
  return resource;
}

// A line for each filter, with a hash for each address mode: first in texels, then normalized.
void test(const char* name, void (*kernel)(cudaTextureObject_t, float4*), cudaResourceDesc resource,
          cudaTextureReadMode read = cudaReadModeElementType, int level_filter = 0) {
  static float4* places;
  if (!places) cudaMallocManaged(&places, N * sizeof *places);
  for (int filter = 0; filter < 2; filter++) {
    printf("%-14s %-6s", name, filter ? "linear" : "point");
    for (int choice = 0; choice < 8; choice++) {
      cudaTextureDesc settings = {};
      for (int axis = 0; axis < 3; axis++)
        settings.addressMode[axis] = cudaTextureAddressMode((choice + (axis == 2)) % 4);
      for (int i = 0; i < 4; i++) settings.borderColor[i] = 0.3f * i - 0.2f;
      settings.filterMode = cudaTextureFilterMode(filter);
      settings.mipmapFilterMode = cudaTextureFilterMode(level_filter);
      settings.readMode = read;
      settings.normalizedCoords = choice / 4;
      settings.maxMipmapLevelClamp = 3.25f;
      settings.mipmapLevelBias = 0.25f;
      const bool normalized = choice / 4 || resource.resType == cudaResourceTypeMipmappedArray;
      auto place = [&] { return normalized ? unit() * 4 - 1.5f : unit() * 14 - 2; };
      for (int i = 0; i < N; i++) places[i] = {place(), place(), place(), unit() * 6 - 1};
      cudaTextureObject_t texture;
      if (cudaCreateTextureObject(&texture, &resource, &settings, nullptr)) {
        printf(" %s", cudaGetErrorName(cudaGetLastError()));
        break;
      }
      kernel<<<N / 64, 64>>>(texture, places);
      cudaDeviceSynchronize();
      cudaDestroyTextureObject(texture);
      u64 hash = 0;
      for (int i = 0; i < 4 * N; i++)
        hash = (hash ^ hash >> 32 ^ ((unsigned*)places)[i]) * 0x9e3779b97f4a7c15ull + 1;
      printf(" %06llx", hash >> 40);
    }
    printf("\n");
  }
}

int main() {
  const auto normalized = cudaReadModeNormalizedFloat;
  const auto real = cudaCreateChannelDesc<float>(), pair = cudaCreateChannelDesc<float2>();
  test("1-D", sample<one>, array(real, {11, 0, 0}));
  test("1-D, long", sample<one>, array(real, {9000, 0, 0}));
  test("1-D, longest", sample<one>, array(real, {70000, 0, 0}));
  test("float4", sample<two>, array(cudaCreateChannelDesc<float4>(), {11, 7, 0}));
  test("float2, wide", sample<two>, array(pair, {9000, 7, 0}));
  test("half2", sample<two>, array(cudaCreateChannelDescHalf2(), {11, 7, 0}));
  test("uchar4", sample<two>, array(cudaCreateChannelDesc<uchar4>(), {11, 7, 0}), normalized);
  test("char", sample<two>, array(cudaCreateChannelDesc<signed char>(), {11, 7, 0}), normalized);
  test("ushort2", sample<two>, array(cudaCreateChannelDesc<ushort2>(), {11, 7, 0}), normalized);
  test("short4", sample<two>, array(cudaCreateChannelDesc<short4>(), {11, 7, 0}), normalized);
  test("whole", sample_whole, array(cudaCreateChannelDesc<short2>(), {11, 7, 0}));
  test("int", sample_whole, array(cudaCreateChannelDesc<int>(), {11, 7, 0}), normalized);
  test("pitched", sample<two>, memory(pair, true));
  test("3-D", sample<three>, array(pair, {11, 7, 9}));
  test("3-D uchar2", sample<three>, array(cudaCreateChannelDesc<uchar2>(), {11, 7, 9}), normalized);
  test("layered", sample<layered>, array(real, {11, 7, 3}, cudaArrayLayered));
  test("cubes", sample<cubes>, array(real, {4, 4, 12}, cudaArrayCubemap | cudaArrayLayered));
  test("nearest level", sample<level>, mipmap(real, {21, 10, 0}, 5));
  test("two levels", sample<level>, mipmap(real, {21, 10, 0}, 5), cudaReadModeElementType, 1);
  test("gather", sample<gathered>, array(pair, {11, 7, 0}, cudaArrayTextureGather));
  test("indexed", sample<indexed>, memory(pair, false));
  test("indexed bytes", sample<indexed>, memory(cudaCreateChannelDesc<uchar2>(), false), normalized);
  printf("status %s\n", cudaGetErrorName(cudaGetLastError()));
}
