// The memory in which managed variables live. It has one address for the host and the GPU, and
// keeps its contents over a reset.
#pragma once

#include <string.h>

#include <map>
#include <vector>

#include "session.h"

namespace anywarp::gpu {

class ManagedHomes {
 public:
  explicit ManagedHomes(Session& session) : session_(session) {}

  // Both are null if there is no room, and the second if it was never made.
  void* make(const void* host_copy, size_t bytes) {
    return (homes_[host_copy] = {allocate(bytes), bytes, {}}).address;
  }
  void* find(const void* host_copy) {
    if (!homes_.count(host_copy)) return nullptr;
    Home& home = homes_[host_copy];
    if (!home.address && (home.address = allocate(home.bytes)))
      memcpy(home.address, home.saved.data(), home.saved.size());
    return home.address;
  }

  // Precedes a reset, which takes pinned memory with it.
  void save() {
    if (session_->allocate_variable) return;
    for (auto& [host_copy, home] : homes_)
      if (auto* start = static_cast<char*>(home.address))
        home = {nullptr, home.bytes, {start, start + home.bytes}};
  }

 private:
  struct Home {
    void* address;
    size_t bytes;
    std::vector<char> saved;
  };

  void* allocate(size_t bytes) {
    void* address;
    bytes = larger<size_t>(bytes, 1);
    Status status = session_->allocate_variable
                        ? session_->allocate_variable(&address, bytes)
                        : session_->allocate_host(&address, bytes, kPortableAndMapped);
    return session_.check(status) ? address : nullptr;
  }

  Session& session_;
  std::map<const void*, Home> homes_;
};

}  // namespace anywarp::gpu
