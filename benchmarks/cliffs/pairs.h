// Times a pattern beside its twin, and prints a line for ../cliffs.py.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "../cuda/harness.h"

template <class T>
T* managed(size_t count) {
    T* data;
    check(cudaMallocManaged(&data, count * sizeof(T)));
    std::fill_n(data, count, T());
    return data;
}

// By the wall clock: a process's CPU clock lags by up to a tick for a thread that is still running.
template <class Work>
double elapsed_ms(Work work) {
    using std::chrono::steady_clock;
    const auto start = steady_clock::now();
    work();
    check(cudaDeviceSynchronize());
    check(cudaGetLastError());
    return std::chrono::duration<double, std::milli>(steady_clock::now() - start).count();
}

// The pattern should take at most `goal` times as long as its twin. The two take turns, so that
// other work on the machine slows both. `is_right` sees the last results of each.
template <class Pattern, class Twin, class Check>
void compare(const char* name, const char* twin_name, double goal, Pattern pattern, Twin twin,
             Check is_right) {
    constexpr double kEnoughMs = 300;
    double least = 1e30, twin_least = 1e30, spent = 0;
    for (int run = 0; run < 2 || (run < 20 && spent < kEnoughMs); ++run) {
        const double ms = elapsed_ms(pattern), twin_ms = elapsed_ms(twin);
        least = std::min(least, ms);
        twin_least = std::min(twin_least, twin_ms);
        spent += ms + twin_ms;
    }
    std::printf("%s\t%s\t%g\t%g\t%g\t%s\n", name, twin_name, goal, least, twin_least,
                is_right() ? "right" : "wrong");
}

// A check that two arrays are equal. It then clears the first, for the next pattern that writes it.
template <class T>
auto same(T* found, const T* expected, size_t count) {
    return [=] {
        const bool equal = std::equal(found, found + count, expected);
        std::fill_n(found, count, T());
        return equal;
    };
}
