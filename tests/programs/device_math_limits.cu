// Every inexact math function at zeros, infinities, NaN and the ends of its domain, to 3 digits.
#include <cmath>
#include <cstdio>

#define UNARY(X, s)                                                                             \
  X(exp##s(x)) X(exp2##s(x)) X(exp10##s(x)) X(expm1##s(x)) X(log##s(x)) X(log2##s(x))           \
  X(log10##s(x)) X(log1p##s(x)) X(sin##s(x)) X(cos##s(x)) X(tan##s(x)) X(sinpi##s(x))           \
  X(cospi##s(x)) X(asin##s(x)) X(acos##s(x)) X(atan##s(x)) X(sinh##s(x)) X(cosh##s(x))          \
  X(tanh##s(x)) X(asinh##s(x)) X(acosh##s(x)) X(atanh##s(x)) X(cbrt##s(x)) X(rcbrt##s(x))       \
  X(rsqrt##s(x)) X(erf##s(x)) X(erfc##s(x)) X(erfcx##s(x)) X(erfinv##s(x)) X(erfcinv##s(x))     \
  X(normcdf##s(x)) X(normcdfinv##s(x)) X(tgamma##s(x)) X(lgamma##s(x)) X(j0##s(x)) X(j1##s(x))  \
  X(y0##s(x)) X(y1##s(x)) X(jn##s(3, x + 4)) X(jn##s(-1, x)) X(yn##s(2, x + 1)) X(yn##s(-1, x)) \
  X(cyl_bessel_i0##s(x)) X(cyl_bessel_i1##s(x)) X(sincos##s(x, &u, &v), u - 2 * v)              \
  X(sincospi##s(x, &u, &v), u - 2 * v)
#define BINARY(X, s)                                                                           \
  X(pow##s(x, y)) X(atan2##s(x, y)) X(hypot##s(x, y)) X(rhypot##s(x, y)) X(norm3d##s(x, y, 1)) \
  X(rnorm4d##s(x, 0, y, 0))
#define FAST_UNARY(X)                                                                             \
  X(__expf(x)) X(__exp10f(x)) X(__logf(x)) X(__log2f(x)) X(__log10f(x)) X(__sinf(x)) X(__cosf(x)) \
  X(__tanf(x)) X(__tanhf(x)) X(__sincosf(x, &u, &v), u - 2 * v) X(__fdividef(x, 1e38f))
#define FAST_BINARY(X) X(__powf(x, y)) X(__fdividef(x, y))

constexpr int COUNT = 12;
__device__ double inputs[COUNT] = {0, -0.0, 0.5, -0.5, 1, -1, 2, -2, 3, INFINITY, -INFINITY, NAN};

#define STORE(...) *out = (__VA_ARGS__), out += blockDim.x * blockDim.y;
#define KERNEL(name, T, ...)                                                   \
  __global__ void name(double* out) {                                          \
    [[maybe_unused]] T x = inputs[threadIdx.x], y = inputs[threadIdx.y], u, v; \
    out += threadIdx.y * COUNT + threadIdx.x;                                  \
    __VA_ARGS__                                                                \
  }
KERNEL(unary_float, float, UNARY(STORE, f) FAST_UNARY(STORE))
KERNEL(unary_double, double, UNARY(STORE, ))
KERNEL(binary_float, float, BINARY(STORE, f) FAST_BINARY(STORE))
KERNEL(binary_double, double, BINARY(STORE, ))

// A function of two arguments gets a line for each y.
template <int functions>
void show(void (*kernel)(double*), int lines, const char* const (&names)[functions]) {
  static double results[functions * COUNT * COUNT];
  double* out;
  cudaMalloc(&out, sizeof results);
  kernel<<<1, dim3(COUNT, lines)>>>(out);
  cudaMemcpy(results, out, sizeof results, cudaMemcpyDeviceToHost);
  for (int line = 0; line < functions * lines; line++) {
    printf("%-20s", names[line / lines]);
    for (int i = 0; i < COUNT; i++) {
      const double value = results[line * COUNT + i];
      std::isnan(value) ? printf(" nan") : printf(" %.3g", value);
    }
    printf("\n");
  }
}

int main() {
#define NAME(...) #__VA_ARGS__,
  show(unary_float, 1, {UNARY(NAME, f) FAST_UNARY(NAME)});
  show(unary_double, 1, {UNARY(NAME, )});
  show(binary_float, COUNT, {BINARY(NAME, f) FAST_BINARY(NAME)});
  show(binary_double, COUNT, {BINARY(NAME, )});
  printf("status %s\n", cudaGetErrorName(cudaGetLastError()));
}
