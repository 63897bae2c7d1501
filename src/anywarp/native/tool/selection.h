// The launches that `--kernel` and `--max-launches` leave to a tool.
#pragma once

#include <regex.h>

#include <map>
#include <mutex>
#include <string>

#include "../runtime/support/report.h"
#include "settings.h"

namespace anywarp::tool {

class Selection {
 public:
  // `fail` is told why the job cannot be done, and does not return.
  Selection(const Settings& settings, void (*fail)(const char* reason)) : settings_(settings) {
    if (settings.kernels && regcomp(&filter_, settings.kernels, REG_EXTENDED | REG_NOSUB) != 0)
      fail("the pattern of --kernel is not a valid regular expression");
  }

  // Ask once for each launch.
  bool takes(const char* symbol) {
    if (settings_.kernels && regexec(&filter_, SourceName(symbol).text(), 0, nullptr, 0) != 0)
      return false;
    std::lock_guard<std::mutex> lock(mutex_);
    return !settings_.most_launches || ++launch_counts_[symbol] <= settings_.most_launches;
  }

 private:
  const Settings& settings_;
  regex_t filter_;
  std::mutex mutex_;
  std::map<std::string, uint64_t> launch_counts_;
};

}  // namespace anywarp::tool
