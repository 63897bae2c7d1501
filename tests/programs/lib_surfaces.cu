// Arrays: their copies and limits, and surfaces over them in each boundary mode.
#include <cstdio>

#define SHOW(...) printf("%-38s %s\n", cudaGetErrorName(__VA_ARGS__), #__VA_ARGS__)

__global__ void paint(cudaSurfaceObject_t flat, cudaSurfaceObject_t deep, cudaSurfaceObject_t layers) {
  const int x = threadIdx.x - 1, y = threadIdx.y - 1, z = blockIdx.x - 1, id = x + 10 * y + 100 * z;
  if (z == 0) surf2Dwrite(id, flat, 4 * x, y, cudaBoundaryModeZero);
  surf3Dwrite(make_short2(id, 1), deep, 4 * x, y, z, cudaBoundaryModeZero);
  if (z == 0 || z == 1) surf2DLayeredwrite(char(id), layers, x, y, z, cudaBoundaryModeZero);
}

__global__ void look(cudaSurfaceObject_t flat, cudaSurfaceObject_t deep, cudaSurfaceObject_t layers) {
  short2 pair;
  surf3Dread(&pair, deep, 8, 1, 2);
  printf("inside %d %d %d %d\n", surf2Dread<int>(flat, 12, 2), pair.x, pair.y, surf2DLayeredread<char>(layers, 5, 1, 1));
  for (auto mode : {cudaBoundaryModeZero, cudaBoundaryModeClamp})
    printf("outside %d %d %d %d\n", surf2Dread<int>(flat, -4, 1, mode), surf2Dread<int>(flat, 400, 1, mode),
           surf2Dread<int>(flat, 8, 9, mode), surf3Dread<short2>(deep, 4, -1, 7, mode).x);
  printf("other sizes %d %d\n", surf2Dread<int2>(flat, 8, 1).y, surf2Dread<unsigned char>(flat, 4, 2));
}

template <class T> cudaSurfaceObject_t surface(cudaArray_t& array, cudaExtent extent, unsigned flags = 0) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
  cudaMalloc3DArray(&array, &format, extent, flags | cudaArraySurfaceLoadStore);
  cudaResourceDesc resource = {cudaResourceTypeArray, {array}};
  cudaSurfaceObject_t made = 0;
  cudaCreateSurfaceObject(&made, &resource);
  return made;
}

void print(cudaArray_t array) {
  int cells[18];
  cudaMemcpy2DFromArray(cells, 24, array, 0, 0, 24, 3, cudaMemcpyDeviceToHost);
  for (int cell : cells) printf(" %d", cell);
  printf("\n");
}

int main() {
  cudaArray_t flat, deep, layers, other;
  const auto a = surface<int>(flat, {6, 3, 0}), b = surface<short2>(deep, {6, 3, 3});
  const auto c = surface<char>(layers, {6, 3, 2}, cudaArrayLayered);
  paint<<<5, dim3(8, 5)>>>(a, b, c);
  look<<<1, 1>>>(a, b, c);
  print(flat);

  int source[12] = {-1, -2, -3, -4, -5, -6, -7, -8, -9, -10, -11, -12};
  SHOW(cudaMemcpy2DToArray(flat, 4, 1, source, 12, 8, 2, cudaMemcpyHostToDevice));
  print(flat);
  SHOW(cudaMemcpyToArray(flat, 16, 0, source, 20, cudaMemcpyHostToDevice));
  print(flat);
  cudaMemcpy3DParms box = {deep, {1, 1, 2}, {}, flat, {3, 0, 0}, {}, {2, 2, 1}, cudaMemcpyDeviceToDevice};
  SHOW(cudaMemcpy3D(&box));
  print(flat);
  box.srcPos.z = 3;
  SHOW(cudaMemcpy3D(&box));
  SHOW(cudaMemcpy2DToArray(flat, 20, 0, source, 8, 8, 1, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2DToArray(flat, 0, 0, source, 8, 8, 1, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpyFromArray(source, flat, 0, 2, 28, cudaMemcpyDeviceToHost));

  cudaChannelFormatDesc format = cudaCreateChannelDesc<float3>();
  SHOW(cudaMallocArray(&other, &format, 4));
  format = cudaCreateChannelDesc(8, 8, 8, 0, cudaChannelFormatKindUnsigned);
  SHOW(cudaMallocArray(&other, &format, 4));
  cudaGetChannelDesc(&format, deep);
  printf("format %d %d %d %d kind %d\n", format.x, format.y, format.z, format.w, format.f);
  SHOW(cudaMallocArray(&other, &format, 200000));
  SHOW(cudaMalloc3DArray(&other, &format, {4, 0, 4}));
  SHOW(cudaMalloc3DArray(&other, &format, {4, 4, 5}, cudaArrayCubemap));
  SHOW(cudaDestroySurfaceObject(a));
  SHOW(cudaFreeArray(flat));
  SHOW(cudaFreeArray(nullptr));

  char* memory;
  cudaMalloc(&memory, 4096);
  cudaTextureObject_t texture;
  const cudaTextureDesc settings = {};
  cudaResourceDesc resource = {cudaResourceTypeLinear};
  for (int offset : {4, 32, 256, 512}) {
    resource.res.linear = {memory + offset, format, 64};
    SHOW(cudaCreateTextureObject(&texture, &resource, &settings, nullptr));
  }
}
