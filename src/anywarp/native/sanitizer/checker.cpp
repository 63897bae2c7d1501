// The checker as the runtime sees it: an observer of allocations, launches and calls.
#include <unistd.h>

#include <atomic>
#include <deque>
#include <optional>
#include <set>
#include <utility>

#include "../runtime/support/report.cpp"
#include "../tool/selection.h"
#include "hooks.h"
#include "routines.h"
#include "settings.h"
#include "threads.h"
#include "transfers.h"
#include "watch.h"

namespace anywarp::checker {
namespace {

// Unused bytes on both sides of an allocation, so that a small overrun is in no other.
constexpr size_t kPadding = 4 * kKiB;
// Freed memory is held back until this much more has been freed, so that a stale pointer shows.
constexpr size_t kQuarantine = 64 * kMiB;

// The API call that this thread is in, and the `<<<...>>>` or other launch that it is making.
thread_local CallSite call_site, launch_site;

// The names are kept, since a library may be closed before they are reported.
const char* keep(const char* text) {
  static std::mutex mutex;
  static auto& texts = *new std::set<std::string, std::less<>>;
  std::lock_guard<std::mutex> lock(mutex);
  auto found = texts.find(text);
  return (found != texts.end() ? found : texts.emplace(text).first)->c_str();
}

[[noreturn]] void fail(const char* reason) {
  write_event("failure", Fields().text("reason", reason));
  _exit(2);
}

class Checker final : public Observer {
 public:
  void* allocate(Device& device, size_t bytes, cudaMemoryType type) override {
    if (bytes > device.memory_usage().total) return nullptr;
    if (is_tracked(type)) return map_for_host(bytes);
    for (;; drop_oldest(device)) {
      if (void* start = device.allocate(bytes + 2 * kPadding, type))
        return static_cast<char*>(start) + kPadding;
      if (quarantine_.empty()) return nullptr;
    }
  }

  void release(Device& device, const Allocation& allocation) override {
    quarantine_.push_back(allocation);
    quarantined_bytes_ += allocation.bytes + 2 * kPadding;
    while (quarantined_bytes_ > kQuarantine) drop_oldest(device);
  }

  void adopted(const Allocation& allocation) override {
    bool is_variable = allocation.origin == Allocation::Origin::Variable;
    Space space = allocation.type == cudaMemoryTypeManaged ? Space::Managed
                  : allocation.type == cudaMemoryTypeHost  ? Space::Pinned
                  : is_variable                            ? Space::Variable
                                                           : Space::Device;
    Region& region = regions.add(allocation.start, allocation.bytes, space, space != Space::Device);
    region.is_owed = allocation.origin == Allocation::Origin::Allocated;
    region.launches_before = submitted_;
    if (!is_variable) region.made = call_site;
    write_event("allocated", Fields().add("size", allocation.bytes));
  }

  void removed(const Allocation& allocation) override {
    settle_offers(allocation.start);
    Region* region = regions.find(allocation.start);
    if (!region || !region->is_live()) return;
    region->freed = call_site;
    regions.retire(*region);
  }

  void moved(const char* to, const char* from, size_t bytes) override {
    note_move(to, from, bytes);
  }

  void synchronized() override {
    if (settings.records_data && ended_ == submitted_) offer_to_host();
  }

  void image_loaded(const abi::Image& image) override {
    add_library(&image);
    if (image.flags & abi::kJit) write_event("jit", Fields());
  }

  void unit_loaded(const abi::Image& image, const abi::Unit& unit) override {
    auto* checks = static_cast<Checks*>(unit.checks);
    if (!checks) return;
    if (!add_sites(*checks)) fail("it has too much device code to check at once");
    add_library(&unit);
    provide_memory_hooks(checks->hooks, image.services->is_private);
    provide_sync_hooks(checks->hooks);
  }

  void launch_requested(const char* symbol, abi::Dim3 grid, abi::Dim3 block, size_t shared_bytes,
                        cudaError_t refusal) override {
    Fields fields;
    fields.text("name", SourceName(symbol).text()).add("grid", grid).add("block", block);
    fields.add("shared", shared_bytes).add("at", std::exchange(launch_site, {}));
    call_site = {};
    if (refusal)
      write_event("refused", fields);
    else
      request_ = fields;
  }

  uint64_t launch_submitted() override {
    settle_offers();
    // A graph's launches come without a request.
    if (auto request = std::exchange(request_, {}))
      write_event("launch", request->add("launch", submitted_ + 1));
    return ++submitted_;
  }

  void launch_started(uint64_t number, const abi::Kernel& kernel) override {
    note_running(number, kernel);
    begin_launch(number, kernel, selection_.takes(kernel.symbol));
  }

