// Allocating, freeing and describing memory.
#include "work.h"

using namespace anywarp;
using Origin = Allocation::Origin;

namespace {

cudaError_t allocate(Context& context, void** pointer, size_t bytes, cudaMemoryType type,
                     unsigned flags = 0, uint64_t stream = 0) {
  if (cudaError_t error = answer(pointer, nullptr)) return error;
  if (cudaError_t error = stream ? cudaSuccess : context.captures.check_unsafe_call()) return error;
  if (bytes == 0) return cudaSuccess;
  while (!(*pointer = context.allocations.allocate(bytes, type, flags, stream))) {
    MarkerRef release = context.allocations.pending_release();
    if (!release) return cudaErrorMemoryAllocation;
    if (cudaError_t error = context.wait(release)) return error;
  }
  return cudaSuccess;
}

cudaError_t allocate_pitched(void** pointer, size_t* pitch, cudaExtent extent) {
  return with_context([&](Context& context) {
    if (!pitch) return cudaErrorInvalidValue;
    size_t row = round_up(extent.width, limits::kPitchAlignment), slice, bytes;
    if (row < extent.width || __builtin_mul_overflow(row, extent.height, &slice) ||
        __builtin_mul_overflow(slice, extent.depth, &bytes))
      return cudaErrorMemoryAllocation;
    *pitch = row;
    return allocate(context, pointer, bytes, cudaMemoryTypeDevice);
  });
}

// Whether this very pointer came from an allocator of host memory, or of the other kinds.
bool can_free(const Context& context, const void* pointer, bool is_host) {
  const Allocation* found = context.allocations.find(pointer);
  return found && found->start == pointer && found->origin == Origin::Allocated &&
         (found->type == cudaMemoryTypeHost) == is_host;
}

// Frees memory that a graph allocated, if it is such. The graph's next launch gets it again.
bool leave_to_graph(const Context& context, const void* pointer) {
  std::shared_ptr<GraphMemory> memory = context.graphs.find_memory(pointer);
  if (memory) memory->in_use = false;
  return memory != nullptr;
}

cudaError_t free_when_idle(void* pointer, bool is_host) {
  return with_context([&](Context& context) {
    if (!pointer) return cudaSuccess;
    if (cudaError_t error = context.captures.check_unsafe_call()) return error;
    if (cudaError_t error = context.synchronize(nullptr)) return error;
    if (!can_free(context, pointer, is_host)) return cudaErrorInvalidValue;
    if (!leave_to_graph(context, pointer)) context.allocations.remove(pointer);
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

cudaError_t check_location(cudaMemLocation location) {
  if (location.type == cudaMemLocationTypeDevice) return check_device(location.id);
  return valid_if(location.type >= cudaMemLocationTypeHost &&
                  location.type <= cudaMemLocationTypeHostNumaCurrent);
}

}  // namespace

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return with_context(
      [&](Context& context) { return allocate(context, pointer, bytes, cudaMemoryTypeDevice); });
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
  return with_context([&](Context& context) {
    if (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost) return cudaErrorInvalidValue;
    return allocate(context, pointer, bytes, cudaMemoryTypeManaged, flags);
  });
}

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t handle) {
  return with_stream(handle, [&](Context& context, const StreamRef& stream) {
    bool is_captured = context.captures.intercept(*stream);
    // A graph may be launched anywhere, so it cannot reuse what this stream is about to free.
    uint64_t user = is_captured ? ~uint64_t(0) : stream->id;
    cudaError_t error = allocate(context, pointer, bytes, cudaMemoryTypeDevice, 0, user);
    if (error || bytes == 0 || !is_captured) return error;
    return capture<MemoryWork>(context, *stream, cudaGraphNodeTypeMemAlloc,
                               context.graphs.hold_memory(*pointer));
  });
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  return cudaHostAlloc(pointer, bytes, cudaHostAllocDefault);
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return with_context([&](Context& context) {
    if (!has_only(flags, cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined))
      return cudaErrorInvalidValue;
    // With unified addressing all pinned memory is mapped.
    return allocate(context, pointer, bytes, cudaMemoryTypeHost, flags | cudaHostAllocMapped);
  });
}

cudaError_t cudaFree(void* pointer) { return free_when_idle(pointer, false); }
cudaError_t cudaFreeHost(void* pointer) { return free_when_idle(pointer, true); }

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t handle) {
  return with_stream(handle, [&](Context& context, const StreamRef& stream) {
    if (!pointer) return cudaSuccess;
    if (!can_free(context, pointer, false)) return cudaErrorInvalidValue;
    if (context.captures.intercept(*stream)) {
      std::shared_ptr<GraphMemory> memory = context.graphs.find_memory(pointer);
      if (!memory) return cudaErrorInvalidValue;
      return capture<MemoryWork>(context, *stream, cudaGraphNodeTypeMemFree, memory);
    }
    if (leave_to_graph(context, pointer)) return cudaSuccess;
    context.allocations.remove_after(pointer, stream->id, context.enqueue(stream).end());
    return cudaSuccess;
  });
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned flags) {
  constexpr unsigned kFlags = cudaHostRegisterPortable | cudaHostRegisterMapped |
                              cudaHostRegisterIoMemory | cudaHostRegisterReadOnly;
  return with_context([&](Context& context) {
    if (!pointer || bytes == 0 || !has_only(flags, kFlags)) return cudaErrorInvalidValue;
    const Allocation* known = context.allocations.find(pointer);
    if (known && known->origin != Origin::Registered) return cudaErrorInvalidValue;
    if (context.allocations.overlaps(pointer, bytes)) return cudaErrorHostMemoryAlreadyRegistered;
    if (cudaError_t error = context.device.pin(pointer, bytes, flags)) return error;
    context.allocations.adopt({static_cast<char*>(pointer), bytes, cudaMemoryTypeHost,
                               Origin::Registered, flags | cudaHostRegisterMapped});
    return cudaSuccess;
  });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return with_context([&](Context& context) {
    if (cudaError_t error = context.synchronize(nullptr)) return error;
    const Allocation* found = context.allocations.find(pointer);
    if (!found) return pointer ? cudaErrorHostMemoryNotRegistered : cudaErrorInvalidValue;
    if (found->start != pointer || found->origin != Origin::Registered)
      return cudaErrorInvalidValue;
    context.allocations.remove(pointer);
    return cudaSuccess;
  });
}

