// Reads the libraries that the compiler has put into anywarp's cache (`support/cache/store.py`).
#pragma once

#include <string>

namespace anywarp::cpu {

// False if there is no such entry, or it is damaged.
bool read_cached(const std::string& name, std::string& library);

}  // namespace anywarp::cpu
