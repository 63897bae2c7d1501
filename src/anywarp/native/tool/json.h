// Text as a JSON string.
#pragma once

#include <stdio.h>

#include <string>

namespace anywarp::tool {

inline std::string quoted(const char* text) {
  std::string json = "\"";
  for (; *text; ++text) {
    char escape[8] = {*text};
    if (*text == '"' || *text == '\\' || static_cast<unsigned char>(*text) < ' ')
      snprintf(escape, sizeof escape, "\\u%04x", *text);
    json += escape;
  }
  return json + '"';
}

}  // namespace anywarp::tool
