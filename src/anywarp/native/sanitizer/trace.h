// The record of one process: events as lines of JSON, and the data that reached the host.
//
// Each event is written at once, so that a crash loses nothing. `tools/sanitize/trace.py` reads them.
#pragma once

#include <string>

#include "../runtime/observer.h"

namespace anywarp::checker {

constexpr uint32_t kTraceVersion = 1;

// A JSON object under construction.
class Fields {
 public:
  Fields& add(const char* name, int64_t number);
  Fields& text(const char* name, const char* text);
  Fields& mask(const char* name, uint64_t lanes);
  Fields& add(const char* name, abi::Dim3 size);
  Fields& add(const char* name, const CallSite& site);  // left out if the site is unknown
  Fields& add(const char* name, const Fields& object);
  Fields& json(const char* name, const std::string& value);

  std::string object() const { return "{" + text_ + "}"; }

 private:
  std::string text_;
};

void write_event(const char* name, Fields fields);

// Appends to the data file and returns where, or -1 if the file has reached its limit.
int64_t write_data(const void* data, size_t bytes);
// Gives back the room of data that no event will refer to.
void discard_data(int64_t position, size_t bytes);

}  // namespace anywarp::checker
