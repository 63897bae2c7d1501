// What the cases of the runtime API work on. After each, a digest of all memory that it changed is shown.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstring>
#include <thread>
#include <utility>

#include "probe.h"

constexpr auto H2H = cudaMemcpyHostToHost, H2D = cudaMemcpyHostToDevice, ANY = cudaMemcpyDefault;
constexpr auto D2H = cudaMemcpyDeviceToHost, D2D = cudaMemcpyDeviceToDevice;
constexpr auto GLOBAL = cudaStreamCaptureModeGlobal, LOCAL = cudaStreamCaptureModeThreadLocal;
constexpr auto RELAXED = cudaStreamCaptureModeRelaxed;
constexpr size_t kBytes = 8192, kHuge = size_t(1) << 50;
constexpr cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0}, cpu = {cudaMemLocationTypeHost, 0};
constexpr cudaChannelFormatDesc floats = {32, 0, 0, 0, cudaChannelFormatKindFloat};

__device__ char symbol[64];
__constant__ char constant[64];
__global__ void nothing() {}
__global__ void store(char* to, int value) { *to = value; }
__global__ void increment(char* to, int by) { *to += by; }
__global__ void __launch_bounds__(128) bounded() {}
__global__ void wait_for(volatile int* flag) { while (!*flag) {} }
void not_a_kernel() {}
void on_host(void* to) { ++*static_cast<char*>(to); }
void callback(cudaStream_t, cudaError_t, void* to) { on_host(to); }

// Each has kBytes. `array` has 16 by 8 floats, and `volume` 8 by 4 by 2.
char *device, *pooled, *pinned, *managed, *registered, *pageable;
cudaArray_t array, volume;
cudaMipmappedArray_t mipmap;
cudaTextureObject_t texture;
cudaSurfaceObject_t surface;
cudaStream_t stream, other;  // blocking, and non-blocking
cudaEvent_t event, unrecorded, untimed;
cudaMemPool_t pool;
// `graph` is a chain of these nodes, and `exec` is made from it.
cudaGraph_t graph, blank, child;
cudaGraphNode_t kernel_node, fill_node, copy_node, host_node, child_node, empty_node;
cudaGraphExec_t exec;
int* gate;

// Places for answers, and arguments that a case may change first.
struct Scratch {
  void* p = this;
  size_t n = 7, m = 7;
  int i = 7, j = 7, value = 5;
  unsigned u = 7;
  unsigned long long id = 7;
  float ms = 7;
  char text[64] = "untouched";
  const char* name = "untouched";
  cudaStream_t stream = nullptr;
  cudaEvent_t event = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t exec = nullptr, exec2 = nullptr;
  cudaGraphNode_t node = nullptr, node2 = nullptr, nodes[8] = {}, heads[8] = {};
  const cudaGraphNode_t* last = nullptr;
  cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
  cudaGraphExecUpdateResultInfo update = {};
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  cudaStreamCaptureMode mode = GLOBAL;
  cudaMemPool_t pool = nullptr;
  cudaArray_t array = nullptr;
  cudaMipmappedArray_t mipmap = nullptr;
  cudaPitchedPtr box = {};
  cudaExtent extent = {};
  cudaChannelFormatDesc format = floats;
  cudaPointerAttributes where = {};
  cudaFuncAttributes function = {};
  cudaDeviceProp properties = {};
  cudaFuncCache cache = cudaFuncCachePreferNone;
  cudaSharedMemConfig banks = cudaSharedMemBankSizeDefault;
  cudaStreamAttrValue window = {};
  cudaLaunchAttribute attribute = {};
  cudaLaunchConfig_t config = {1, 1, 0, ::stream, &attribute, 0};
  void* arguments[2] = {&device, &value};
  cudaKernelNodeParams kernel = {(void*)store, 1, 1, 0, arguments, nullptr};
  cudaMemsetParams fill = {device + 64, 64, 9, 1, 16, 1};
  cudaHostNodeParams host = {on_host, pageable};
  cudaMemcpy3DParms copy = {nullptr, {}, {pinned, 64, 64, 4}, nullptr, {}, {device + 1024, 64, 64, 4}, {16, 2, 2}, ANY};
  cudaMemcpy3DPeerParms peer = {nullptr, {}, {pooled, 64, 64, 4}, 0, nullptr, {}, {device, 64, 64, 4}, 0, {16, 2, 2}};
  cudaMemPoolProps props = {cudaMemAllocationTypePinned, cudaMemHandleTypeNone, gpu};
  cudaMemAccessDesc access = {gpu, cudaMemAccessFlagsProtReadWrite};
  cudaMemAllocNodeParams allocation = {props, nullptr, 0, 256, nullptr};
  cudaResourceDesc resource = {cudaResourceTypeArray, {{::array}}};
  cudaTextureDesc sampling = {};
  CUcontext context = nullptr;
  CUuuid uuid = {};
} a;

