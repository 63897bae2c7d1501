// The container that a translation unit embeds: one image for each device it was built for.
// docs/internals.md describes the format.
#pragma once

#include <stdint.h>

#include "image_abi.h"

namespace anywarp {

struct ContainerEntry {
  static constexpr uint32_t kCpuSharedObject = 1, kNvidia = 2, kAmd = 3;

  char device[32];
  uint32_t kind;
  uint32_t warp_size;  // the width that the program sees
  uint64_t code_offset, code_bytes;
  uint64_t metadata_offset, metadata_bytes;
};

struct Container {
  static constexpr uint32_t kVersion = abi::kFormatVersion;

  // Null, with the reason on stderr, if the data is not a container that this runtime can read.
  static const Container* open(const void* data);

  const ContainerEntry* begin() const { return reinterpret_cast<const ContainerEntry*>(this + 1); }
  const ContainerEntry* end() const { return begin() + entry_count; }
  const char* code(const ContainerEntry& entry) const {
    return reinterpret_cast<const char*>(this) + entry.code_offset;
  }

  const ContainerEntry* first_for_cpu() const;
  bool has_gpu_image() const;

  char magic[8];
  uint32_t version, entry_count;
  uint64_t total_bytes;
};

static_assert(sizeof(Container) == 24 && sizeof(ContainerEntry) == 72);

}  // namespace anywarp
