// The time of an empty launch and the wait for it.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>

template <class Launch>
void report_launch(const char* name, Launch launch) {
    constexpr int kLaunches = 2000;
    double best = 1e30;
    for (int repeat = 0; repeat < 5; ++repeat) {
        auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < kLaunches; ++i) launch();
        std::chrono::duration<double, std::micro> spent = std::chrono::steady_clock::now() - start;
        best = std::min(best, spent.count() / kLaunches);
    }
    std::printf("%s: %.2f us\n", name, best);
}
