// A group's copy into shared memory. Each thread copies its part at once, so to wait for the copy
// is to wait for the group.
#pragma once

#ifdef __CUDA__
#include "../cooperative_groups.h"
#include "../cuda_pipeline_primitives.h"

namespace __anywarp {
namespace groups {

template <class Unit, class Group>
__ANYWARP_DEVICE void copy_units(const Group& group, void* to, const void* from, size_t bytes) {
  for (size_t i = group.thread_rank(); i < bytes / sizeof(Unit); i += group.size())
    static_cast<Unit*>(to)[i] = static_cast<const Unit*>(from)[i];
}

}  // namespace groups
}  // namespace __anywarp

namespace cooperative_groups {

template <class Group, class T, class Size>
__ANYWARP_DEVICE void memcpy_async(const Group& group, T* to, const T* from, const Size& bytes) {
  if ((size_t(to) | size_t(from) | size_t(bytes)) % sizeof(unsigned) == 0)
    __anywarp::groups::copy_units<unsigned>(group, to, from, size_t(bytes));
  else
    __anywarp::groups::copy_units<char>(group, to, from, size_t(bytes));
}

// This form counts elements, and copies as many as both sides have.
template <class Group, class T, class ToCount, class FromCount>
__ANYWARP_DEVICE void memcpy_async(const Group& group, T* to, const ToCount& to_count,
                                   const T* from, const FromCount& from_count) {
  cooperative_groups::memcpy_async(group, to, from,
                                   min(size_t(to_count), size_t(from_count)) * sizeof(T));
}

template <class Group> __ANYWARP_DEVICE void wait(const Group& group) { group.sync(); }
template <unsigned stages, class Group> __ANYWARP_DEVICE void wait_prior(const Group& group) {
  group.sync();
}

}  // namespace cooperative_groups
#endif
