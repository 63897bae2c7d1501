// Integers of fixed widths.
#pragma once

#include <stdint.h>
