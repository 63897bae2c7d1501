// What the host's copies and fills do to the shadow, and the record of data that reaches the host.
#pragma once

#include "regions.h"

namespace anywarp::checker {

// `from` is null for a fill.
void note_move(const char* to, const char* from, size_t bytes);

// Memory that the host reads in place reaches it when it has waited for the device, and then only
// if it does look. These bracket the time in which it may: until a launch, or until it is `freed`.
void offer_to_host();
void settle_offers(const char* freed = nullptr);

// Memory whose pages show whether the host has touched them. Null when there is none left.
void* map_for_host(size_t bytes);
void unmap_for_host(void* start, size_t bytes);

}  // namespace anywarp::checker