// For a case that destroys part of the fixture, which is then made again.
bool keeps_fixture;
template <class T> T take(T& part) { return keeps_fixture ? part : std::exchange(part, T{}); }

#define LAUNCH(kernel, ...) [&] { kernel<<<__VA_ARGS__>>>(); return cudaPeekAtLastError(); }()
cudaError_t launch_store(char* to, int value, cudaStream_t in) {
  store<<<1, 1, 0, in>>>(to, value);
  return cudaPeekAtLastError();
}

// Copies all of the fixture's memory to or from `image`.
const char* const kParts[] = {"device", "pooled", "pinned", "managed", "registered", "pageable",
                              "symbol", "constant", "array", "volume"};
using Image = char[std::size(kParts)][kBytes];
Image initial, final;

void transfer(Image& image, bool reads) {
  char* plain[] = {device, pooled, pinned, managed, registered, pageable, nullptr, nullptr};
  cudaGetSymbolAddress((void**)&plain[6], symbol);
  cudaGetSymbolAddress((void**)&plain[7], constant);
  for (int i = 0; i < 8; ++i)
    if (plain[i]) cudaMemcpy(reads ? image[i] : plain[i], reads ? plain[i] : image[i], i < 6 ? kBytes : 64, ANY);
  for (int i : {8, 9}) {
    cudaMemcpy3DParms copy = {};
    copy.extent = i == 8 ? cudaExtent{16, 8, 1} : cudaExtent{8, 4, 2};
    copy.kind = ANY;
    (reads ? copy.dstPtr : copy.srcPtr) = {image[i], 64, 16, copy.extent.height};
    if (((reads ? copy.srcArray : copy.dstArray) = i == 8 ? array : volume)) cudaMemcpy3D(&copy);
  }
  cudaDeviceSynchronize();
}

void make_memory() {
  if (!pageable) pageable = (char*)aligned_alloc(4096, kBytes);
  if (!registered) cudaHostRegister(registered = (char*)aligned_alloc(4096, kBytes), kBytes, 0);
  if (!device) cudaMalloc(&device, kBytes);
  if (!pooled) cudaMallocAsync(&pooled, kBytes, 0);
  if (!pinned) cudaMallocHost(&pinned, kBytes);
  if (!managed) cudaMallocManaged(&managed, kBytes);
  if (!gate) cudaMallocHost(&gate, sizeof *gate);
  if (!array) cudaMallocArray(&array, &floats, 16, 8, cudaArraySurfaceLoadStore);
  if (!volume) cudaMalloc3DArray(&volume, &floats, {8, 4, 2});
  if (!mipmap) cudaMallocMipmappedArray(&mipmap, &floats, {8, 8, 0}, 3);
}

void make_graphs() {
  if (exec) cudaGraphExecDestroy(exec);
  for (cudaGraph_t* each : {&graph, &blank, &child}) {
    if (*each) cudaGraphDestroy(*each);
    cudaGraphCreate(each, 0);
  }
  cudaGraphAddMemsetNode(&empty_node, child, nullptr, 0, &a.fill);
  cudaGraphAddKernelNode(&kernel_node, graph, nullptr, 0, &a.kernel);
  cudaGraphAddMemsetNode(&fill_node, graph, &kernel_node, 1, &a.fill);
  cudaGraphAddMemcpyNode1D(&copy_node, graph, &fill_node, 1, device + 128, pinned, 16, H2D);
  cudaGraphAddHostNode(&host_node, graph, &copy_node, 1, &a.host);
  cudaGraphAddChildGraphNode(&child_node, graph, &host_node, 1, child);
  cudaGraphAddEmptyNode(&empty_node, graph, &child_node, 1);
  cudaGraphInstantiate(&exec, graph);
}

