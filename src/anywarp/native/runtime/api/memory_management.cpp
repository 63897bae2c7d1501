// Allocating, freeing and describing memory.
#include "work.h"

using namespace anywarp;
using Origin = Allocation::Origin;

namespace {

// Given a stream's id, it may reuse what that stream is to free.
cudaError_t obtain(Context& context, void*& pointer, size_t bytes, cudaMemoryType type,
                   unsigned flags, uint64_t stream = 0) {
  while (!(pointer = context.allocations.allocate(bytes, type, flags, stream))) {
    MarkerRef release = context.allocations.pending_release();
    if (!release) return cudaErrorMemoryAllocation;
    if (cudaError_t error = context.wait(release)) return error;
  }
  return cudaSuccess;
}

cudaError_t allocate(void** pointer, size_t bytes, cudaMemoryType type, unsigned flags = 0,
                     bool are_flags_valid = true) {
  if (cudaError_t error = answer(pointer, nullptr)) return record(error);
  if (bytes == 0) return nothing_to_do();
  return with_context([&](Context& context) {
    if (!are_flags_valid) return cudaErrorInvalidValue;
    if (cudaError_t error = context.captures.check_unsafe_call()) return error;
    return obtain(context, *pointer, bytes, type, flags);
  });
}

cudaError_t allocate_pitched(void** pointer, size_t* pitch, cudaExtent extent) {
  if (!pitch) return record(cudaErrorInvalidValue);
  size_t row = round_up(extent.width, limits::kPitchAlignment), slice, bytes;
  if (row < extent.width || __builtin_mul_overflow(row, extent.height, &slice) ||
      __builtin_mul_overflow(slice, extent.depth, &bytes))
    return record(cudaErrorMemoryAllocation);
  *pitch = bytes ? row : 0;
  return allocate(pointer, bytes, cudaMemoryTypeDevice);
}

// Memory that a graph allocates does not exist before a launch, or after it is freed.
const Allocation* find_live(const Context& context, const void* pointer) {
  const Allocation* found = context.allocations.find(pointer);
  auto memory = found && found->is_from_pool() ? context.graphs.find_memory(found->start) : nullptr;
  return memory && !memory->in_use ? nullptr : found;
}

// Null unless this very pointer came from an allocator of host memory, or of the other kinds.
const Allocation* find_freeable(const Context& context, const void* pointer, bool is_host) {
  const Allocation* found = find_live(context, pointer);
  bool is_freeable = found && found->start == pointer && found->origin == Origin::Allocated &&
                     (found->type == cudaMemoryTypeHost) == is_host;
  return is_freeable ? found : nullptr;
}

// Frees memory that a graph allocated, if it is such. The graph's next launch gets it again.
bool leave_to_graph(const Context& context, const void* pointer) {
  std::shared_ptr<GraphMemory> memory = context.graphs.find_memory(pointer);
  if (memory) memory->in_use = false;
  return memory != nullptr;
}

// CUDA waits for the device first, unless the memory is from a pool. ROCm always does.
cudaError_t free_memory(void* pointer, bool is_host) {
  return with_context([&](Context& context) {
    if (!pointer) return check_unsafe_in_cuda(context);
    if (cudaError_t error = context.captures.check_unsafe_call()) return error;
    const Allocation* found = context.allocations.find(pointer);
    bool waits = !found || !found->is_from_pool() || follows_hip();
    if (cudaError_t error = waits ? context.synchronize(nullptr) : cudaSuccess) return error;
    if (!find_freeable(context, pointer, is_host)) return cudaErrorInvalidValue;
    if (leave_to_graph(context, pointer)) return cudaSuccess;
    waits ? context.allocations.remove(pointer) : context.free_later(pointer);
    return cudaSuccess;
  });
}

const Allocation* find_typed(const Context& context, const void* pointer, cudaMemoryType type) {
  const Allocation* found = context.allocations.find(pointer);
  return found && found->type == type ? found : nullptr;
}

cudaError_t check_managed(const Context& context, const void* pointer, size_t bytes) {
  const Allocation* found = find_typed(context, pointer, cudaMemoryTypeManaged);
  return valid_if(found && found->has_room(pointer, bytes));
}

bool is_location_type(cudaMemLocationType type) {
  return type >= cudaMemLocationTypeDevice && type <= cudaMemLocationTypeHostNumaCurrent;
}

cudaError_t check_location(cudaMemLocation location) {
  if (location.type == cudaMemLocationTypeDevice) return check_device(location.id);
  return valid_if(is_location_type(location.type) &&
                  (location.type != cudaMemLocationTypeHostNuma || location.id >= 0));
}

bool suits(cudaMemoryAdvise advice, cudaMemLocation location) {
  switch (advice) {
    case cudaMemAdviseSetReadMostly:
    case cudaMemAdviseUnsetReadMostly:
    case cudaMemAdviseUnsetPreferredLocation: return is_location_type(location.type);
    case cudaMemAdviseSetPreferredLocation: return !check_location(location);
    case cudaMemAdviseSetAccessedBy:
    case cudaMemAdviseUnsetAccessedBy:
      return is_this_device(location) || location.type == cudaMemLocationTypeHost;
  }
  return false;
}

}  // namespace

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return allocate(pointer, bytes, cudaMemoryTypeDevice);
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return allocate_pitched(pointer, pitch, {width, height, 1});
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent) {
  if (!pointer) return record(cudaErrorInvalidValue);
  *pointer = {nullptr, 0, extent.width, extent.height};
  return allocate_pitched(&pointer->ptr, &pointer->pitch, extent);
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  return allocate(pointer, bytes, cudaMemoryTypeManaged, cudaHostAllocMapped,
                  flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
}

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t handle) {
  return with_stream(handle, [&](Context& context, const StreamRef& stream) {
    bool is_captured = context.captures.find(*stream);
    if (cudaError_t error = answer(pointer, nullptr)) return error;
    if (cudaError_t error = is_captured ? cudaSuccess : check_unsafe_in_cuda(context)) return error;
    if (bytes == 0) return cudaSuccess;
    // A graph may be launched anywhere, so it cannot reuse what this stream is about to free.
    cudaError_t error = obtain(context, *pointer, bytes, cudaMemoryTypeDevice,
                               Allocation::kFromPool, is_captured ? 0 : stream->id);
    if (error || !context.captures.find(*stream)) return error;
    return capture<MemoryWork>(context, *stream, cudaGraphNodeTypeMemAlloc,
                               context.graphs.hold_memory(*pointer));
  });
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  return cudaHostAlloc(pointer, bytes, cudaHostAllocDefault);
}

