// Where the toolkit keeps this header today.
#pragma once

#include "../common_functions.h"
