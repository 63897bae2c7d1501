// The driver API's queries beside the runtime API's, and launches with attributes.
#include <cuda.h>

#include <cstdio>
#include <cstring>

static void show(const char* label, CUresult result) {
  const char *name, *text;
  cuGetErrorName(result, &name), cuGetErrorString(result, &text);
  printf("%s: %s, %s\n", label, name, text);
}

__global__ void produce(int* value) {
  *value = 20;
#if __CUDA_ARCH__ >= 900 || defined(__ANYWARP__)
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

__global__ void consume(int* value, int more) {
#if __CUDA_ARCH__ >= 900 || defined(__ANYWARP__)
  cudaGridDependencySynchronize();
#endif
  *value += more;
}

int main() {
  show("flags", cuInit(1));
  show("init", cuInit(0));
  CUdevice device;
  show("device 1000", cuDeviceGet(&device, 1000));
  show("no place", cuDeviceGet(nullptr, 0));
  show("device 0", cuDeviceGet(&device, 0));

  cudaDeviceProp p;
  cudaGetDeviceProperties(&p, 0);
  char name[256];
  size_t bytes;
  CUuuid uuid;
  int major, width, threads;
  cuDeviceGetName(name, sizeof name, device), cuDeviceTotalMem(&bytes, device), cuDeviceGetUuid(&uuid, device);
  cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
  printf("as the runtime says: %d %d %d %d\n", !strcmp(name, p.name), bytes == p.totalGlobalMem,
         !memcmp(&uuid, &p.uuid, sizeof uuid), major == p.major);
  cuDeviceGetAttribute(&width, CU_DEVICE_ATTRIBUTE_WARP_SIZE, device);
  cuDeviceGetAttribute(&threads, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, device);
  printf("warp %d, block %d\n", width, threads);
  show("attribute 1000", cuDeviceGetAttribute(&width, CUdevice_attribute(1000), device));
  show("attribute of device 1000", cuDeviceGetAttribute(&width, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 1000));
  const char* text = "";
  show("name of result 77", cuGetErrorName(CUresult(77), &text));
  printf("no text %d, and the runtime has %s\n", !text, cudaGetErrorName(cudaGetLastError()));

  int* value;
  cudaMallocManaged(&value, sizeof *value);
  CUcontext primary, current;
  cuDevicePrimaryCtxRetain(&primary, device), cuCtxGetCurrent(&current);
  printf("the primary context is current: %d\n", primary && primary == current);
  show("set", cuCtxSetCurrent(primary));

  cudaLaunchAttribute attributes[2] = {{cudaLaunchAttributeProgrammaticStreamSerialization}, {cudaLaunchAttributeClusterDimension}};
  attributes[0].val.programmaticStreamSerializationAllowed = 1;
  attributes[1].val.clusterDim = {1, 1, 1};
  const cudaLaunchConfig_t config = {1, 1, 0, nullptr, attributes, 2};
  produce<<<1, 1>>>(value);
  printf("dependent launch: %s\n", cudaGetErrorName(cudaLaunchKernelEx(&config, consume, value, 3)));
  show("wait", cuCtxSynchronize());
  printf("value %d\n", *value);
  show("release", cuDevicePrimaryCtxRelease(device));
}
