// This machine's memory bandwidth and multiply-add rate, on all its cores and its widest vectors.
#include <sched.h>
#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <thread>
#include <vector>

#ifdef __AVX512F__
constexpr int kLanes = 16;
#elif defined(__AVX__)
constexpr int kLanes = 8;
#else
constexpr int kLanes = 4;
#endif
using Vector = float __attribute__((ext_vector_type(kLanes)));

constexpr long kVectors = 40000000 / kLanes, kRounds = 5000000;
constexpr int kChains = 12, kRepeats = 10;

volatile float sink = 0.999f;

Vector* filled() {
    size_t bytes = kVectors * sizeof(Vector);
    void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(start, bytes, MADV_HUGEPAGE);
    return std::fill_n(static_cast<Vector*>(start), kVectors, Vector(1)) - kVectors;
}

// The least time in seconds in which the cores, each given its share of the vectors, do `work`.
template <class Work>
double best_time(int cores, Work work) {
    double best = 1e30;
    for (int repeat = 0; repeat < kRepeats; ++repeat) {
        auto start = std::chrono::steady_clock::now();
        std::vector<std::thread> threads;
        for (long n = 0; n < cores; ++n)
            threads.emplace_back(work, kVectors * n / cores, kVectors * (n + 1) / cores);
        for (std::thread& thread : threads) thread.join();
        best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    return best;
}

int main() {
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    const int cores = CPU_COUNT(&allowed);
    Vector *a = filled(), *b = filled(), *c = filled();
    double reading = best_time(cores, [=](long from, long to) {
        Vector sum = 0;
        for (long i = from; i < to; ++i) sum += a[i] + b[i] * c[i];
        sink = sum[0] + sum[kLanes - 1];
    });
    double computing = best_time(cores, [](long, long) {
        Vector x[kChains], scale = sink;
        for (Vector& chain : x) chain = sink;
        for (long i = 0; i < kRounds; ++i)
            for (Vector& chain : x) chain = __builtin_elementwise_fma(chain, scale, scale);
        for (Vector& chain : x) __asm__ volatile("" ::"m"(chain));
    });
    std::printf("bytes=%g flops=%g\n", 3.0 * kVectors * sizeof(Vector) / reading,
                2.0 * kLanes * kChains * kRounds * cores / computing);
}
