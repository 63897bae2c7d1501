// What stream 0 stands for follows the translation unit that calls. One that wants the calling
// thread's own stream is bound to other symbols, which runtime/api/per_thread.cpp defines.
#pragma once

#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM) || defined(HIP_API_PER_THREAD_DEFAULT_STREAM)
#define __ANYWARP_STREAM_SUFFIX "_per_thread"
#define __ANYWARP_AS_PRAGMA(words) _Pragma(#words)
#define __ANYWARP_ORDERED(name, count) __ANYWARP_AS_PRAGMA(redefine_extname name name##_per_thread)
#include "stream_ordered.h"
#undef __ANYWARP_ORDERED
#else
#define __ANYWARP_STREAM_SUFFIX ""
#endif
