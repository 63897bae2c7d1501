// How a unit with relocatable device code announces it. All units of one device link share its
// container, and so one loaded module. Objects store these records, so their layout is fixed.
#include <cxxabi.h>
#include <string.h>

#include <algorithm>

#include "entry.h"

using namespace anywarp;

namespace {

struct NewName {
  const char *own, *linked;
};

// The device link's answer to one unit. All zero if there was none, or it left the unit alone.
struct Link {
  const void* container;
  const NewName* names;  // sorted
  uint64_t name_count;
};

struct Unit {
  const void* container;
  const Link* link;
  void* library;  // its `__dso_handle`
  void** handle;  // ours to fill in

  const char* linked_name(const char* own) const {
    const NewName* end = link->names + link->name_count;
    auto precedes = [](NewName entry, const char* name) { return strcmp(entry.own, name) < 0; };
    const NewName* found = std::lower_bound(link->names, end, own, precedes);
    return found != end && !strcmp(found->own, own) ? found->linked : own;
  }
};

std::vector<void**> handles(const void* only_container) {
  Process& process = Process::instance();
  Lock lock(process.mutex);
  std::vector<void**> found;
  for (const auto& binary : process.registry.binaries())
    if (!only_container || binary->container == only_container)
      found.push_back(reinterpret_cast<void**>(binary.get()));
  return found;
}

}  // namespace

extern "C" {

void** __cudaRegisterFatBinary(void* wrapper);
void __cudaRegisterFunction(void**, const void*, const char*, const char*, int, uint3*, uint3*,
                            dim3*, dim3*, int*);
void __cudaRegisterVar(void**, void*, const char*, const char*, int, size_t, int, int);
void needs_anywarps_libcudart_not_nvidias(void** handle);
void __cudaUnregisterFatBinary(void** handle);

void __anywarp_register_unit(void (*register_symbols)(Unit*), Unit* unit) {
  const void* container = unit->link->container ? unit->link->container : unit->container;
  if (std::vector<void**> known = handles(container); !known.empty()) {
    unit->handle = known.front();
  } else {
    const void* wrapper[] = {nullptr, container};
    unit->handle = __cudaRegisterFatBinary(wrapper);
    auto unregister = [](void* handle) { __cudaUnregisterFatBinary(static_cast<void**>(handle)); };
    __cxxabiv1::__cxa_atexit(unregister, unit->handle, unit->library);
  }
  register_symbols(unit);
}

void __anywarp_register_kernel(Unit* unit, const void* stub, const char*, const char* name) {
  name = unit->linked_name(name);
  __cudaRegisterFunction(unit->handle, stub, name, name, -1, nullptr, nullptr, nullptr, nullptr,
                         nullptr);
}

void __anywarp_register_variable(Unit* unit, void* host_copy, const char*, const char* name,
                                 int is_extern, size_t bytes, int is_constant, int is_global) {
  name = unit->linked_name(name);
  __cudaRegisterVar(unit->handle, host_copy, name, name, is_extern, bytes, is_constant, is_global);
}

// A later constructor than those that register, since a module binds its variables only once.
void __anywarp_finish_units() {
  for (void** handle : handles(nullptr)) needs_anywarps_libcudart_not_nvidias(handle);
}

}  // extern "C"
