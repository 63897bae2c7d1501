// What device code calls in the runtime.
#pragma once

#include "../image_abi.h"

namespace anywarp::cpu {

void provide_services(abi::Services& services);

}  // namespace anywarp::cpu
