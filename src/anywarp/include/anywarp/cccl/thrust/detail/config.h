// Each header of Thrust starts here, and needs CUDA's macros again if hipCUB has taken them back.
#pragma GCC system_header

#ifdef __HIP__
#include <anywarp/hip/as_cuda.h>
#endif

#include_next <thrust/detail/config.h>
