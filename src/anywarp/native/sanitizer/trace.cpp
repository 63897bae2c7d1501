#include "trace.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <mutex>

#include "../tool/folder.h"
#include "../tool/json.h"
#include "settings.h"

namespace anywarp::checker {
namespace {

constexpr size_t kMostData = 4096 * kMiB;

std::string command_line() {
  std::string text;
  if (FILE* file = fopen("/proc/self/cmdline", "re")) {
    for (int c; (c = getc(file)) != EOF;) text += c ? char(c) : ' ';
    fclose(file);
  }
  return text;
}

class Files {
 public:
  void write_line(const std::string& line) {
    std::lock_guard<std::mutex> lock(mutex_);
    open_if_new_process();
    folder_.write_all(events_, line.data(), line.size());
  }

  int64_t append(const void* data, size_t bytes) {
    std::lock_guard<std::mutex> lock(mutex_);
    open_if_new_process();
    if (data_bytes_ - discarded_bytes_ + bytes > kMostData) return -1;
    folder_.write_all(data_, data, bytes);
    return (data_bytes_ += bytes) - bytes;
  }

  void discard(int64_t position, size_t bytes) {
    std::lock_guard<std::mutex> lock(mutex_);
    if (position < 0 || owner_ != getpid()) return;
    if (fallocate(data_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, position, bytes) == 0)
      discarded_bytes_ += bytes;
  }

  // A forked child has its parent's sites, and describes them again in a trace of its own.
  void keep_for_children(const std::string& line) {
    std::lock_guard<std::mutex> lock(mutex_);
    preamble_ += line;
  }

 private:
  void open_if_new_process() {
    if (owner_ == getpid()) return;
    owner_ = getpid();
    std::string stem = folder_.new_stem();
    events_ = folder_.open_to_append(stem + ".events");
    data_ = folder_.open_to_append(stem + ".data");
    data_bytes_ = discarded_bytes_ = 0;
    Fields header;
    header.text("event", "process").add("version", kTraceVersion);
    std::string text = header.text("command", command_line().c_str()).object() + "\n" + preamble_;
    folder_.write_all(events_, text.data(), text.size());
  }

  const tool::Folder folder_ = {settings.folder};
  std::mutex mutex_;
  pid_t owner_ = 0;
  std::string preamble_;
  int events_ = -1, data_ = -1;
  size_t data_bytes_ = 0, discarded_bytes_ = 0;
};

Files& files() {
  static Files* files = new Files;
  return *files;
}

}  // namespace

Fields& Fields::json(const char* name, const std::string& value) {
  text_ += text_.empty() ? "\"" : ",\"";
  text_.append(name).append("\":").append(value);
  return *this;
}

Fields& Fields::add(const char* name, int64_t number) { return json(name, std::to_string(number)); }
Fields& Fields::mask(const char* name, uint64_t lanes) { return json(name, std::to_string(lanes)); }
Fields& Fields::add(const char* name, const Fields& object) { return json(name, object.object()); }

Fields& Fields::text(const char* name, const char* text) {
  return json(name, tool::quoted(text));
}

Fields& Fields::add(const char* name, abi::Dim3 size) {
  char triple[48];
  snprintf(triple, sizeof triple, "[%u,%u,%u]", size.x, size.y, size.z);
  return json(name, triple);
}

Fields& Fields::add(const char* name, const CallSite& site) {
  if (!site.file) return *this;
  Fields place;
  place.text("function", site.function).text("file", site.file);
  return add(name, place.add("line", site.line).add("column", site.column));
}

void write_event(const char* name, Fields fields) {
  std::string line = fields.text("event", name).object() + "\n";
  files().write_line(line);
  if (strcmp(name, "image") == 0) files().keep_for_children(line);
}

int64_t write_data(const void* data, size_t bytes) { return files().append(data, bytes); }
void discard_data(int64_t position, size_t bytes) { files().discard(position, bytes); }

}  // namespace anywarp::checker
