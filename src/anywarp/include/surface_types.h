// Older programs include this. All of it comes with the runtime API.
#pragma once

#include "cuda_runtime.h"
