#include "records.h"

#include <string.h>
#include <unistd.h>

#include "../tool/folder.h"
#include "../tool/json.h"
#include "../runtime/support/report.h"
#include "regrouping.h"

namespace anywarp::counter {
namespace {

using std::string;
using std::to_string;
using tool::quoted;

const string& own_prefix() {
  static const string& prefix = *new string(tool::Folder{settings.folder}.new_stem());
  return prefix;
}

void append(const string& path, const void* data, size_t bytes) {
  tool::Folder folder = {settings.folder};
  int file = folder.open_to_append(path);
  folder.write_all(file, data, bytes);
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
  append(path, data, bytes);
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
