// The C form of the arrive-and-wait barrier. The C++ form is CCCL's <cuda/barrier>.
#pragma once

#include "cuda_awbarrier_primitives.h"
