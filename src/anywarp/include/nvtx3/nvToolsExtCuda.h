// Where version 3 of NVTX keeps this header.
#pragma once

#include "../nvToolsExtCuda.h"
