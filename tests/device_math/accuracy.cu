// Prints the largest error of each inexact function, in ulp, against long double on the host.
// With it goes a hash of the results, by which two builds can be compared bit for bit.
#include <cmath>
#include <cstdio>
#include <cstring>
#include <limits>
#include <random>
#include <vector>

#ifndef SAMPLES
#define SAMPLES 4096
#endif

using Wide = long double;
const Wide PI = 3.14159265358979323846264338327950288L;

static Wide sinpi_wide(Wide x) {
  const Wide whole = rintl(x);
  if (x == whole) return 0 * x;
  return sinl(PI * (x - whole)) * (fmodl(whole, 2) ? -1 : 1);
}
static Wide cospi_wide(Wide x) { return sinpi_wide(0.5 - fabsl(remainderl(x, 2))) + 0; }

static Wide erfcx_wide(Wide x) {
  if (x < 10) return x < -100 ? HUGE_VALL : expl(x * x) * erfcl(x) * (1 + fmal(x, x, -(x * x)));
  Wide fraction = x;
  for (int k = 40; k > 0; k--) fraction = x + k / (2 * fraction);
  return 1 / (fraction * sqrtl(PI));
}

// The t with erf(t) = x and erfc(|t|) = complement, by Newton's method from the safe side.
static Wide erfinv_wide(Wide x, Wide complement) {
  if (!(complement > 0)) return complement == 0 ? x * HUGE_VALL : NAN;
  Wide t = complement > 0.5 ? 0 : sqrtl(-logl(complement));
  for (int step = 0; step < 9; step++) {
    const Wide slope = 2 / sqrtl(PI) * expl(-t * t);
    t += (complement > 0.5 ? fabsl(x) - erfl(t) : logl(erfcl(t) / complement) * erfcl(t)) / slope;
  }
  return copysignl(t, x);
}
static Wide erfcinv_wide(Wide y) { return erfinv_wide(1 - y, fminl(y, 2 - y)); }
static Wide normcdf_wide(Wide x) { return erfcl(-x / sqrtl(2)) / 2; }

static Wide bessel_i_wide(int order, Wide x) {
  if (!(fabsl(x) <= 800)) return (order ? x : fabsl(x)) * HUGE_VALL;
  Wide term = order ? x / 2 : 1, sum = term;
  for (int k = 1; k < 40 + fabsl(x); k++) sum += term = term * (x / 2) / k * (x / 2) / (k + order);
  return sum;
}

// X(name, arguments, reference, the interval where most of the action is)
#define FUNCTIONS(X)                                                                               \
  X(exp, (x), expl(x), -110, 90) X(exp2, (x), exp2l(x), -160, 130)                                 \
  X(exp10, (x), exp10l(x), -50, 40) X(expm1, (x), expm1l(x), -2, 2) X(log, (x), logl(x), 0, 3)     \
  X(log2, (x), log2l(x), 0, 3) X(log10, (x), log10l(x), 0, 3) X(log1p, (x), log1pl(x), -1, 2)      \
  X(pow, (x, y), powl(x, y), 0, 25) X(sin, (x), sinl(x), -1e5, 1e5) X(cos, (x), cosl(x), -9, 9)    \
  X(tan, (x), tanl(x), -9, 9) X(sinpi, (x), sinpi_wide(x), -3, 3)                                  \
  X(cospi, (x), cospi_wide(x), -3, 3) X(asin, (x), asinl(x), -1, 1) X(acos, (x), acosl(x), -1, 1)  \
  X(atan, (x), atanl(x), -4, 4) X(atan2, (x, y), atan2l(x, y), -4, 4)                              \
  X(sinh, (x), sinhl(x), -90, 90) X(cosh, (x), coshl(x), -90, 90) X(tanh, (x), tanhl(x), -3, 3)    \
  X(asinh, (x), asinhl(x), -3, 3) X(acosh, (x), acoshl(x), 1, 3) X(atanh, (x), atanhl(x), -1, 1)   \
  X(rsqrt, (x), 1 / sqrtl(x), 1, 4) X(cbrt, (x), cbrtl(x), 1, 8) X(rcbrt, (x), 1 / cbrtl(x), 1, 8) \
  X(hypot, (x, y), hypotl(x, y), -4, 4) X(rhypot, (x, y), 1 / hypotl(x, y), -4, 4)                 \
  X(norm3d, (x, y, x), hypotl(hypotl(x, y), x), -4, 4)                                             \
  X(rnorm4d, (x, y, y, x), 1 / (sqrtl(2) * hypotl(x, y)), -4, 4)                                   \
  X(erf, (x), erfl(x), -4, 4) X(erfc, (x), erfcl(x), -4, 28) X(erfcx, (x), erfcx_wide(x), -27, 40) \
  X(erfinv, (x), erfinv_wide(x, 1 - fabsl(x)), -1, 1) X(erfcinv, (x), erfcinv_wide(x), 0, 2)       \
  X(normcdf, (x), normcdf_wide(x), -39, 8)                                                         \
  X(normcdfinv, (x), 0 - sqrtl(2) * erfcinv_wide(2 * x), 0, 1) X(tgamma, (x), tgammal(x), -9, 36)  \
  X(lgamma, (fabs(x)), lgammal(fabsl(x)), 0, 10) X(fmod, (x, y), fmodl(x, y), -9, 9)               \
  X(remainder, (x, y), remainderl(x, y), -9, 9)                                                    \
  X(pow, (x, 1024 * y), powl(x, 1024 * y), 0.6, 1.6)                                               \
  X(pow, (x, rint(y)), powl(x, rintl(y)), -30, 30) X(tan, (x), tanl(x), -1e9, 1e9)                 \
  X(cyl_bessel_i0, (x), bessel_i_wide(0, x), -40, 40)                                              \
  X(cyl_bessel_i1, (x), bessel_i_wide(1, x), -40, 40)

