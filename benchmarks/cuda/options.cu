// options: Black-Scholes prices with a seasonal term. Transcendental functions at full precision.
#include "harness.h"

constexpr int kN = 4000000;
constexpr int kBlock = 256;

__global__ void options(float* price, const float* spot, const float* years, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float s = 50.0f + 100.0f * spot[i], t = 0.25f + 4.0f * years[i];
    float sigma = 0.3f + 0.05f * sinf(6.2831853f * t), spread = sigma * sqrtf(t);
    float d = (logf(s / 100.0f) + 0.02f * t) / spread + 0.5f * spread;
    float held = 0.5f + 0.5f * erff(0.70710678f * d);
    float owed = 0.5f + 0.5f * erff(0.70710678f * (d - spread));
    price[i] = s * held - 100.0f * expf(-0.02f * t) * owed;
}

int main() {
    std::vector<float> price(kN), spot(kN), years(kN);
    for (int i = 0; i < kN; ++i) {
        spot[i] = unit(i, 0);
        years[i] = unit(i, 1);
    }
    auto* d_price = upload(price);
    auto* d_spot = upload(spot);
    auto* d_years = upload(years);

    double ms = best_time(d_price, price.size(), Output::Overwritten, [&] {
        options<<<(kN + kBlock - 1) / kBlock, kBlock>>>(d_price, d_spot, d_years, kN);
    });
    report("options", ms, d_price, price.size(), 0.5);
}
