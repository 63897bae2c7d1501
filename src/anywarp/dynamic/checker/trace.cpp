#include "trace.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <mutex>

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
    write_all(events_, line.data(), line.size());
  }

  int64_t append(const void* data, size_t bytes) {
    std::lock_guard<std::mutex> lock(mutex_);
    open_if_new_process();
    if (data_bytes_ - discarded_bytes_ + bytes > kMostData) return -1;
    write_all(data_, static_cast<const char*>(data), bytes);
    return (data_bytes_ += bytes) - bytes;
  }

  void discard(int64_t position, size_t bytes) {
    std::lock_guard<std::mutex> lock(mutex_);
    if (position < 0 || owner_ != getpid()) return;
    if (fallocate(data_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, position, bytes) == 0)
      discarded_bytes_ += bytes;
  }

  // A forked child has its parent's sites, and describes them again in a trace of its own.
  void keep_for_children(const std::string& line) { preamble_ += line; }

 private:
  void open_if_new_process() {
    if (owner_ == getpid()) return;
    owner_ = getpid();
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    char name[64];
    snprintf(name, sizeof name, "/%012lld%09ld-%d", (long long)now.tv_sec, now.tv_nsec, owner_);
    stem_ = settings.folder + std::string(name);
    events_ = create(".events");
    data_ = create(".data");
    data_bytes_ = discarded_bytes_ = 0;
    Fields header;
    header.text("event", "process").add("version", kTraceVersion);
    std::string text = header.text("command", command_line().c_str()).object() + "\n" + preamble_;
    write_all(events_, text.data(), text.size());
  }

  int create(const char* suffix) {
    int file = open((stem_ + suffix).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0) give_up();
    return file;
  }

  void write_all(int file, const char* data, size_t bytes) {
    while (bytes > 0) {
      ssize_t written = write(file, data, bytes);
      if (written < 0 && errno == EINTR) continue;
      if (written < 0) give_up();
      data += written;
      bytes -= written;
    }
  }

  // Renaming takes no room, so it can tell the command why even when the disk is full.
  [[noreturn]] void give_up() {
    int cause = errno;
    std::string folder = settings.folder;
    rename((folder + "/intact").c_str(), (folder + "/error-" + std::to_string(cause)).c_str());
    fprintf(stderr, "anywarp: error: cannot write the trace: %s\n", strerror(cause));
    _exit(2);
  }

  std::mutex mutex_;
  pid_t owner_ = 0;
  std::string stem_, preamble_;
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
  std::string quoted = "\"";
  for (; *text; ++text) {
    char escape[8];
    bool is_plain = *text != '"' && *text != '\\' && static_cast<unsigned char>(*text) >= ' ';
    snprintf(escape, sizeof escape, is_plain ? "%c" : "\\u%04x", *text);
    quoted += escape;
  }
  return json(name, quoted + "\"");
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
