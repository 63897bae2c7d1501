// Math functions, beside the host's C library.
#include <cmath>
#include <limits>

#include "pairs.h"

constexpr int kN = 1 << 17;

template <class T, class Function>
__global__ void apply(T* out, const T* x, T y, Function function) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = function(x[i], y);
}

template <class T, class Function>
void measure(const char* name, double low, double high, Function function) {
    static T *x = managed<T>(kN), *out = managed<T>(kN), *host = managed<T>(kN);
    static volatile T second = 1.8;  // neither side's compiler may know it
    const T y = second;
    // In order, which suits the branches of the host's functions.
    for (int i = 0; i < kN; ++i) x[i] = low + (high - low) * (i + 0.5) / kN;
    auto close = [](T a, T b) {
        return std::abs(a - b) <= 10 * std::numeric_limits<T>::epsilon() * std::abs(b);
    };
    compare(name, "the host", 0.5, [&] { apply<<<kN / 256, 256>>>(out, x, y, function); },
            [&] { for (int i = 0; i < kN; ++i) host[i] = function(x[i], y); },
            [&] { return std::equal(out, out + kN, host, close); });
}

#define MEASURE(T, call, low, high) \
    measure<T>(#call, low, high, [] __host__ __device__(T x, T y) { return call; })

int main() {
    MEASURE(double, pow(x, y), 1, 260);
    MEASURE(double, exp(x), -9, 9);
    MEASURE(double, log(x), 0, 9);
    MEASURE(double, tan(x), -9, 9);
    MEASURE(double, atan2(x, y), -4, 4);
    MEASURE(double, tanh(x), -4, 4);
    MEASURE(double, erfc(x), -3, 3);
    MEASURE(double, lgamma(x), 0, 20);
    MEASURE(double, fmod(x, y), 0, 99);
    MEASURE(float, powf(x, y), 1, 260);
    MEASURE(float, sinf(x), -9, 9);
    MEASURE(float, erfcf(x), -3, 3);
}
