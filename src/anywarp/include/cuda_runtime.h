// All of the CUDA runtime API. Every CUDA source file includes this implicitly.
#pragma once

// Libraries test this macro to learn that the API is present.
#define __CUDA_RUNTIME_H__

// This must come before any standard header.
#include "anywarp/prelude.h"

#include "cuda_runtime_api.h"
#include "vector_functions.h"

#ifdef __cplusplus
#include "anywarp/api/graph_templates.h"
#include "anywarp/runtime_templates.h"
#include "channel_descriptor.h"
#endif

#ifdef __CUDA__
#include "anywarp/device.h"
#endif
