#include "transfers.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <set>
#include <utility>

#include "settings.h"
#include "threads.h"

namespace anywarp::checker {
namespace {

constexpr size_t kPiece = kMiB;

// Stands in place of the site of a write. Zero is for bytes that only the host wrote.
constexpr uint32_t kUndefined = ~0u;

struct Run {
  uint32_t bytes, writer;
};

struct Record {
  Fields fields;
  std::pair<int64_t, size_t> data, runs;  // where each is in the data file, and its size
};

// What a region held when the host could last have looked at it.
struct Offer {
  size_t bytes;
  std::vector<Record> pieces;
  bool is_open;  // no kernel has run since, so only the host can have touched it
};

std::mutex offers_mutex;
auto& offers = *new std::map<char*, Offer>;
auto& tracked = *new std::set<const void*>;

bool is_on_host(const Region* region) {
  return !region || region->space == Space::Managed || region->space == Space::Pinned;
}

Region* live_region(const char* address, size_t bytes) {
  Region* region = address ? regions.find(address) : nullptr;
  return region && region->holds(address, bytes) ? region : nullptr;
}

std::vector<Run> writers(const Region& region, size_t offset, size_t bytes) {
  std::vector<Run> runs;
  for (size_t at = offset, end = offset + bytes; at < end;) {
    size_t cell = at >> region.cell_shift;
    uint32_t length = smaller((cell + 1) << region.cell_shift, end) - at;
    uint32_t writer = region.written ? site_of(region.writes[cell]) : 0;
    if (!region.defined_bits(at, length)) writer = kUndefined;
    if (runs.empty() || runs.back().writer != writer) runs.push_back({0, writer});
    runs.back().bytes += length;
    at += length;
  }
  return runs;
}

Record record(const Region& region, size_t offset, size_t bytes) {
  std::vector<Run> runs = writers(region, offset, bytes);
  size_t run_bytes = runs.size() * sizeof(Run);
  Record made = {{},
                 {write_data(region.start + offset, bytes), bytes},
                 {write_data(runs.data(), run_bytes), run_bytes}};
  made.fields.add("region", region.describe()).add("offset", offset).add("bytes", bytes);
  made.fields.add("data", made.data.first)
      .add("runs", made.runs.first)
      .add("run_count", runs.size());
  made.fields.add("after", launch.number);
  return made;
}

void withdraw(const char* start) {
  auto found = offers.find(const_cast<char*>(start));
  if (found == offers.end()) return;
  for (const Record& piece : found->second.pieces)
    for (auto [position, bytes] : {piece.data, piece.runs}) discard_data(position, bytes);
  offers.erase(found);
}

// Bytes keep their writer through a copy on the device, since that is what gives them a type.
void carry_writers(Region& to, size_t offset, const Region* from, size_t source, size_t bytes) {
  bool has_writers = from && from->written;
  if (!has_writers && !to.written) return;
  for (size_t done = 0; done < bytes; done += bit(to.cell_shift)) {
    to.writes[(offset + done) >> to.cell_shift] =
        has_writers ? site_of(from->writes[(source + done) >> from->cell_shift]) : 0;
  }
  to.written = has_writers || bytes < to.bytes;
}

// A shared mapping keeps its data when its pages are dropped, and any access brings them back.
bool was_touched(const char* start, size_t bytes) {
  if (!tracked.count(start)) return true;
  size_t page = getpagesize();
  std::vector<uint64_t> entries(divide_up(bytes, page));
  ssize_t wanted = entries.size() * sizeof entries[0];
  int map = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
  off_t first = reinterpret_cast<uintptr_t>(start) / page * sizeof entries[0];
  bool is_unknown = pread(map, entries.data(), wanted, first) != wanted;
  close(map);
  for (uint64_t entry : entries)
    if (entry & bit(63)) return true;
  return is_unknown;
}

}  // namespace

void note_move(const char* to, const char* from, size_t bytes) {
  Region *target = live_region(to, bytes), *source = live_region(from, bytes);
  size_t offset = target ? to - target->start : 0, origin = source ? from - source->start : 0;
  bool reaches_host = source && is_on_host(target) && (source->written || !is_on_host(source));
  if (settings.records_data && reaches_host)
    write_event("data", record(*source, origin, bytes).fields);
  if (!target) return;
  // The host may write its own kinds of memory at any time, unseen.
  if (source && !is_on_host(target) && !is_on_host(source))
    target->copy_definedness(offset, *source, origin, bytes);
  else
    target->define(offset, bytes, true);
  carry_writers(*target, offset, reaches_host ? nullptr : source, origin, bytes);
}

void offer_to_host() {
  std::lock_guard<std::mutex> lock(offers_mutex);
  regions.for_each_live([](Region& region) {
    if (!is_on_host(&region) || !std::exchange(region.unseen, false)) return;
    withdraw(region.start);
    Offer& offer = offers[region.start] = {region.bytes, {}, false};
    for (size_t offset = 0; offset < region.bytes; offset += kPiece)
      offer.pieces.push_back(record(region, offset, smaller(kPiece, region.bytes - offset)));
  });
  for (auto& [start, offer] : offers)
    if (!std::exchange(offer.is_open, true) && tracked.count(start))
      madvise(start, offer.bytes, MADV_DONTNEED);
}

void settle_offers(const char* freed) {
  std::lock_guard<std::mutex> lock(offers_mutex);
  for (auto entry = offers.begin(); entry != offers.end();) {
    auto& [start, offer] = *entry;
    bool was_taken = offer.is_open && was_touched(start, offer.bytes);
    for (const Record& piece : offer.pieces)
      if (was_taken) write_event("data", piece.fields);
    offer.is_open &= freed != nullptr;
    entry = was_taken ? offers.erase(entry) : std::next(entry);
  }
  withdraw(freed);
}

void* map_for_host(size_t bytes) {
  size_t page = getpagesize();
  void* mapping =
      mmap(nullptr, bytes + 2 * page, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  std::lock_guard<std::mutex> lock(offers_mutex);
  return const_cast<void*>(*tracked.insert(static_cast<char*>(mapping) + page).first);
}

void unmap_for_host(void* start, size_t bytes) {
  size_t page = getpagesize();
  std::lock_guard<std::mutex> lock(offers_mutex);
  tracked.erase(start);
  munmap(static_cast<char*>(start) - page, bytes + 2 * page);
}

}  // namespace anywarp::checker
