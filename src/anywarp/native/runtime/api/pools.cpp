// Memory pools. All of them draw on the device's one allocator, which keeps freed memory for reuse
// by itself, so a pool is only its settings.
#include "entry.h"

using namespace anywarp;

namespace {

template <class Body> cudaError_t with_pool(cudaMemPool_t handle, Body body) {
  return with_any_context(unsafe_in_capture([&](Context& context) -> cudaError_t {
    auto found = context.pools.by_handle.find(handle);
    if (found == context.pools.by_handle.end()) return cudaErrorInvalidValue;
    return body(context.pools, found->second);
  }));
}

int* reuse_policy(Pool& pool, cudaMemPoolAttr attribute) {
  unsigned index = attribute - cudaMemPoolReuseFollowEventDependencies;
  return index < std::size(pool.reuse_policies) ? &pool.reuse_policies[index] : nullptr;
}

}  // namespace

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return with_visible_device([&] {
    return check_device(device) ? cudaErrorInvalidDevice : answer(pool, Pools::initial());
  });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return with_any_context([&](Context& context) {
    return check_device(device) ? cudaErrorInvalidValue : answer(pool, context.pools.current);
  });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t handle) {
  return with_pool(handle, [&](Pools& pools, Pool&) {
    return check_device(device) ? cudaErrorInvalidValue : answer(&pools.current, handle);
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* handle, const cudaMemPoolProps* properties) {
  return with_any_context(unsafe_in_capture([&](Context& context) {
    if (!handle || !properties) return cudaErrorInvalidValue;
    if (properties->location.type > cudaMemLocationTypeDevice || properties->handleTypes)
      return lacking("pools of host memory, or pools that processes share");
    if (!is_for_this_device(*properties)) return cudaErrorInvalidValue;
    *handle = reinterpret_cast<cudaMemPool_t>(++context.pools.last_handle);
    context.pools.by_handle[*handle] = {};
    return cudaSuccess;
  }));
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t handle) {
  return with_pool(handle, [&](Pools& pools, Pool&) {
    if (pools.current == handle) pools.current = Pools::initial();
    return valid_if(handle != Pools::initial() && pools.by_handle.erase(handle));
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return with_pool(handle, [&](Pools&, Pool& pool) {
    if (attribute == cudaMemPoolAttrReleaseThreshold)
      return answer(static_cast<uint64_t*>(value), pool.release_threshold);
    int* policy = reuse_policy(pool, attribute);
    return policy ? answer(static_cast<int*>(value), *policy) : cudaErrorInvalidValue;
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return with_pool(handle, [&](Pools&, Pool& pool) {
    if (!value) return cudaErrorInvalidValue;
    if (attribute == cudaMemPoolAttrReleaseThreshold)
      return answer(&pool.release_threshold, *static_cast<uint64_t*>(value));
    return answer(reuse_policy(pool, attribute), *static_cast<int*>(value) != 0);
  });
}

// A pool's own device always has full access, and there is no other.
cudaError_t cudaMemPoolSetAccess(cudaMemPool_t handle, const cudaMemAccessDesc* accesses,
                                 size_t count) {
  return with_pool(handle, [&](Pools&, Pool&) {
    if (count > 0 && !accesses) return cudaErrorInvalidValue;
    for (size_t i = 0; i < count; ++i) {
      auto [location, flags] = accesses[i];
      if (location.type != cudaMemLocationTypeDevice || flags == cudaMemAccessFlagsProtRead)
        return cudaErrorNotSupported;
      if (location.id != 0 || flags != cudaMemAccessFlagsProtReadWrite)
        return cudaErrorInvalidDevice;
    }
    return cudaSuccess;
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t handle, size_t) {
  return with_pool(handle, [](Pools&, Pool&) { return cudaSuccess; });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t handle,
                                    cudaStream_t stream) {
  cudaError_t error = with_context(
      [&](Context& context) { return valid_if(context.pools.by_handle.count(handle)); });
  return error ? error : cudaMallocAsync(pointer, bytes, stream);
}
