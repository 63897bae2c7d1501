// A queue is one of the driver's streams, and a marker one of its events.
#pragma once

#include "session.h"

namespace anywarp::gpu {

std::unique_ptr<Queue> create_queue(Session& session);

}  // namespace anywarp::gpu
