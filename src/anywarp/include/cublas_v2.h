// cuBLAS, for CPU devices.
#pragma once

// Programs test this macro to learn that cuBLAS is present.
#define CUBLAS_V2_H_

#include "cublas_api.h"
