// An older name for a part of the kernel language.
#pragma once

#include "hip_runtime.h"
