// Whether this processor can run an image. Otherwise a kernel would die of an illegal instruction.
#pragma once

namespace anywarp::cpu {

// `needs` is an image's `anywarp_processor`, which older images lack. Says on stderr why not.
bool can_run_instructions(const char* needs);

}  // namespace anywarp::cpu
