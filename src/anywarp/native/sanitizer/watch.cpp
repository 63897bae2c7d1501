#include "watch.h"

#include "settings.h"
#include "threads.h"

namespace anywarp::checker {
namespace {

constexpr size_t kLargestElement = 8;

const Region* watched = nullptr;
Fields& last_write = *new Fields;
uint64_t write_count = 0;

// The collectives that the running thread has taken part in, as its whole warp first ran them.
std::string describe_samples() {
  std::string list;
  for (const auto& [site, lanes] : running.warp().samples) {
    const Sample& own = lanes[running.lane()];
    std::string sources;
    uint64_t present = 0;
    for (const Sample& lane : lanes) {
      sources += (sources.empty() ? "" : ",") + std::to_string(lane.source);
      present |= lane.group;
    }
    Fields fields;
    fields.add("site", site).mask("present", own.group ? own.group : present);
    list += (list.empty() ? "" : ",") + fields.json("sources", "[" + sources + "]").object();
  }
  return "[" + list + "]";
}

}  // namespace

void note_watched_write(const Site& site, const Region& region) {
  // Every thread may add to one counter, and a description is slow to make.
  constexpr uint64_t kMostDescribed = 4096;
  watched = &region;
  if (++write_count > kMostDescribed) return;
  last_write = describe_running();
  last_write.add("site", site.id).json("samples", describe_samples());
}

void report_watched_write() {
  if (!write_count) return;
  uint64_t value = 0;
  size_t offset = settings.watched_offset;
  if (watched->is_live())
    memcpy(&value, watched->start + offset, smaller(kLargestElement, watched->bytes - offset));
  last_write.add("launch", launch.number).add("writes", write_count).mask("value", value);
  write_event("watched", last_write);
  write_count = 0;
}

}  // namespace anywarp::checker
