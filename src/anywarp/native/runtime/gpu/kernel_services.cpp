#include "kernel_services.h"

#include <stdio.h>
#include <string.h>

#include "../cpu/output.h"
#include "../support/report.h"

namespace anywarp::gpu {
namespace {

constexpr size_t kRoomForErrors = 256 * kKiB;
constexpr int kUsualKilohertz = 100000;

static_assert(Mailbox::kFailedAssertion == cudaErrorAssert);
static_assert(Mailbox::kFailedLaunch == cudaErrorLaunchFailure);

}  // namespace

Status KernelServices::connect(void* variable, bool needs_heap) {
  Status status = cudaSuccess;
  if (!mailbox_) {
    void* memory;
    if ((status = session_->allocate_host(&memory, sizeof(Mailbox), kPortableAndMapped))) return status;
    Lock lock(mutex_);
    mailbox_ = new (memory) Mailbox();
  }
  if (!mailbox_->messages && (status = open_mailbox(settings_.printf_bytes))) return status;
  if (needs_heap && !mailbox_->heap.cursor && (status = open_heap(settings_.heap_bytes))) return status;

  int processors = 1, kilohertz = 0, steady = session_->steady_kilohertz();
  session_->attribute(cudaDevAttrMultiProcessorCount, processors);
  session_->attribute(cudaDevAttrClockRate, kilohertz);
  if (steady <= 0) steady = kUsualKilohertz;
  Services services = {mailbox_, unsigned(processors), unsigned(larger(1000000 / steady, 1)),
                       unsigned(larger(kilohertz / steady, 1)), 0};
  status = session_->copy(variable, &services, sizeof services, nullptr);
  return status ? status : session_->synchronize_stream(nullptr);
}

Status KernelServices::configure(const Settings& settings) {
  if (mailbox_ && settings.printf_bytes != settings_.printf_bytes)
    if (Status status = open_mailbox(settings.printf_bytes)) return status;
  if (mailbox_ && mailbox_->heap.cursor && settings.heap_bytes != settings_.heap_bytes) {
    // As in CUDA, the heap keeps its size once it has been used.
    Count cursor = 0;
    session_.check(session_->copy(&cursor, mailbox_->heap.cursor, sizeof cursor, nullptr));
    session_.check(session_->synchronize_stream(nullptr));
    if (Status status = cursor ? cudaErrorInvalidValue : open_heap(settings.heap_bytes)) return status;
  }
  settings_ = settings;
  return cudaSuccess;
}

void KernelServices::reset() {
  Lock lock(mutex_);
  if (mailbox_) {
    session_->release(mailbox_->heap.cursor);
    session_->release_host(mailbox_->messages);
    session_->release_host(mailbox_);
  }
  mailbox_ = nullptr;
  settings_ = {};
}

Status KernelServices::open_mailbox(size_t output_bytes) {
  if (output_bytes > 1024 * kMiB) return cudaErrorMemoryAllocation;
  const size_t total = output_bytes + kRoomForErrors, bytes = total + sizeof(Message);
  void* messages;
  if (Status status = session_->allocate_host(&messages, bytes, kPortableAndMapped)) return status;
  memset(messages, 0, bytes);
  Lock lock(mutex_);
  if (mailbox_->messages) session_->release_host(mailbox_->messages);
  mailbox_->messages = static_cast<char*>(messages);
  mailbox_->output_bytes = output_bytes;
  mailbox_->total_bytes = total;
  mailbox_->reserved = delivered_ = 0;
  return cudaSuccess;
}

Status KernelServices::open_heap(size_t bytes) {
  if (bytes > SIZE_MAX / 2) return cudaErrorMemoryAllocation;
  const Count granules = bytes / Heap::kGranule;
  const size_t tables = round_up((2 + granules / 64) * sizeof(Count), limits::kAllocationAlignment);
  void* memory;
  if (Status status = session_->allocate(&memory, tables + bytes)) return status;
  char* start = static_cast<char*>(memory);
  session_.check(session_->fill_rows({start, 0, 0}, {0, 1}, tables, 1, nullptr));
  session_.check(session_->synchronize_stream(nullptr));
  if (mailbox_->heap.cursor) session_->release(mailbox_->heap.cursor);
  auto* words = static_cast<Count*>(memory);
  mailbox_->heap = {words, words + 1, start + tables, granules};
  return cudaSuccess;
}

// Other streams' kernels may be posting meanwhile.
void KernelServices::drain() {
  Lock lock(mutex_);
  if (!mailbox_ || !mailbox_->messages) return;
  const Status fault = Status(__atomic_load_n(&mailbox_->fault, __ATOMIC_ACQUIRE));
  const Count before = delivered_;
  while (delivered_ <= mailbox_->total_bytes)
    if (!deliver(*reinterpret_cast<Message*>(mailbox_->messages + delivered_))) break;
  if (delivered_ != before) fflush(stdout);

  // No message is under way that has a place, so the room can be used again.
  Count end = delivered_;
  if (end > mailbox_->total_bytes) {
    __atomic_store_n(&mailbox_->reserved, delivered_ = 0, __ATOMIC_RELEASE);
  } else if (end && __atomic_compare_exchange_n(&mailbox_->reserved, &end, 0, false,
                                                __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {
    delivered_ = 0;
  }
  if (__atomic_exchange_n(&mailbox_->has_lost, 0, __ATOMIC_RELAXED)) {
    report_at(nullptr, "warning", "kernels printed more than %llu bytes hold, and the rest is lost",
              mailbox_->output_bytes);
    report_help("raise cudaLimitPrintfFifoSize, or synchronise more often");
  }
  session_.check(fault);
}

bool KernelServices::deliver(Message& message) {
  const Message::Kind kind = __atomic_load_n(&message.kind, __ATOMIC_ACQUIRE);
  if (kind == Message::kUnfinished) return false;
  const char* start = reinterpret_cast<const char*>(&message);
  delivered_ += message.bytes;
  if (kind != Message::kLost) {
    cpu::Text text;
    cpu::format_packed(text, start + sizeof message,
                       message.arguments ? start + message.arguments : nullptr);
    if (kind == Message::kError) {
      fflush(stdout);
      report_text("%.*s", static_cast<int>(text.size()), text.data());
    } else {
      fwrite(text.data(), 1, text.size(), stdout);
    }
  }
  memset(&message, 0, kind == Message::kLost ? sizeof message : message.bytes);
  return true;
}

}  // namespace anywarp::gpu
