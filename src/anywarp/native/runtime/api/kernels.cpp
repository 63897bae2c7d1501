// Launching kernels, their attributes, and occupancy.
#include <utility>

#include "../observer.h"
#include "../support/report.h"
#include "work.h"

using namespace anywarp;

namespace {

struct Configuration {
  abi::Dim3 grid, block;
  size_t shared_bytes;
  cudaStream_t stream;
};

// What <<<...>>> has pushed. It is a stack because evaluating an argument may launch a kernel.
// It is on the heap because dlopen has only a kilobyte of thread-local room for all libraries.
struct Pushed {
  Configuration configuration;
  Pushed* below;
};

thread_local Pushed* pushed;

bool is_carveout(int percent) {
  return percent >= cudaSharedmemCarveoutDefault && percent <= cudaSharedmemCarveoutMaxShared;
}

abi::Dim3 plain(dim3 size) { return {size.x, size.y, size.z}; }

// What occupancy takes to be a kernel's limit, which a lower setting does not change.
size_t most_dynamic_shared_bytes(const Function& function) {
  size_t fixed = function.kernel.static_shared_bytes;
  return larger(function.max_dynamic_shared_bytes + fixed, limits::kSharedPerBlock) - fixed;
}

// As on a GPU, this does not heed a launch bound.
uint32_t resident_blocks(Context& context, const Function& function, uint32_t threads,
                         size_t shared_bytes) {
  if (threads > limits::kThreadsPerBlock || shared_bytes > most_dynamic_shared_bytes(function))
    return 0;
  return context.device.resident_blocks(function.kernel, threads, shared_bytes);
}

bool has_room_for_own_shared(Context& context, const Function& function, size_t dynamic_bytes) {
  const size_t own = function.kernel.own_shared_bytes;
  const size_t asked = function.kernel.static_shared_bytes + dynamic_bytes;
  if (!own || asked + own <= context.device.most_shared_bytes()) return true;
  report_error("`%s` asks for %zu bytes of shared memory, and its wide tiles or barriers take %zu "
               "more, but this GPU has %zu", SourceName(function.name).text(), asked, own,
               context.device.most_shared_bytes());
  report_help("launch it with less dynamic shared memory");
  return false;
}

template <class Body> cudaError_t with_function(const void* host, Body body) {
  return with_context([&](Context& context) -> cudaError_t {
    Function* function;
    cudaError_t error = context.modules.find_function(host, function);
    return error ? error : body(context, *function);
  });
}

cudaError_t check_shape(const Kernel& kernel, const Configuration& config) {
  if (fits(config.grid, limits::kGridSize) && fits(config.block, limits::kBlockSize) &&
      volume(config.block) <= kernel.declared_threads)
    return cudaSuccess;
  if (!follows_hip()) return cudaErrorInvalidValue;
  if (larger(config.grid.y, config.grid.z) > limits::kGridSize.y)
    lacking("a grid of more than 65535 blocks along y or z, which some AMD GPUs take");
  return cudaErrorInvalidConfiguration;
}

cudaError_t check_launch(Context& context, const Function& function, const Configuration& config,
                         void** arguments, bool cooperative) {
  const Kernel& kernel = function.kernel;
  if (cudaError_t error = check_shape(kernel, config)) return error;
  if (cooperative) {
    uint64_t blocks = resident_blocks(context, function, volume(config.block), config.shared_bytes);
    if (volume(config.grid) > blocks * context.device.processor_count())
      return cudaErrorCooperativeLaunchTooLarge;
  }
  if (config.shared_bytes > function.max_dynamic_shared_bytes ||
      (!arguments && kernel.parameter_count > 0))
    return cudaErrorInvalidValue;
  if (volume(config.block) > kernel.max_threads ||
      !has_room_for_own_shared(context, function, config.shared_bytes))
    return cudaErrorLaunchOutOfResources;
  return cudaSuccess;
}

cudaError_t launch(const void* host, const Configuration& config, void** arguments,
                   bool cooperative) {
  return with_stream(config.stream, [&](Context& context, const StreamRef& stream) {
    Function* function;
    const abi::Dim3* block = fits(config.block, limits::kBlockSize) ? &config.block : nullptr;
    const bool is_captured = context.captures.find(*stream);
    if (cudaError_t error = context.modules.find_function(host, function, block)) {
      if (error == cudaErrorInvalidPtx && is_captured) context.captures.spoil(*stream);
      return error;
    }
    cudaError_t refusal = check_launch(context, *function, config, arguments, cooperative);
    if (observer)
      observer->launch_requested(function->name, config.grid, config.block, config.shared_bytes,
                                 refusal);
    if (refusal && is_captured) context.captures.spoil(*stream);
    if (refusal) return refusal;
    const Kernel kernel = function->kernel;
    Launch launch = {&kernel,   config.grid, config.block, uint32_t(config.shared_bytes),
                     arguments, cooperative};
    if (is_captured) return capture<KernelWork>(context, *stream, host, launch);
    context.enqueue(stream).launch(launch);
    return launched(context, *stream);
  });
}

}  // namespace

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
  pushed = new Pushed{{plain(grid), plain(block), shared_bytes, resolve(stream)}, pushed};
  return 0;
}

