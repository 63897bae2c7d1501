// The memory that a library's routine uses. Its code has no checks, so it declares each operand.
#pragma once

#include "trace.h"

namespace anywarp::checker {

// A ticket for the line that calls the routine.
uint64_t note_routine(const char* name, const CallSite& caller);
// Notes a write. False if the operand is not all within one live allocation.
bool admit_operand(uint64_t ticket, const Operand& operand);

}  // namespace anywarp::checker
