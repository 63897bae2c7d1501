// CUDA's keywords and calling conventions.
#pragma once

#include "anywarp/base.h"

#define CUDARTAPI
#define CUDARTAPI_CDECL
#define CUDART_CB
#define CUDART_DEVICE __device__
