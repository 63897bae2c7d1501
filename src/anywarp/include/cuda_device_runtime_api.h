// Programs include this unasked. Its calls from device code, for dynamic parallelism, are missing.
#pragma once

#include "cuda_runtime.h"