void set_up() {
  if (keeps_fixture) return;
  make_memory();
  if (!stream) cudaStreamCreate(&stream);
  if (!other) cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  cudaEventCreate(&event), cudaEventCreate(&unrecorded);
  cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
  cudaEventRecord(event, other), cudaEventRecord(untimed, other);
  new (&a) Scratch;
  if (!pool) cudaMemPoolCreate(&pool, &a.props);
  if (!texture) cudaCreateTextureObject(&texture, &a.resource, &a.sampling, nullptr);
  if (!surface) cudaCreateSurfaceObject(&surface, &a.resource);
  make_graphs();
  // A GPU loads a kernel at its first use, which may wait for the device.
  for (void* kernel : {(void*)nothing, (void*)increment, (void*)bounded, (void*)wait_for})
    cudaFuncGetAttributes(&a.function, kernel);
  unsigned seed = 1;
  for (auto& part : initial)
    for (char& byte : part) byte = (seed = seed * 1664525 + 1013904223) >> 24;
  transfer(initial, false);
  cudaGetLastError();
}

bool tear_down() {
  if (keeps_fixture) return true;
  for (cudaStream_t each : {stream, other, cudaStreamPerThread, stream})
    if (each && !cudaStreamIsCapturing(each, &a.status) && a.status) cudaStreamEndCapture(each, &a.graph);
  if (cudaError_t fault = cudaDeviceSynchronize()) return show({"| then", fault}), false;
  memcpy(final, initial, sizeof final);
  transfer(final, true);
  for (size_t i = 0; i < std::size(kParts); ++i) {
    unsigned digest = 0;
    for (unsigned char byte : final[i]) digest = (digest * 31 + byte) % 9973;
    if (memcmp(final[i], initial[i], kBytes)) show({"|", kParts[i], digest});
  }
  return true;
}

// Whether `call` returns while a kernel or a host function holds `held` up. Where the GPU's call did, it is given all
// the time that it needs, so a busy machine cannot change the answer.
template <class Call> std::string behind(cudaStream_t held, const std::string& name, Call call, bool by_host = false) {
  using namespace std::chrono;
  bool should_return = recorded.find(name + " returns") != recorded.npos;
  auto patience = milliseconds(should_return ? 20000 : recorded.empty() ? 60 : 10);
  std::atomic<bool> has_returned{false};
  bool has_waited = false;
  *gate = 0;
  std::thread opener([&] {
    for (auto end = steady_clock::now() + patience; !has_returned && steady_clock::now() < end;) usleep(200);
    has_waited = !has_returned;
    *(volatile int*)gate = 1;
  });
  if (by_host)
    cudaLaunchHostFunc(held, [](void*) { while (!*(volatile int*)gate) usleep(200); }, nullptr);
  else
    wait_for<<<1, 1, 0, held>>>(gate);
  Term result = call();
  has_returned = true;
  opener.join();
  cudaDeviceSynchronize();
  return name + (has_waited ? " waits " : " returns ") + result.text;
}
#define BEHIND(held, ...) behind(held, #held, [&] { return __VA_ARGS__; })

template <class Call> Term on_thread(Call call) {
  Term result = "";
  cudaError_t shown = last_shown;
  std::thread([&] { result = call(); }).join();
  last_shown = shown;
  return result;
}
#define ON_THREAD(...) on_thread([&]() -> Term { return __VA_ARGS__; })

// Ends a capture, and gives the types of the nodes that it made.
std::string finish(cudaStream_t captured) {
  if (cudaError_t error = cudaStreamEndCapture(captured, &a.graph)) return Term(error).text;
  size_t count = std::size(a.nodes);
  cudaGraphGetNodes(a.graph, a.nodes, &count);
  std::string types = "graph[";
  for (size_t i = 0; i < count && !cudaGraphNodeGetType(a.nodes[i], &a.type); ++i)
    types += (i ? "," : "") + std::to_string(a.type);
  return types + "]";
}

cudaError_t run(cudaGraphExec_t executable) {
  cudaError_t error = cudaGraphLaunch(executable, stream);
  return error ? error : cudaStreamSynchronize(stream);
}

cudaError_t run(cudaGraph_t whole) {
  cudaError_t error = cudaGraphInstantiate(&a.exec, whole);
  return error ? error : run(a.exec);
}
