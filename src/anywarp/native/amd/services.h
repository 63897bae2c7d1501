// What one of these files needs from another. `services.py` calls the rest.
#pragma once

#include "../runtime/gpu/mailbox.h"

extern "C" void anywarp_services_stop(anywarp::gpu::Services*, const char* message);
extern "C" void anywarp_services_check(anywarp::gpu::Services*);
