// A CUDA program that makes the one launch that a script describes, so that `sanitize`, `diff` and
// `profile` can watch it as they do any other. `replay.py` writes the script, in this order.
#include <cuda_runtime_api.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <vector>

extern "C" {
void** __cudaRegisterFatBinary(void* wrapper);
void __cudaRegisterFunction(void**, const void* stub, const char*, const char* name, int, uint3*,
                            uint3*, dim3*, dim3*, int*);
void __cudaRegisterVar(void**, void* host, const char*, const char* name, int, size_t, int, int);
void needs_anywarps_libcudart_not_nvidias(void**);
void __anywarp_calling(const char* function, const char* file, uint32_t line, uint32_t column);
}

namespace {

constexpr size_t kItemAlignment = 16;

struct Bytes {
  char* start;
  size_t size;
};

// A run of numbers and of bytes that follow their count, each aligned to kItemAlignment.
class Script {
 public:
  explicit Script(const char* path) {
    int file = open(path, O_RDONLY);
    size_t size = lseek(file, 0, SEEK_END);
    void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
    if (start == MAP_FAILED) perror(path), exit(2);
    next_ = static_cast<char*>(start);
  }

  uint64_t number() { return *reinterpret_cast<uint64_t*>(take(sizeof(uint64_t))); }
  dim3 size() { return {unsigned(number()), unsigned(number()), unsigned(number())}; }
  const char* text() { return bytes().start; }
  Bytes bytes() {
    size_t size = number();
    return {take(size), size};
  }

  // Bytes in which some words are to point into the arrays.
  Bytes value(const std::vector<Bytes>& arrays) {
    Bytes value = bytes();
    for (uint64_t count = number(); count > 0; --count) {
      uint64_t place = number(), array = number(), offset = number();
      char* pointer = arrays[array].start + offset;
      memcpy(value.start + place, &pointer, sizeof pointer);
    }
    return value;
  }

 private:
  char* take(size_t size) {
    char* start = next_;
    next_ += (size + kItemAlignment - 1) / kItemAlignment * kItemAlignment;
    return start;
  }

  char* next_;
};

void require(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "anywarp: error: cannot repeat the launch: %s\n", cudaGetErrorString(error));
  exit(2);
}

}  // namespace

int main(int, char** arguments) {
  Script script(arguments[1]);
  const char* file = script.text();
  uint32_t line = script.number();
  auto announce = [=](const char* function) { __anywarp_calling(function, file, line, 0); };

  struct {
    int magic, version;
    const void* container;
  } wrapper = {0, 1, script.bytes().start};
  void** binary = __cudaRegisterFatBinary(&wrapper);
  const char* kernel = script.text();
  __cudaRegisterFunction(binary, kernel, kernel, kernel, -1, {}, {}, {}, {}, {});
  std::vector<Bytes> variables(script.number());
  for (Bytes& variable : variables) {
    const char* symbol = script.text();
    variable.size = script.number();
    variable.start = static_cast<char*>(aligned_alloc(256, (variable.size | 255) + 1));
    __cudaRegisterVar(binary, variable.start, symbol, symbol, 0, variable.size, 0, 0);
  }
  needs_anywarps_libcudart_not_nvidias(binary);

  std::vector<Bytes> originals(script.number()), arrays;
  for (Bytes& original : originals) {
    announce(script.text());
    Bytes& array = arrays.emplace_back(original = script.bytes());
    require(cudaMalloc(reinterpret_cast<void**>(&array.start), array.size));
    require(cudaMemcpy(array.start, original.start, array.size, cudaMemcpyHostToDevice));
  }
  for (Bytes variable : variables)
    if (Bytes value = script.value(arrays); value.size)
      require(cudaMemcpyToSymbol(variable.start, value.start, value.size));

  Bytes packed = script.value(arrays);
  std::vector<void*> parameters(script.number());
  for (void*& parameter : parameters) parameter = packed.start + script.number();
  dim3 grid = script.size(), block = script.size();
  size_t shared_bytes = script.number();
  auto launch = script.number() ? cudaLaunchCooperativeKernel : cudaLaunchKernel;
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
  announce("cudaLaunchKernel");
  launch(kernel, grid, block, parameters.data(), shared_bytes, nullptr);
  if (cudaDeviceSynchronize() != cudaSuccess) return 0;  // the tool has seen why

  // What reaches the host is what `diff` compares.
  for (size_t i = 0; i < arrays.size(); ++i) {
    require(cudaMemcpy(originals[i].start, arrays[i].start, arrays[i].size, cudaMemcpyDefault));
    require(cudaFree(arrays[i].start));
  }
  for (Bytes variable : variables) {
    std::vector<char> value(variable.size);
    require(cudaMemcpyFromSymbol(value.data(), variable.start, value.size()));
  }
}
