#include "work.h"

#include <string.h>

namespace anywarp {
namespace {

struct Callback {
  Device& device;
  cudaHostFn_t function;        // is skipped after a failure
  cudaStreamCallback_t legacy;  // is told of it
  cudaStream_t stream;
  void* data;

  static void run_and_delete(void* argument) {
    std::unique_ptr<Callback> self(static_cast<Callback*>(argument));
    self->device.flush_output();
    cudaError_t status = self->device.fault();
    this_thread().in_callback = true;
    if (self->legacy)
      self->legacy(self->stream, status, self->data);
    else if (status == cudaSuccess)
      self->function(self->data);
    this_thread().in_callback = false;
  }
};

cudaGraphExecUpdateResult updatable_if(bool condition) {
  return condition || follows_hip() ? cudaGraphExecUpdateSuccess
                                    : cudaGraphExecUpdateErrorParametersChanged;
}

bool is_one_row(cudaExtent extent) { return extent.height == 1 && extent.depth == 1; }

// For structs without padding.
template <class T> bool are_same(const T& a, const T& b) { return !memcmp(&a, &b, sizeof a); }

}  // namespace

void queue_callback(Context& context, Queue& queue, cudaHostFn_t function, void* data,
                    cudaStreamCallback_t legacy, cudaStream_t stream) {
  queue.call(Callback::run_and_delete,
             new Callback{context.device, function, legacy, stream, data});
}

KernelWork::KernelWork(const void* function, const Launch& launch)
    : Work(cudaGraphNodeTypeKernel),
      function_(function),
      kernel_(*launch.kernel),
      launch_(launch),
      argument_bytes_(divide_up(kernel_.parameter_bytes, sizeof(max_align_t))) {
  for (uint32_t i = 0; i < kernel_.parameter_count; ++i) {
    char* copy = reinterpret_cast<char*>(argument_bytes_.data()) + kernel_.parameters[i].offset;
    arguments_.push_back(memcpy(copy, launch.arguments[i], kernel_.parameters[i].size));
  }
  launch_.kernel = &kernel_;
  launch_.arguments = arguments_.data();
}

cudaKernelNodeParams KernelWork::parameters() const {
  auto sizes = [](abi::Dim3 size) { return dim3(size.x, size.y, size.z); };
  return {const_cast<void*>(function_), sizes(launch_.grid), sizes(launch_.block),
          launch_.dynamic_shared_bytes, launch_.arguments,   nullptr};
}

// A GPU can change a copy of one row, but not its stated direction.
cudaGraphExecUpdateResult CopyWork::compare(const Work& other) const {
  const Copy& fresh = static_cast<const CopyWork&>(other).copy;
  bool is_same = are_same(copy.to, fresh.to) && are_same(copy.from, fresh.from) &&
                 are_same(copy.extent, fresh.extent);
  return updatable_if(copy.kind == fresh.kind &&
                      (is_same || (is_one_row(copy.extent) && is_one_row(fresh.extent))));
}

// It can change any fill's place and value, and the length of one row.
cudaGraphExecUpdateResult FillWork::compare(const Work& other) const {
  cudaExtent fresh = static_cast<const FillWork&>(other).extent;
  return updatable_if(are_same(extent, fresh) || (is_one_row(extent) && is_one_row(fresh)));
}

void EventWork::submit(Context& context, Queue& queue) const {
  Event* event = context.streams.find(handle);
  if (!event) return;
  if (type == cudaGraphNodeTypeEventRecord) {
    context.captures.forget_event(handle);
    event->marker = queue.timestamp();
    event->is_recorded = true;
  } else if (event->marker) {
    queue.wait_for(event->marker);
  }
}

}  // namespace anywarp