// With unified addressing all pinned memory is mapped, and CUDA does not tell if it is portable.
cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  constexpr unsigned kFlags =
      cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined;
  unsigned told = follows_hip() ? flags : (flags & ~cudaHostAllocPortable) | cudaHostAllocMapped;
  return allocate(pointer, bytes, cudaMemoryTypeHost, told, has_only(flags, kFlags));
}

cudaError_t cudaFree(void* pointer) { return free_memory(pointer, false); }
cudaError_t cudaFreeHost(void* pointer) { return free_memory(pointer, true); }

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t handle) {
  return with_stream(handle, [&](Context& context, const StreamRef& stream) {
    if (context.captures.find(*stream)) {
      std::shared_ptr<GraphMemory> memory = context.graphs.find_memory(pointer);
      return memory ? capture<MemoryWork>(context, *stream, cudaGraphNodeTypeMemFree, memory)
                    : valid_if(!pointer);
    }
    if (cudaError_t error = check_unsafe_in_cuda(context)) return error;
    const Allocation* found = find_freeable(context, pointer, false);
    if (!found) return valid_if(!pointer);
    if (found->type == cudaMemoryTypeManaged && !follows_hip()) return cudaErrorNotSupported;
    if (leave_to_graph(context, pointer)) return cudaSuccess;
    context.allocations.remove_after(pointer, stream->id, context.enqueue(stream).end());
    return cudaSuccess;
  });
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned flags) {
  constexpr unsigned kFlags = cudaHostRegisterPortable | cudaHostRegisterMapped |
                              cudaHostRegisterIoMemory | cudaHostRegisterReadOnly;
  return with_context(unsafe_in_capture([&](Context& context) {
    if (!pointer || bytes == 0 || !has_only(flags, kFlags)) return cudaErrorInvalidValue;
    const Allocation* known = context.allocations.find(pointer);
    if (known && known->origin != Origin::Registered) return cudaErrorInvalidValue;
    if (context.allocations.overlaps(pointer, bytes)) return cudaErrorHostMemoryAlreadyRegistered;
    if (cudaError_t error = context.device.pin(pointer, bytes, flags)) return error;
    context.allocations.adopt({static_cast<char*>(pointer), bytes, cudaMemoryTypeHost,
                               Origin::Registered, flags | cudaHostRegisterMapped});
    return cudaSuccess;
  }));
}

