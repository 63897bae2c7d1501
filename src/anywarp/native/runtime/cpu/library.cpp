#include "library.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <map>
#include <utility>

#include "../support/numbers.h"
#include "../support/report.h"

namespace anywarp::cpu {
namespace {

bool write_all(int file, const std::string& data) {
  for (size_t done = 0; done < data.size();) {
    ssize_t written = write(file, data.data() + done, data.size() - done);
    if (written < 0 && errno != EINTR) return false;
    done += larger<ssize_t>(written, 0);
  }
  return true;
}

// From the start of each loaded library to its end.
std::map<const void*, const void*>& ranges() {
  static auto* ranges = new std::map<const void*, const void*>;
  return *ranges;
}

// Lists a library's range, and returns its start.
const void* list(void* handle) {
  link_map* map;
  if (dlinfo(handle, RTLD_DI_LINKMAP, &map) != 0) return nullptr;
  auto* start = reinterpret_cast<const char*>(map->l_addr);
  auto* header = reinterpret_cast<const ElfW(Ehdr)*>(start);
  auto* segments = reinterpret_cast<const ElfW(Phdr)*>(start + header->e_phoff);
  size_t bytes = 0;
  for (size_t i = 0; i < header->e_phnum; ++i)
    bytes = larger<size_t>(bytes, segments[i].p_vaddr + segments[i].p_memsz);
  ranges()[start] = start + bytes;
  return start;
}

// The loader knows a library by its path, and a descriptor's number comes up again once it is
// closed. So each load spells the path in its own way. A debugger needs our process id in it.
std::string unique_path(int file) {
  static unsigned loads = 0;
  char process[32] = {};
  if (readlink("/proc/self", process, sizeof process - 1) < 0) return "";
  while (true) {
    std::string path = std::string("/proc/") + process + "/fd/";
    for (unsigned bits = loads++; bits; bits /= 2) path += bits % 2 ? "./" : "/";
    path += std::to_string(file);
    void* namesake = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (!namesake) return path;
    dlclose(namesake);
  }
}

}  // namespace

Library::Library(const std::string& code, bool stays_open) {
  open_from_memory(code);
  if (file_ >= 0 && !(handle_ && stays_open)) close(std::exchange(file_, -1));
  if (!handle_) open_from_temporary_file(code);
  if (handle_) start_ = list(handle_);
}

Library::~Library() {
  ranges().erase(start_);
  if (handle_) dlclose(handle_);
  if (file_ >= 0) close(file_);
}

void Library::open_from_memory(const std::string& code) {
  file_ = memfd_create("anywarp-image", MFD_CLOEXEC);
  if (file_ < 0 || !write_all(file_, code)) return;
  if (std::string path = unique_path(file_); !path.empty())
    handle_ = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
}

void Library::open_from_temporary_file(const std::string& code) {
  const char* folder = getenv("TMPDIR");
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/anywarp-image-XXXXXX", folder && *folder ? folder : "/tmp");
  int file = mkostemp(path, O_CLOEXEC);
  if (file < 0 || !write_all(file, code))
    report_error("cannot write device code to %s: %s", path, strerror(errno));
  else if (!(handle_ = dlopen(path, RTLD_NOW | RTLD_LOCAL)))
    report_error("cannot load device code: %s", dlerror());
  if (file < 0) return;
  close(file);
  unlink(path);
}

const void* Library::address_of(const char* symbol) const { return dlsym(handle_, symbol); }

bool is_whole_elf(const std::string& code) {
  ElfW(Ehdr) header;
  if (code.size() < sizeof header || memcmp(code.data(), ELFMAG, SELFMAG) != 0) return false;
  memcpy(&header, code.data(), sizeof header);
  auto holds = [&](size_t offset, size_t size) {
    return offset <= code.size() && size <= code.size() - offset;
  };
  ElfW(Phdr) segment;
  if (!holds(header.e_phoff, header.e_phnum * sizeof segment)) return false;
  for (size_t i = 0; i < header.e_phnum; ++i) {
    memcpy(&segment, code.data() + header.e_phoff + i * sizeof segment, sizeof segment);
    if (!holds(segment.p_offset, segment.p_filesz)) return false;
  }
  return true;
}

bool is_in_library(const void* pointer) {
  auto after = ranges().upper_bound(pointer);
  return after != ranges().begin() && pointer < std::prev(after)->second;
}

}  // namespace anywarp::cpu
