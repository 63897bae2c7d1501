// The C form of the pipeline API. The C++ form is CCCL's <cuda/pipeline>.
#pragma once

#include "cuda_pipeline_primitives.h"