cudaError_t cudaHostGetDevicePointer(void** device, void* host, unsigned flags) {
  return with_context([&](Context& context) {
    const Allocation* found = context.allocations.find(host);
    if (flags != 0 || !found || found->type == cudaMemoryTypeDevice) return cudaErrorInvalidValue;
    return answer(device, context.device.pinned_address(host));
  });
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* host) {
  return with_context([&](Context& context) {
    const Allocation* found = find_typed(context, host, cudaMemoryTypeHost);
    return found ? answer(flags, found->flags) : cudaErrorInvalidValue;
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
  return with_context([&](Context& context) {
    void* address = const_cast<void*>(pointer);
    cudaPointerAttributes result = {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr,
                                    address};
    if (const Allocation* found = context.allocations.find(pointer))
      result = {found->type, 0, address, found->type == cudaMemoryTypeDevice ? nullptr : address};
    return answer(attributes, result);
  });
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, cudaMemLocation location,
                                 unsigned flags, cudaStream_t handle) {
  return with_stream(handle, [&](Context& context, const StreamRef& stream) {
    if (flags != 0 || bytes == 0) return cudaErrorInvalidValue;
    if (cudaError_t error = check_location(location)) return error;
    if (cudaError_t error = check_managed(context, pointer, bytes)) return error;
    if (!context.captures.intercept(*stream))
      context.enqueue(stream).prefetch(pointer, bytes, location.type == cudaMemLocationTypeDevice);
    return cudaSuccess;
  });
}

// These two are hints that no device here takes. They check their arguments as a GPU does.

cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice,
                          cudaMemLocation location) {
  return with_context([&](Context& context) {
    if (bytes == 0 || advice < cudaMemAdviseSetReadMostly || advice > cudaMemAdviseUnsetAccessedBy)
      return cudaErrorInvalidValue;
    bool names_a_place =
        advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy;
    if (cudaError_t error = names_a_place ? check_location(location) : cudaSuccess) return error;
    return check_managed(context, pointer, bytes);
  });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t handle, void* pointer, size_t bytes,
                                     unsigned flags) {
  return with_stream(handle, [&](Context& context, const StreamRef&) {
    if (count_bits(flags) != 1 || flags > cudaMemAttachSingle) return cudaErrorInvalidValue;
    return check_managed(context, pointer, bytes);
  });
}
