// CUDA's keywords and calling conventions.
#pragma once

#include "anywarp/base.h"

#define CUDARTAPI
#define CUDART_CB
