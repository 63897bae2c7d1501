// HIP's types and C functions, without its overloads. The runtime's own sources include this.
#pragma once

#include "../../hip/hip_common.h"

#include <stdint.h>

#include "../../cuda_runtime_api.h"
#include "../../hip/library_types.h"

// Each builds on those before it.
#include "types.h"
#include "properties.h"
#include "functions.h"
