// Where the toolkit keeps this header today.
#pragma once

#include "../host_config.h"