template <class T> struct Sample { T x, y, result; };

template <class T> __global__ void evaluate(Sample<T>* sample) {
  sample += blockIdx.x * blockDim.x + threadIdx.x;
#define EVALUATE(name, arguments, ...)                                \
  {                                                                   \
    [[maybe_unused]] const T x = sample->x, y = sample->y;            \
    if constexpr (sizeof(T) == 4) sample->result = name##f arguments; \
    else sample->result = name arguments;                             \
    sample += SAMPLES;                                                \
  }
  FUNCTIONS(EVALUATE)
}

// Where functions have their special cases, and where their code changes course.
template <class T> std::vector<T> edges() {
  using Limits = std::numeric_limits<T>;
  const T sizes[] = {0, Limits::denorm_min(), Limits::min(), Limits::epsilon(), 0.5, 1, 2, 3, 8,
                     1 - Limits::epsilon() / 2, 1 + Limits::epsilon(), 171.5, 709.5, 745,
                     2 / Limits::epsilon() - 1, Limits::max(), Limits::infinity()};
  std::vector<T> both = {Limits::quiet_NaN()};
  for (T size : sizes) both.insert(both.end(), {size, -size});
  return both;
}

// First all pairs of edges. Of the others, half come from the interval, a quarter from moderate
// magnitudes and a quarter from all of them.
template <class T> void add_samples(std::vector<Sample<T>>& samples, double low, double high) {
  static std::mt19937_64 random;
  const auto fraction = [] { return (random() >> 11) * 0x1p-53; };
  const auto operand = [&](int i) -> T {
    if (i % 2) return low + (high - low) * fraction();
    const int reach = i % 4 ? 12 : std::numeric_limits<T>::max_exponent + 20;
    const double size = ldexp(1 + fraction(), int(random() % (2 * reach)) - reach);
    return random() % 2 ? size : -size;
  };
  const std::vector<T> special = edges<T>();
  for (T x : special)
    for (T y : special) samples.push_back({x, y});
  for (int i = special.size() * special.size(); i < SAMPLES; i++)
    samples.push_back({operand(i), operand(i + i / 4 % 2)});
}

// As CUDA counts it: the distance from the correctly rounded result.
template <class T> double error_in_ulp(T result, Wide exact) {
  using Limits = std::numeric_limits<T>;
  const T best = exact;
  if (std::isnan(result) && std::isnan(best)) return 0;
  if (result == best) return std::signbit(result) == std::signbit(best) ? 0 : HUGE_VAL;
  if (!std::isfinite(result) || !std::isfinite(best)) return HUGE_VAL;
  const int exponent = std::ilogb(std::fmax(std::fabs(best), Limits::min()));
  return ceill(fabsl(Wide(result) - best) / ldexpl(Limits::epsilon(), exponent));
}

template <class T>
void report(const char* name, const Sample<T>*& sample, Wide (*reference)(Wide, Wide)) {
  double worst = -1;
  Sample<T> culprit;
  unsigned long long hash = 0;
  for (int i = 0; i < SAMPLES; i++, sample++) {
    const double error = error_in_ulp(sample->result, reference(sample->x, sample->y));
    if (error > worst) worst = error, culprit = *sample;
    unsigned long long bits = 0;
    if (!std::isnan(sample->result)) memcpy(&bits, &sample->result, sizeof(T));
    hash = hash * 1000003 + bits;
  }
  printf("%s%s %g %llx at x=%a y=%a\n", name, sizeof(T) == 4 ? "f" : "", worst, hash, culprit.x,
         culprit.y);
}

template <class T> void measure() {
  std::vector<Sample<T>> samples;
#define ADD_SAMPLES(name, arguments, reference, low, high) add_samples(samples, low, high);
  FUNCTIONS(ADD_SAMPLES)
  const size_t bytes = samples.size() * sizeof samples[0];
  Sample<T>* on_device;
  cudaMalloc(&on_device, bytes);
  cudaMemcpy(on_device, samples.data(), bytes, cudaMemcpyHostToDevice);
  evaluate<<<SAMPLES / 128, 128>>>(on_device);
  cudaMemcpy(samples.data(), on_device, bytes, cudaMemcpyDeviceToHost);
  const Sample<T>* next = samples.data();
#define REPORT(name, arguments, reference, ...) \
  report(#name, next, [](Wide x, Wide y) -> Wide { return reference; });
  FUNCTIONS(REPORT)
}

int main() {
  measure<float>();
  measure<double>();
  return cudaGetLastError();
}
