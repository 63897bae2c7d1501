#include "records.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "../../runtime/support/report.h"
#include "regrouping.h"

namespace anywarp::counter {
namespace {

using std::string;
using std::to_string;

// Names sort in the order in which the processes started.
const string& own_prefix() {
  static const string& prefix = *[] {
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    char name[64];
    snprintf(name, sizeof name, "/%012lld%09ld-%d", (long long)now.tv_sec, now.tv_nsec, getpid());
    return new string(settings.folder + string(name));
  }();
  return prefix;
}

// Renaming takes no room, so it can tell the command why even when the disk is full.
[[noreturn]] void give_up() {
  string folder = settings.folder;
  rename((folder + "/intact").c_str(), (folder + "/error-" + to_string(errno)).c_str());
  _exit(2);
}

void append(const string& path, const char* data, size_t bytes) {
  int file = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  if (file < 0) give_up();
  while (bytes > 0) {
    ssize_t written = write(file, data, bytes);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) give_up();
    data += written;
    bytes -= written;
  }
  close(file);
}

void record(const char* event, const string& fields) {
  static std::mutex mutex;
  string line = "{\"event\":\"" + string(event) + '"' + fields + "}\n";
  std::lock_guard<std::mutex> lock(mutex);
  append(own_prefix() + ".events", line.data(), line.size());
}

string field(const char* name, const string& json) { return ",\"" + string(name) + "\":" + json; }
string field(const char* name, uint64_t number) { return field(name, to_string(number)); }

string quoted(const char* text) {
  string json = "\"";
  for (; *text; ++text) {
    if (*text == '"' || *text == '\\') json += '\\';
    json += uint8_t(*text) < ' ' ? ' ' : *text;
  }
  return json + '"';
}

class List {
 public:
  List() = default;
  List(std::initializer_list<uint64_t> numbers) {
    for (uint64_t number : numbers) add(number);
  }

  void add(uint64_t number) { add(to_string(number)); }
  void add(const string& json) { text_ += (text_.empty() ? "" : ",") + json; }
  operator string() const { return '[' + text_ + ']'; }

 private:
  string text_;
};

string describe_counts(const Tally& tally) {
  List rows;
  for (size_t site = 0; site < tally.counts.size(); ++site) {
    if (tally.counts[site] == Counts{}) continue;
    List row = {site};
    for (uint64_t count : tally.counts[site]) row.add(count);
    rows.add(row);
  }
  return field("counts", rows);
}

// Detail is large, so a kernel's later launch has it only if it did far more than the others.
string describe_detail(const Launch& launch) {
  static auto& records = *new std::map<string, uint64_t>;
  const Tally& tally = launch.tally;
  uint64_t issued = 0, &record = records[launch.kernel.symbol];
  for (size_t site = 0; site < tally.counts.size(); ++site)
    issued += tally.counts[site][kTimes] * launch.image.counters->sites[site].issued;
  if (issued <= record + record / 2) return "";
  record = issued;

  List steps, examples;
  for (const Step& step : tally.trace.steps)
    steps.add(List{step.site, step.lanes, uint64_t(step.space), step.cost});
  for (const auto& [site, example] : tally.examples) {
    auto [actual, ideal, phase_lanes] = example.cost;
    List row = {site, example.block, example.warp, uint64_t(example.space), actual, ideal,
                phase_lanes};
    List lanes;
    for (unsigned lane : Bits{example.active}) lanes.add(List{lane, example.addresses[lane]});
    row.add(lanes);
    examples.add(row);
  }
  return field("traced", List{tally.trace.block, tally.trace.warp, tally.trace.issued}) +
         field("steps", steps) + field("examples", examples);
}

// The order is kept only if it is whole, and saves more than any before it.
string describe_regrouping(Launch& launch) {
  static uint64_t most_saved = 0;
  static bool has_kept_one = false;
  Regrouping found = regroup(launch.tally.paths, launch.image.counters->sites);
  uint64_t threads = found.order.size(), saved = found.issued - found.issued_regrouped;
  string fields =
      field("regrouping", List{threads, found.worked, found.issued, found.issued_regrouped});
  bool is_whole = threads == volume(launch.shape.grid) * volume(launch.shape.size);
  if (!is_whole || (has_kept_one && saved <= most_saved)) return fields;
  most_saved = saved;
  has_kept_one = true;
  string path = write_file(".order", found.order.data(), threads * sizeof(uint64_t));
  return fields + field("order", quoted(strrchr(path.c_str(), '/') + 1));
}

}  // namespace

string write_file(const char* suffix, const void* data, size_t bytes) {
  static std::atomic<unsigned> count{0};
  string path = own_prefix() + '-' + to_string(count++) + suffix;
  append(path, static_cast<const char*>(data), bytes);
  return path;
}

void record_image(const CountedImage& image) {
  record("image", field("image", image.number) + field("description", image.counters->description));
}

void record_launch(const char* event, uint64_t ticket, const abi::Kernel& kernel) {
  record(event, field("launch", ticket) + field("name", quoted(SourceName(kernel.symbol).text())));
}

void record_counts(Launch& launch) {
  const abi::Kernel& kernel = launch.kernel;
  abi::Dim3 grid = launch.shape.grid, block = launch.shape.size;
  record("finished",
         field("launch", launch.ticket) + field("image", launch.image.number) +
             field("name", quoted(SourceName(kernel.symbol).text())) +
             field("symbol", quoted(kernel.symbol)) + field("grid", List{grid.x, grid.y, grid.z}) +
             field("block", List{block.x, block.y, block.z}) +
             field("shared_bytes", kernel.static_shared_bytes + launch.shape.dynamic_shared_bytes) +
             field("width", launch.image.image->hardware_width) +
             field("warp_size", kernel.warp_size) +
             field("counted_blocks", launch.tally.counted_blocks) + describe_counts(launch.tally) +
             (settings.keeps_detail ? describe_detail(launch) : "") +
             (settings.regroups ? describe_regrouping(launch) : ""));
}

void record_failure(const char* reason) {
  record("failure", field("reason", quoted(reason)));
  _exit(2);
}

}  // namespace anywarp::counter
