// The record of one process, as lines of JSON. `tools/profile/records.py` reads them.
//
// Each is written at once, so that a crash loses no launch that had finished.
#pragma once

#include "launch.h"

namespace anywarp::counter {

// A new file in the run's folder, whose name no other process or call is given.
std::string write_file(const char* suffix, const void* data, size_t bytes);

void record_image(const CountedImage& image);
// The event is `started`, `skipped`, `refused`, `faulted`, or `plain` if the launch has no hooks.
void record_launch(const char* event, uint64_t ticket, const abi::Kernel& kernel);
void record_counts(Launch& launch);
// Tells the command why the job cannot be done, and ends the process.
[[noreturn]] void record_failure(const char* reason);

}  // namespace anywarp::counter
