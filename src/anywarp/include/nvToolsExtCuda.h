// NVTX's names for the driver API's objects. No tool is attached to read them.
#pragma once

#include "cuda.h"
#include "nvToolsExt.h"

struct CUctx_st;
struct CUstream_st;
struct CUevent_st;

#define __ANYWARP_NAME(Object, Handle)                                                  \
  static __inline__ void nvtxNameCu##Object##A(Handle handle, const char* name) {}      \
  static __inline__ void nvtxNameCu##Object##W(Handle handle, const wchar_t* name) {}
__ANYWARP_NAME(Device, CUdevice)
__ANYWARP_NAME(Context, struct CUctx_st*)
__ANYWARP_NAME(Stream, struct CUstream_st*)
__ANYWARP_NAME(Event, struct CUevent_st*)
#undef __ANYWARP_NAME
