#include "kernel_cache.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

namespace anywarp::cpu {
namespace {

// Empty if the environment does not say.
std::string cache_folder() {
  const char* const places[][2] = {
      {"ANYWARP_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/anywarp"}, {"HOME", "/.cache/anywarp"}};
  for (auto [variable, rest] : places)
    if (const char* value = secure_getenv(variable); value && *value)
      return std::string(value) + rest + "/builds-1/";
  return "";
}

constexpr auto kCrcTable = [] {
  std::array<uint32_t, 256> table = {};
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t rest = byte;
    for (int bit = 0; bit < 8; ++bit) rest = rest >> 1 ^ (rest & 1) * 0xedb88320;
    table[byte] = rest;
  }
  return table;
}();

uint32_t crc32(const std::string& data, size_t start) {
  uint32_t sum = ~0u;
  for (size_t i = start; i < data.size(); ++i) sum = sum >> 8 ^ kCrcTable[uint8_t(sum ^ data[i])];
  return ~sum;
}

std::string read_and_touch(const std::string& path) {
  std::string data;
  struct stat status;
  int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return data;
  if (fstat(file, &status) == 0) {
    data.resize(status.st_size);
    if (read(file, data.data(), data.size()) != status.st_size) data.clear();
  }
  futimens(file, nullptr);  // the least recently used entries go first
  close(file);
  return data;
}

}  // namespace

bool read_cached(const std::string& name, std::string& library) {
  const std::string folder = cache_folder();
  const std::string entry = folder.empty() ? "" : read_and_touch(folder + name);
  const size_t body = entry.find('\n') + 1, product = entry.find('\n', body) + 1;
  char checksum[40];
  snprintf(checksum, sizeof checksum, "%zu %08x\n", entry.size() - body, crc32(entry, body));
  if (entry.compare(0, body, checksum) != 0 || !product) return false;
  library = entry.substr(product);
  return true;
}

}  // namespace anywarp::cpu
