// NVTX's ranges and marks for C++. No tool is attached to read them, so they keep nothing.
#pragma once

#include "nvToolsExt.h"

namespace nvtx3 {

// Any of the attributes of an event, in any order.
struct event_attributes {
  template <class... Attributes> constexpr explicit event_attributes(const Attributes&...) {}
};
#define __ANYWARP_ATTRIBUTE(name) \
  struct name {                   \
    template <class... Parts> constexpr name(const Parts&...) {} \
  };
__ANYWARP_ATTRIBUTE(rgb)
__ANYWARP_ATTRIBUTE(argb)
__ANYWARP_ATTRIBUTE(color)
__ANYWARP_ATTRIBUTE(category)
__ANYWARP_ATTRIBUTE(message)
__ANYWARP_ATTRIBUTE(payload)
#undef __ANYWARP_ATTRIBUTE

struct domain {
  struct global {};
};

template <class Domain = domain::global> struct scoped_range_in {
  template <class... Attributes> explicit scoped_range_in(const Attributes&...) {}
  ~scoped_range_in() {}  // so that a range does not count as an unused variable
};
template <class Domain = domain::global> struct unique_range_in : scoped_range_in<Domain> {
  using scoped_range_in<Domain>::scoped_range_in;
};
using scoped_range = scoped_range_in<>;
using unique_range = unique_range_in<>;

struct range_handle {};
template <class Domain = domain::global, class... Attributes>
range_handle start_range_in(const Attributes&...) { return {}; }
template <class... Attributes> range_handle start_range(const Attributes&...) { return {}; }
template <class Domain = domain::global> void end_range_in(range_handle) {}
inline void end_range(range_handle) {}

template <class Domain = domain::global, class... Attributes> void mark_in(const Attributes&...) {}
template <class... Attributes> void mark(const Attributes&...) {}

}  // namespace nvtx3

#define NVTX3_FUNC_RANGE()
#define NVTX3_FUNC_RANGE_IF(condition)
#define NVTX3_FUNC_RANGE_IN(Domain)
#define NVTX3_FUNC_RANGE_IF_IN(Domain, condition)
