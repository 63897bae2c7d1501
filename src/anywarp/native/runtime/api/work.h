// The kinds of work that a graph's nodes hold.
#pragma once

#include "entry.h"

namespace anywarp {

// Queues a call of the program's own code. `legacy`, if given, is called in place of `function`.
void queue_callback(Context& context, Queue& queue, cudaHostFn_t function, void* data,
                    cudaStreamCallback_t legacy = nullptr, cudaStream_t stream = nullptr);

class KernelWork final : public Work {
 public:
  KernelWork(const void* function, const Launch& launch);
  void submit(Context&, Queue& queue) const override { queue.launch(launch_); }
  cudaKernelNodeParams parameters() const;

 private:
  const void* function_;
  const Kernel kernel_;
  Launch launch_;
  std::vector<max_align_t> argument_bytes_;
  std::vector<void*> arguments_;
};

struct Copy {
  Region to, from;
  cudaExtent extent;
  cudaMemcpyKind kind;
};

struct CopyWork final : Work {
  explicit CopyWork(const Copy& given) : Work(cudaGraphNodeTypeMemcpy), copy(given) {}
  void submit(Context&, Queue& queue) const override {
    queue.copy(copy.to, copy.from, copy.extent);
  }
  cudaGraphExecUpdateResult compare(const Work& other) const override;

  const Copy copy;
};

// Of one slice.
struct FillWork final : Work {
  FillWork(Region target, Pattern value, cudaExtent size)
      : Work(cudaGraphNodeTypeMemset), to(target), pattern(value), extent(size) {}
  void submit(Context&, Queue& queue) const override { queue.fill(to, pattern, extent); }
  cudaGraphExecUpdateResult compare(const Work& other) const override;

  const Region to;
  const Pattern pattern;
  const cudaExtent extent;
};

struct HostWork : Work {
  explicit HostWork(cudaHostNodeParams given) : Work(cudaGraphNodeTypeHost), call(given) {}
  void submit(Context& context, Queue& queue) const override {
    queue_callback(context, queue, call.fn, call.userData);
  }

  const cudaHostNodeParams call;
};

struct ChildWork final : Work {
  explicit ChildWork(Plan child) : Work(cudaGraphNodeTypeGraph), plan(std::move(child)) {}
  void submit(Context& context, Queue& queue) const override { plan.submit(context, queue); }
  cudaGraphExecUpdateResult compare(const Work& other) const override {
    return plan.compare(static_cast<const ChildWork&>(other).plan).result;
  }

  const Plan plan;
};

// Records an event, or waits for it.
struct EventWork final : Work {
  EventWork(cudaGraphNodeType kind, cudaEvent_t event) : Work(kind), handle(event) {}
  void submit(Context& context, Queue& queue) const override;

  const cudaEvent_t handle;
};

// Hands a call over to stream capture.
template <class Kind, class... Parts>
cudaError_t capture(Context& context, const Stream& stream, Parts&&... parts) {
  return context.captures.record(stream, WorkRef(new Kind(std::forward<Parts>(parts)...)));
}

}  // namespace anywarp