  void launch_ended(cudaError_t fault) override {
    bool was_checked = launch.is_checked && launch.kernel_site;
    if (fault == cudaErrorLaunchFailure) explain_stall();
    if (!was_checked) regions.for_each_live(forget_contents);
    report_watched_write();
    report_counts();
    Fields fields;
    fields.add("launch", launch.number)
        .add("kernel", launch.kernel_site)
        .add("checked", was_checked);
    write_event("ended", fields.add("error", fault).add("warp_size", launch.warp_size));
    end_launch();
    ++ended_;
  }

  void launch_paused() override {
    report_watched_write();
    pause_launch();
  }

  void launch_resumed(uint64_t number, const abi::Kernel& kernel) override {
    note_running(number, kernel);
    resume_launch(number);
  }

  uint64_t routine_called(const char* name) override {
    return note_routine(name, std::exchange(call_site, {}));
  }

  bool routine_uses(uint64_t ticket, const Operand& operand) override {
    return admit_operand(ticket, operand);
  }

  bool reverses_warps() const override { return settings.reverses_warps; }

  void calling(const CallSite& site) override {
    call_site = {keep(site.function), keep(site.file), site.line, site.column};
    if (strstr(site.function, "LastError") && has_error_.exchange(false))
      write_event("noticed", {});
    // The stub behind `<<<...>>>` calls the API again, from the kernel's own line.
    bool is_launch = strstr(site.function, "Launch") && strstr(site.function, "Kernel");
    if (strstr(site.function, "PushCall") || (is_launch && !launch_site.file))
      launch_site = call_site;
  }

  void returned(cudaError_t result) override {
    CallSite site = std::exchange(call_site, {});
    if (result != cudaSuccess) has_error_ = true;
    if (site.file && strstr(site.function, "Capture")) request_.reset();
    if (result == cudaErrorInvalidValue && site.file)
      write_event("rejected", Fields().add("at", site));
    if (result == cudaErrorNoKernelImageForDevice)
      write_event("no-image", Fields().add("at", site));
  }

  // Code that announces its calls also says when it reads the width from the properties.
  void width_told(bool on_its_own) override {
    if ((on_its_own || !call_site.file) && !has_told_width_.exchange(true))
      write_event("width", {});
  }

  void finish() {
    settle_offers();
    regions.for_each_live([](Region& region) {
      if (region.is_owed) write_event("leak", Fields().add("region", region.describe()));
    });
  }

 private:
  static bool is_tracked(cudaMemoryType type) {
    return settings.records_data && type != cudaMemoryTypeDevice;
  }

  static void note_running(uint64_t number, const abi::Kernel& kernel) {
    write_event("running",
                Fields().add("launch", number).text("name", SourceName(kernel.symbol).text()));
  }

  // An unchecked kernel may have written anything.
  static void forget_contents(Region& region) {
    if (region.launches_before >= launch.number) return;
    bool was_written = std::exchange(region.written, false);
    if (was_written) region.refine(region.cell_shift);
    region.define(region.defined_start, region.bytes - region.defined_start, true);
    region.defined_start = region.bytes;
  }

  void drop_oldest(Device& device) {
    Allocation oldest = quarantine_.front();
    quarantine_.pop_front();
    quarantined_bytes_ -= oldest.bytes + 2 * kPadding;
    if (is_tracked(oldest.type))
      unmap_for_host(oldest.start, oldest.bytes);
    else
      device.release(oldest.start - kPadding, oldest.bytes + 2 * kPadding, oldest.type);
  }

  tool::Selection selection_{settings, fail};
  std::optional<Fields> request_;  // the runtime holds its lock from a request to its submission
  std::deque<Allocation> quarantine_;
  size_t quarantined_bytes_ = 0;
  std::atomic<uint64_t> submitted_{0}, ended_{0};
  std::atomic<bool> has_told_width_{false}, has_error_{false};
};

Checker* checker = nullptr;

// Runs after the program's own static destructors, which may still free memory.
__attribute__((destructor)) void finish() {
  if (checker) checker->finish();
}

}  // namespace
}  // namespace anywarp::checker

extern "C" __attribute__((visibility("default"))) anywarp::Observer* anywarp_open_observer(
    uint32_t version) {
  using namespace anywarp::checker;
  if (!settings.folder) return nullptr;
  if (version != anywarp::abi::kFormatVersion)
    fail("it was built by another version of anywarp, so build it again");
  static Checker* only = checker = new Checker;
  return only;
}

extern "C" __attribute__((visibility("default")))
const anywarp::abi::Instrumentation anywarp_wanted_tool = anywarp::abi::Instrumentation::Checks;
