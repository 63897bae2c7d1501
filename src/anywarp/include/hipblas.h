// Where hipBLAS was before ROCm 5.2.
#pragma once

#include "hipblas/hipblas.h"
