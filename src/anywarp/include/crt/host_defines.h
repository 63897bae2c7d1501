// Where the toolkit keeps this header today.
#pragma once

#include "../host_defines.h"
