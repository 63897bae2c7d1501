// Where the toolkit keeps this header today.
#pragma once

#include "../math_functions.h"
