// Cooperative groups, which HIP and CUDA name alike.
#pragma once

#include "hip_runtime.h"

#ifdef __HIP__
// Ports define these as the forms without a mask, which a tile cannot do with.
#pragma push_macro("__ballot_sync")
#pragma push_macro("__any_sync")
#pragma push_macro("__all_sync")
#pragma push_macro("__syncwarp")
#pragma push_macro("__activemask")
#undef __ballot_sync
#undef __any_sync
#undef __all_sync
#undef __syncwarp
#undef __activemask

#include "hip_fp16.h"

#include "../cooperative_groups.h"

#pragma pop_macro("__ballot_sync")
#pragma pop_macro("__any_sync")
#pragma pop_macro("__all_sync")
#pragma pop_macro("__syncwarp")
#pragma pop_macro("__activemask")
#endif
