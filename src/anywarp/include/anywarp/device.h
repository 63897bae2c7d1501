// All that CUDA source sees without including anything.
#pragma once

#include "../device_launch_parameters.h"
#include "../vector_functions.h"
#include "atomics.h"
#include "libc.h"
#include "warp.h"