cudaError_t cudaHostUnregister(void* pointer) {
  return with_context(unsafe_in_capture([&](Context& context) {
    if (cudaError_t error = context.synchronize(nullptr)) return error;
    const Allocation* found = context.allocations.find(pointer);
    if (!found) return pointer ? cudaErrorHostMemoryNotRegistered : cudaErrorInvalidValue;
    if (found->start != pointer || found->origin != Origin::Registered)
      return cudaErrorInvalidValue;
    context.allocations.remove(pointer);
    return cudaSuccess;
  }));
}

cudaError_t cudaHostGetDevicePointer(void** device, void* host, unsigned flags) {
  return with_context([&](Context& context) {
    if (!host || !device) return cudaErrorInvalidValue;
    *device = nullptr;
    bool is_mapped = find_typed(context, host, cudaMemoryTypeHost) ||
                     (follows_hip() && find_typed(context, host, cudaMemoryTypeManaged));
    if (flags != 0 || !is_mapped) return cudaErrorInvalidValue;
    return answer(device, context.device.pinned_address(host));
  });
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* host) {
  return with_context([&](Context& context) {
    const Allocation* found = context.allocations.find(host);
    if (!found || found->type == cudaMemoryTypeDevice) return cudaErrorInvalidValue;
    return answer(flags, found->flags);
  });
}

cudaError_t cudaMemGetInfo(size_t* available, size_t* total) {
  return with_context([&](Context& context) {
    MemoryUsage usage = context.device.memory_usage();
    if (available) *available = usage.available;
    if (total) *total = usage.total;
    return cudaSuccess;
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return with_any_context([&](Context& context) {
    void* address = const_cast<void*>(pointer);
    cudaPointerAttributes result = {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr,
                                    address};
    if (const Allocation* found = find_live(context, pointer))
      result = {found->type, 0, address, found->type == cudaMemoryTypeDevice ? nullptr : address};
    else if (!context.allocations.find(pointer) && context.device.is_in_module(pointer))
      result = {cudaMemoryTypeDevice, 0, address, nullptr};
    return answer(attributes, result);
  });
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, cudaMemLocation location,
                                 unsigned flags, cudaStream_t handle) {
  return with_stream(handle, [&](Context& context, const StreamRef& stream) {
    if (flags != 0 || bytes == 0) return cudaErrorInvalidValue;
    if (cudaError_t error = check_location(location)) return error;
    if (cudaError_t error = check_managed(context, pointer, bytes)) return error;
    if (context.captures.find(*stream))
      return follows_hip() ? cudaSuccess : context.captures.refuse(*stream);
    context.enqueue(stream).prefetch(pointer, bytes, location.type == cudaMemLocationTypeDevice);
    return cudaSuccess;
  });
}

// These two are hints that no device here takes. They check their arguments as a GPU does.

cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice,
                          cudaMemLocation location) {
  return with_context(unsafe_in_capture([&](Context& context) {
    if (bytes == 0 || !suits(advice, location)) return cudaErrorInvalidValue;
    return check_managed(context, pointer, bytes);
  }));
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t handle, void* pointer, size_t bytes,
                                     unsigned flags) {
  return with_uncaptured_stream(handle, unsafe_in_capture([&](Context& context, const StreamRef&) {
    const Allocation* found = find_typed(context, pointer, cudaMemoryTypeManaged);
    bool is_whole = found && found->start == pointer && (!bytes || bytes == found->bytes);
    return valid_if(is_whole && count_bits(flags) == 1 && flags <= cudaMemAttachSingle &&
                    (resolve(handle) || flags != cudaMemAttachSingle));
  }));
}
