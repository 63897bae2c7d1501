// All that CUDA source sees without including anything.
#pragma once

#include "prelude.h"

#include "../device_launch_parameters.h"
#include "../vector_functions.h"
#include "atomics.h"
#include "cache_hints.h"
#include "complex_builtins.h"
#include "integer.h"
#include "libc.h"
#include "math/extensions.h"
#include "math/intrinsics.h"
#include "ordered_atomics.h"
#include "packed.h"
#include "spaces.h"
#include "textures/fetches.h"
#include "warp.h"
