// The operations that the compiler knows. Every warp and block function is written over these.
// `anywarp/compiler/ir/operations.py` lists them on the compiler's side.
#pragma once

#define __ANYWARP_OP(name) __asm__("anywarp." name) __attribute__((device, convergent, nothrow))

// Warp operations take the width that the program sees, and speak of that warp's lanes.
// Lanes meet in a collective only if they bring the same `kind`.
unsigned __anywarp_lane(int width) __ANYWARP_OP("warp.lane");
unsigned long long __anywarp_active(int width) __ANYWARP_OP("warp.active");
void __anywarp_sync(int width, unsigned long long members) __ANYWARP_OP("warp.sync");
unsigned long long __anywarp_ballot(int width, int kind, unsigned long long members, unsigned vote)
    __ANYWARP_OP("warp.ballot");
unsigned __anywarp_permute(int width, int kind, unsigned long long members, unsigned value,
                           unsigned source) __ANYWARP_OP("warp.permute");
unsigned long long __anywarp_match(int width, int kind, unsigned long long members,
                                   unsigned long long value) __ANYWARP_OP("warp.match");
unsigned __anywarp_reduce(int width, int kind, unsigned long long members, unsigned value)
    __ANYWARP_OP("warp.reduce");

// Waits for `count` threads (0: the whole block) unless `wait` is 0. Returns how many voted.
unsigned __anywarp_barrier(unsigned id, unsigned count, unsigned vote, unsigned wait)
    __ANYWARP_OP("barrier");
// With this id, each aligned run of `count` threads has a barrier of its own. It takes no votes.
#define __ANYWARP_TILE_BARRIER 0xffffffff

// A counter that all blocks of a cooperative launch share, from zero. Null in any other launch.
unsigned long long* __anywarp_grid_arrivals() __ANYWARP_OP("grid.arrivals");

// A hint that the thread is waiting for another.
void __anywarp_pause() __ANYWARP_OP("pause");
unsigned long long __anywarp_cycles() __ANYWARP_OP("cycles");
__attribute__((noreturn)) void __anywarp_trap() __ANYWARP_OP("trap");
void __anywarp_assertion_failed(const char* text, const char* file, unsigned line,
                                const char* function) __ANYWARP_OP("assertion_failed");

#undef __ANYWARP_OP
