// Inputs, timing and checksums for the benchmarks. ../peers.py does the same for OpenCL.
#pragma once

#include <cuda_runtime.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

inline void check(cudaError_t err) {
    if (err != cudaSuccess) {
        std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(err));
        std::exit(1);
    }
}

// Element i of input stream `seed`.
inline unsigned hashed(unsigned i, unsigned seed) {
    unsigned x = i + (seed << 28);
    for (int round = 0; round < 3; ++round) x = (x ^ (x >> 15)) * 0x9E3779B1u;
    return x;
}

// The same, as a float in [0, 1).
inline float unit(unsigned i, unsigned seed) { return (hashed(i, seed) >> 8) / 16777216.0f; }

template <class T>
T* upload(const std::vector<T>& host) {
    T* device;
    check(cudaMalloc(&device, host.size() * sizeof(T)));
    check(cudaMemcpy(device, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice));
    return device;
}

enum class Output { Overwritten, Accumulated };

// The least time in milliseconds of five launches, after one to warm up.
template <class T, class Launch>
double best_time(T* output, size_t count, Output kind, Launch launch) {
    constexpr int kTimed = 5;
    double best = 1e30;
    for (int run = 0; run <= kTimed; ++run) {
        // The checksum must be that of the last launch alone.
        if (run == kTimed || kind == Output::Accumulated)
            check(cudaMemset(output, 0, count * sizeof(T)));
        check(cudaDeviceSynchronize());
        auto start = std::chrono::steady_clock::now();
        launch();
        check(cudaDeviceSynchronize());
        std::chrono::duration<double, std::milli> ms = std::chrono::steady_clock::now() - start;
        check(cudaGetLastError());
        if (run > 0 && ms.count() < best) best = ms.count();
    }
    return best;
}

// The weights are signed by default, so that a misplaced element changes the checksum too.
template <class T>
void report(const char* name, double ms, const T* output, size_t count, double bias = -0.5) {
    std::vector<T> host(count);
    check(cudaMemcpy(host.data(), output, count * sizeof(T), cudaMemcpyDeviceToHost));
    double checksum = 0;
    for (size_t i = 0; i < count; ++i) checksum += host[i] * (unit(i, 15) + bias);
    std::printf("%s ms=%.4f checksum=%.9e\n", name, ms, checksum);
}
