// An old name for part of <cuda_runtime.h>. Plain C and C++ get the C library's math from it.
#pragma once

#include "cuda_runtime.h"

#include <math.h>
