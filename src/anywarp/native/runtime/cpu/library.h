// A shared object of device code, loaded from bytes in memory.
#pragma once

#include <stddef.h>

#include <string>

namespace anywarp::cpu {

class Library {
 public:
  // Says why on stderr when it fails. A debugger can read only one that `stays_open`, at the cost
  // of a file descriptor.
  Library(const std::string& code, bool stays_open);
  Library(const Library&) = delete;
  ~Library();

  explicit operator bool() const { return handle_; }
  template <class T> const T* find(const char* symbol) const {
    return static_cast<const T*>(address_of(symbol));
  }

 private:
  void open_from_memory(const std::string& code);
  void open_from_temporary_file(const std::string& code);
  const void* address_of(const char* symbol) const;

  int file_ = -1;
  void* handle_ = nullptr;
  const void* start_ = nullptr;
};

// The dynamic loader trusts its input, and dies of SIGBUS on a truncated file.
bool is_whole_elf(const std::string& code);

// Whether the address is in the code or data of a loaded library.
bool is_in_library(const void* pointer);

}  // namespace anywarp::cpu
