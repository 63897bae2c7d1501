// The counter as the runtime sees it: an observer of images and launches.
#include <dlfcn.h>

#include <utility>

#include "../tool/selection.h"
#include "../runtime/observer.h"
#include "../runtime/support/report.cpp"
#include "records.h"

namespace anywarp::counter {
namespace {

class Counter final : public Observer {
 public:
  void unit_loaded(const abi::Image& image, const abi::Unit& unit) override {
    auto* counters = static_cast<Counters*>(unit.counters);
    provide_hooks(counters->hooks);
    // It is never unloaded, so that no later unit is given the addresses of its kernels.
    Dl_info place;
    if (dladdr(&unit, &place)) dlopen(place.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
    std::lock_guard<std::mutex> lock(mutex_);
    CountedImage counted = {&image, counters, image_count_++};
    for (uint32_t i = 0; i < unit.kernel_count; ++i) images_[&unit.kernels[i]] = counted;
    record_image(counted);
  }

  void launch_requested(const char* symbol, abi::Dim3, abi::Dim3, size_t,
                        cudaError_t result) override {
    if (result) record_launch("refused", ++submitted_, abi::Kernel{symbol});
  }

  uint64_t launch_submitted() override { return ++submitted_; }

  void launch_started(uint64_t ticket, const abi::Kernel& kernel) override {
    std::lock_guard<std::mutex> lock(mutex_);
    Launch& launch = launches_.try_emplace(ticket, ticket, kernel, images_.at(&kernel)).first->second;
    ++launch.workers;
    worker = new Worker(launch);
  }

  // A worker leaves only when every block has been claimed, so the last one out sees them all.
  void launch_ended(cudaError_t fault) override {
    std::unique_ptr<Worker> own(std::exchange(worker, nullptr));
    if (!own) return;
    if (!fault) own->finish_blocks();
    Launch& launch = own->launch;
    std::lock_guard<std::mutex> lock(mutex_);
    launch.tally.add(std::move(own->tally));
    if (--launch.workers) return;
    if (launch.is_wanted && fault) record_launch("faulted", launch.ticket, launch.kernel);
    if (launch.is_wanted && !fault) record_counts(launch);
    launches_.erase(uint64_t(launch.ticket));
  }

  void launch_paused() override {
    std::lock_guard<std::mutex> lock(mutex_);
    if (Worker* own = std::exchange(worker, nullptr)) paused_.emplace(own->launch.ticket, own);
  }

  // A launch has one paused worker at most.
  void launch_resumed(uint64_t ticket, const abi::Kernel&) override {
    std::lock_guard<std::mutex> lock(mutex_);
    if (auto found = paused_.extract(ticket)) worker = found.mapped();
  }

  bool is_wanted(const char* symbol) { return selection_.takes(symbol); }

  void* allocate(Device& device, size_t bytes, cudaMemoryType type) override {
    return device.allocate(bytes, type);
  }
  void release(Device& device, const Allocation& allocation) override {
    device.release(allocation.start, allocation.bytes, allocation.type);
  }
  void image_loaded(const abi::Image&) override {}
  void adopted(const Allocation&) override {}
  void removed(const Allocation&) override {}
  void moved(const char*, const char*, size_t) override {}
  void synchronized() override {}
  bool reverses_warps() const override { return false; }
  void calling(const CallSite&) override {}
  void returned(cudaError_t) override {}
  void width_told(bool) override {}

 private:
  std::mutex mutex_;
  tool::Selection selection_{settings, record_failure};
  std::map<const abi::Kernel*, CountedImage> images_;
  std::map<uint64_t, Launch> launches_;
  std::map<uint64_t, Worker*> paused_;
  unsigned image_count_ = 0;
  std::atomic<uint64_t> submitted_{0};
};

Counter& the_counter() {
  static Counter& only = *new Counter;
  return only;
}

}  // namespace

void open_launch(Launch& launch, const abi::Block& first) {
  launch.shape = first;
  launch.is_wanted = the_counter().is_wanted(launch.kernel.symbol);
  record_launch(launch.is_wanted ? "started" : "skipped", launch.ticket, launch.kernel);
}

}  // namespace anywarp::counter

extern "C" __attribute__((visibility("default"))) anywarp::Observer* anywarp_open_observer(
    uint32_t version) {
  using namespace anywarp::counter;
  if (!settings.folder) return nullptr;
  if (version != anywarp::abi::kFormatVersion)
    record_failure("it was built by another version of anywarp, so build it again");
  return &the_counter();
}

extern "C" __attribute__((visibility("default")))
const anywarp::abi::Instrumentation anywarp_wanted_tool = anywarp::abi::Instrumentation::Counters;
