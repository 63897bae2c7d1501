// Cooperative groups, for any warp size. reduce, scan and memcpy_async have headers of their own.
#pragma once

#ifdef __CUDA__
#define _COOPERATIVE_GROUPS_H_

#include "anywarp/groups/basic.h"
#include "anywarp/groups/coalesced.h"
#include "anywarp/groups/partition.h"
#include "anywarp/groups/tile.h"

// Programs written for nvcc count on getting these too.
#include <stdint.h>

#include "cuda_bf16.h"
#endif