// Without a configuration the sizes are zero, which the launch then refuses.
extern "C" cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                                  cudaStream_t* stream) {
  bool is_missing = !pushed;
  Configuration top = is_missing ? Configuration{} : pushed->configuration;
  if (pushed) delete std::exchange(pushed, pushed->below);
  *grid = {top.grid.x, top.grid.y, top.grid.z};
  *block = {top.block.x, top.block.y, top.block.z};
  *shared_bytes = top.shared_bytes;
  *stream = top.stream;
  return record(is_missing ? cudaErrorMissingConfiguration : cudaSuccess);
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  return launch(kernel, {plain(grid), plain(block), shared_bytes, stream}, arguments, false);
}

cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
  return launch(kernel, {plain(grid), plain(block), shared_bytes, stream}, arguments, true);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel,
                                void** arguments) {
  if (!config || (config->numAttrs && !config->attrs)) return record(cudaErrorInvalidValue);
  bool cooperative = false;
  for (unsigned i = 0; i < config->numAttrs; ++i) {
    const cudaLaunchAttribute& attribute = config->attrs[i];
    switch (attribute.id) {
      case cudaLaunchAttributeCooperative: cooperative = attribute.val.cooperative; break;
      case cudaLaunchAttributeClusterDimension:  // a block is a cluster of one
        if (auto [x, y, z] = attribute.val.clusterDim; (x | y | z) > 1)
          return record(lacking("clusters of more than one block"));
        else if (x != y || y != z)
          return record(cudaErrorInvalidClusterSize);
        break;
      // Advice to a GPU's cache.
      case cudaLaunchAttributeAccessPolicyWindow: break;
      case cudaLaunchAttributePreferredSharedMemoryCarveout:
        if (!is_carveout(attribute.val.sharedMemCarveout)) return record(cudaErrorInvalidValue);
        break;
      // These permit an earlier start, and never require one.
      case cudaLaunchAttributeIgnore:
      case cudaLaunchAttributeProgrammaticStreamSerialization:
      case cudaLaunchAttributePriority: break;
      default: return record(cudaErrorInvalidValue);
    }
  }
  Configuration plain_config = {plain(config->gridDim), plain(config->blockDim),
                                config->dynamicSmemBytes, config->stream};
  return launch(kernel, plain_config, arguments, cooperative);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
  return with_function(kernel, [&](Context&, const Function& function) {
    cudaFuncAttributes result = {};
    result.sharedSizeBytes = function.kernel.static_shared_bytes;
    result.constSizeBytes = function.module->constant_bytes();
    result.localSizeBytes = function.kernel.private_bytes;
    result.maxThreadsPerBlock = function.kernel.max_threads;
    result.numRegs = function.kernel.registers;
    result.ptxVersion = result.binaryVersion = function.module->cuda_arch() / 10;
    result.maxDynamicSharedSizeBytes = function.max_dynamic_shared_bytes;
    result.preferredShmemCarveout = function.shared_carveout;
    return answer(attributes, result);
  });
}

cudaError_t cudaFuncGetName(const char** name, const void* kernel) {
  return with_any_context([&](Context& context) {
    Function* function;
    cudaError_t error = context.modules.find_function(kernel, function);
    return error ? error : answer(name, function->name);
  });
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  return with_function(kernel, [&](Context& context, Function& function) {
    size_t shared = size_t(value) + function.kernel.static_shared_bytes;
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize && value >= 0 &&
        shared <= context.device.most_shared_bytes())
      function.max_dynamic_shared_bytes = value;
    else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout && is_carveout(value))
      function.shared_carveout = value;
    else
      return cudaErrorInvalidValue;
    if (!follows_hip()) this_thread().last_error = cudaSuccess;  // as CUDA 13.0 does
    return cudaSuccess;
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache config) {
  return with_function(kernel, [&](Context&, const Function&) {
    return valid_if(unsigned(config) <= cudaFuncCachePreferEqual);
  });
}

cudaError_t cudaFuncSetSharedMemConfig(const void* kernel, cudaSharedMemConfig config) {
  return with_function(kernel, [&](Context&, const Function&) {
    return valid_if(unsigned(config) <= cudaSharedMemBankSizeEightByte);
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel,
                                                          int threads, size_t shared_bytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, threads,
                                                                shared_bytes, cudaOccupancyDefault);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* kernel,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned flags) {
  return with_function(kernel, [&](Context& context, const Function& function) {
    if (threads <= 0 || !has_only(flags, cudaOccupancyDisableCachingOverride))
      return cudaErrorInvalidValue;
    return answer(blocks, resident_blocks(context, function, threads, shared_bytes));
  });
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* shared_bytes, const void* kernel,
                                                      int blocks, int threads) {
  return with_function(kernel, [&](Context& context, const Function& function) {
    auto fits = [&](size_t bytes) {
      return resident_blocks(context, function, threads, bytes) >= uint32_t(blocks);
    };
    if (threads <= 0 || blocks <= 0 || !fits(0)) return cudaErrorInvalidValue;
    size_t most = 0;
    for (size_t step = kMiB; step; step /= 2)
      if (fits(most + step)) most += step;
    // CUDA's answer leaves out what the system reserves for each block.
    most = smaller(most + limits::kSharedReserved, most_dynamic_shared_bytes(function));
    return answer(shared_bytes, most);
  });
}
