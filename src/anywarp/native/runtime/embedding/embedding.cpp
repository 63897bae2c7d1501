// The CPU device for an interpreter: images of any width, and launches that wait and cannot harm
// later ones. `anywarp/api/native.py` is the only caller, so nothing here is a stable interface.
// It makes one call at a time, so a fault or a message belongs to the call that meets it.
#include <stdlib.h>
#include <string.h>

#include <list>
#include <string>
#include <utility>
#include <vector>

#include "../cpu/image.h"
#include "../support/report.h"
#include "signals.h"

namespace anywarp::embedding {

struct Entry {
  Module& module;
  Kernel kernel;
  const abi::Entry* last_run;  // whose pages `code` has
  Code code;
};

struct Image {
  std::unique_ptr<Module> module;
  std::list<Entry> entries;
  std::list<std::unique_ptr<void, void (*)(void*)>> managed;
};

// The kernel's packed parameters follow it.
struct Request {
  Entry* entry;
  abi::Dim3 grid, block;
  uint32_t shared_bytes, cooperative;
};

enum class Status : uint32_t { Done, Refused, Failed, Interrupted, NotCompiled };

// What a call has to tell. The printed bytes follow it, and then the reported ones.
struct News {
  Status status;
  cudaError_t error;
  uint64_t printed_bytes, reported_bytes;
};

namespace {

FILE* stream_into(std::string& text) {
  auto append = [](void* cookie, const char* data, size_t bytes) -> ssize_t {
    static_cast<std::string*>(cookie)->append(data, bytes);
    return bytes;
  };
  FILE* stream = fopencookie(&text, "w", {nullptr, append, nullptr, nullptr});
  setvbuf(stream, nullptr, _IONBF, 0);
  return stream;
}

struct Session {
  Session() { redirect_streams(stream_into(reported), stream_into(printed)); }

  // Null if there is none, which keeps the usual launch cheap.
  News* news(Status status, cudaError_t error) {
    if (status == Status::Done && printed.empty()) return nullptr;
    std::string out = std::exchange(printed, {}), messages = std::exchange(reported, {});
    auto* news = static_cast<News*>(malloc(sizeof(News) + out.size() + messages.size()));
    *news = {status, error, out.size(), messages.size()};
    memcpy(mempcpy(news + 1, out.data(), out.size()), messages.data(), messages.size());
    return news;
  }

  Device& device = open_cpu_device();
  std::unique_ptr<Queue> queue = device.create_queue();
  std::string printed, reported;
  std::vector<void*> arguments;
};

Session* session = nullptr;

bool is_within(const char* what, abi::Dim3 size, abi::Dim3 most) {
  if (fits(size, most)) return true;
  report_error("the %s is (%u,%u,%u), and must be from (1,1,1) to (%u,%u,%u)", what, size.x, size.y,
               size.z, most.x, most.y, most.z);
  return false;
}

bool is_at_most(const char* what, unsigned long long amount, unsigned long long most) {
  if (amount > most) report_error("it has %llu %s, and the limit is %llu", amount, what, most);
  return amount <= most;
}

bool is_possible(Device& device, const Request& request) {
  const Kernel& kernel = request.entry->kernel;
  auto resident_blocks = [&] {
    return device.resident_blocks(kernel, volume(request.block), request.shared_bytes) *
           device.processor_count();
  };
  return is_within("grid", request.grid, limits::kGridSize) &&
         is_within("block", request.block, limits::kBlockSize) &&
         is_at_most("threads in a block", volume(request.block), kernel.max_threads) &&
         is_at_most("bytes of shared memory",
                    uint64_t(request.shared_bytes) + kernel.static_shared_bytes,
                    device.most_shared_bytes()) &&
         (!request.cooperative ||
          is_at_most("blocks that must run at once", volume(request.grid), resident_blocks()));
}

}  // namespace

extern "C" {

// Before any other call, and again in a forked child, which has none of the device's threads.
void anywarp_embedding_start() { session = new Session; }

News* anywarp_embedding_load(const void* code, size_t bytes, Image** image) {
  std::unique_ptr<Module> module;
  if (cudaError_t error = session->device.load(code, bytes, module))
    return session->news(Status::Failed, error);
  *image = new Image{std::move(module), {}, {}};
  return nullptr;
}

void anywarp_embedding_unload(Image* image) { delete image; }

void anywarp_embedding_forget(News* news) { free(news); }

const Entry* anywarp_embedding_kernel(Image* image, const char* symbol) {
  Kernel kernel = {};
  if (!image->module->find_kernel(symbol, kernel)) return nullptr;
  return &image->entries.emplace_back(Entry{*image->module, kernel, nullptr, {}});
}

void* anywarp_embedding_variable(Image* image, const char* symbol, size_t bytes) {
  constexpr size_t kAlignment = limits::kAllocationAlignment;
  void* home = aligned_alloc(kAlignment, round_up(bytes + 1, kAlignment));
  image->managed.emplace_back(home, free);
  Variable variable = {};
  if (home) image->module->bind_variable(symbol, home, false, variable);
  if (!variable.managed) image->managed.pop_back();
  return variable.address;
}

News* anywarp_embedding_launch(Request* request) {
  Device& device = session->device;
  Entry& entry = *request->entry;
  const bool has_shape = fits(request->block, limits::kBlockSize);
  if (cudaError_t error = entry.module.complete(entry.kernel, has_shape ? &request->block : nullptr))
    return session->news(Status::NotCompiled, error);
  if (!is_possible(device, *request)) return session->news(Status::Refused, cudaErrorInvalidValue);
  const abi::Entry* run = &cpu::choose_entry(*cpu::loaded_kernel(entry.kernel).kernel, request->block);
  if (std::exchange(entry.last_run, run) != run)
    entry.code = Code::around(reinterpret_cast<const void*>(run->run));

  const Kernel& kernel = entry.kernel;
  std::vector<void*>& arguments = session->arguments;
  arguments.resize(kernel.parameter_count);
  for (uint32_t i = 0; i < kernel.parameter_count; ++i)
    arguments[i] = reinterpret_cast<char*>(request + 1) + kernel.parameters[i].offset;

  FaultScope faults;
  InterruptScope interrupts(entry.code);
  session->queue->launch({&kernel, request->grid, request->block, request->shared_bytes,
                          arguments.data(), request->cooperative != 0});
  if (MarkerRef end = session->queue->end()) end->wait();
  bool was_interrupted = interrupts.end();

  device.flush_output();
  cudaError_t error = device.fault();
  device.recover();
  Status failure = was_interrupted ? Status::Interrupted : Status::Failed;
  return session->news(error ? failure : Status::Done, error);
}

}  // extern "C"
}  // namespace anywarp::embedding
