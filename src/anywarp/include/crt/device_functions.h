// Where the toolkit keeps this header today.
#pragma once

#include "../device_functions.h"
