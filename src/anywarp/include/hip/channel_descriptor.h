// An older name for a part of the API.
#pragma once

#include "hip_runtime_api.h"
