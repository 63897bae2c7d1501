#include "queue.h"

#include <string.h>

#include <vector>

#include "image.h"

namespace anywarp::gpu {
namespace {

class GpuMarker final : public Marker {
 public:
  GpuMarker(Session& session, StreamHandle* stream, bool is_timed)
      : session_(session), epoch_(session.epoch()) {
    if (session_.check(session_->create_event(&event_, is_timed ? 0 : kUntimedEvent)))
      session_.check(session_->record_event(event_, stream));
  }
  ~GpuMarker() override {
    if (event()) session_->destroy_event(event_);
  }

  // Only a synchronisation makes the driver write what kernels have printed.
  bool reached() const override {
    if (!is_reached_ && (!event() || session_->query_event(event_) != cudaErrorNotReady))
      synchronize();
    return is_reached_;
  }
  void wait() override { synchronize(); }

  double milliseconds_since(const Marker& earlier) const override {
    float elapsed = 0;
    EventHandle* start = static_cast<const GpuMarker&>(earlier).event();
    if (start && event()) session_->elapsed_time(&elapsed, start, event_);
    return elapsed;
  }

  EventHandle* event() const { return epoch_ == session_.epoch() ? event_ : nullptr; }

 private:
  void synchronize() const {
    if (event()) session_.check(session_->synchronize_event(event_));
    is_reached_ = true;
  }

  Session& session_;
  const unsigned epoch_;
  EventHandle* event_ = nullptr;
  mutable std::atomic<bool> is_reached_{false};
};

struct HostCall {
  Session& session;
  void (*function)(void*);
  void* argument;

  static void run_and_delete(StreamHandle*, Status status, void* pointer) {
    std::unique_ptr<HostCall> self(static_cast<HostCall*>(pointer));
    self->session.check(status);
    self->function(self->argument);
  }
};

Region slice(Region region, size_t z) {
  return {region.start + z * region.slice_pitch, region.row_pitch, region.slice_pitch};
}

class GpuQueue final : public Queue {
 public:
  explicit GpuQueue(Session& session) : session_(session) {}

  ~GpuQueue() override {
    if (epoch_ != session_.epoch()) return;
    if (counter_) session_->release(counter_);
    session_->destroy_stream(stream_);
  }

  void launch(const Launch& launch) override {
    const Kernel& kernel = *launch.kernel;
    auto& loaded = *static_cast<const LoadedKernel*>(kernel.handle);
    parameters_.resize(kernel.parameter_bytes + 2 * sizeof counter_);
    for (uint32_t i = 0; i < kernel.parameter_count; ++i)
      memcpy(&parameters_[kernel.parameters[i].offset], launch.arguments[i],
             kernel.parameters[i].size);
    if (loaded.counter_offset != KernelRow::kNoCounter) {
      void* counter = launch.cooperative ? fresh_counter() : nullptr;
      memcpy(&parameters_[loaded.counter_offset], &counter, sizeof counter);
    }
    Launch whole = launch;
    whole.dynamic_shared_bytes += kernel.own_shared_bytes;
    loaded.allow_shared_bytes(session_, whole.dynamic_shared_bytes);
    submit(&Driver::launch, loaded.function, whole, parameters_.data());
  }

  void copy(Region to, Region from, cudaExtent extent) override {
    for (size_t z = 0; z < extent.depth; ++z) {
      if (extent.height == 1)
        submit(&Driver::copy, slice(to, z).start, slice(from, z).start, extent.width);
      else
        submit(&Driver::copy_rows, slice(to, z), slice(from, z), extent.width, extent.height);
    }
  }

  // The driver has staged pageable memory by the time that it returns.
  void copy_staged(Region to, Region from, cudaExtent extent) override { copy(to, from, extent); }

  void fill(Region to, Pattern pattern, cudaExtent extent) override {
    for (size_t z = 0; z < extent.depth; ++z)
      submit(&Driver::fill_rows, slice(to, z), pattern, extent.width, extent.height);
  }

  // It is only advice, which the driver declines for a pinned variable.
  void prefetch(const void* pointer, size_t bytes, bool to_device) override {
    session_->prefetch(pointer, bytes, to_device, stream());
  }

  void call(void (*function)(void*), void* argument) override {
    auto* call = new HostCall{session_, function, argument};
    if (Status status = session_->add_callback(stream(), HostCall::run_and_delete, call, 0))
      HostCall::run_and_delete(nullptr, status, call);
  }

  void wait_for(const MarkerRef& marker) override {
    if (EventHandle* event = static_cast<GpuMarker&>(*marker).event())
      session_.check(session_->wait_for_event(stream(), event, 0));
  }

  MarkerRef timestamp() override { return mark(true); }

  MarkerRef end() override {
    if (has_unmarked_work_) mark(false);
    if (last_ && last_->reached()) last_ = nullptr;
    return last_;
  }

 private:
  // The stream, about to be given work. The runtime itself orders it with the default stream.
  StreamHandle* stream() {
    if (epoch_ != session_.epoch() &&
        session_.check(session_->create_stream(&stream_, kNonBlockingStream))) {
      epoch_ = session_.epoch();
      counter_ = nullptr;
    }
    has_unmarked_work_ = true;
    return stream_;
  }

  template <class Call, class... Arguments> void submit(Call Driver::*call, Arguments... arguments) {
    StreamHandle* target = stream();
    if (!session_.fault()) session_.check((session_.operator->()->*call)(arguments..., target));
  }

  MarkerRef mark(bool is_timed) {
    last_ = std::make_shared<GpuMarker>(session_, stream(), is_timed);
    has_unmarked_work_ = false;
    return last_;
  }

  void* fresh_counter() {
    stream();
    if (!counter_) session_.check(session_->allocate(&counter_, sizeof(uint64_t)));
    fill({static_cast<char*>(counter_), 0, 0}, {0, 1}, {sizeof(uint64_t), 1, 1});
    return counter_;
  }

  Session& session_;
  unsigned epoch_ = 0;  // in which the stream was made
  StreamHandle* stream_ = nullptr;
  void* counter_ = nullptr;  // for the blocks of a cooperative launch
  std::vector<char> parameters_;
  MarkerRef last_;
  bool has_unmarked_work_ = false;
};

}  // namespace

std::unique_ptr<Queue> create_queue(Session& session) { return std::make_unique<GpuQueue>(session); }

}  // namespace anywarp::gpu
