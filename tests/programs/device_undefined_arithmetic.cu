// Divisions and casts that C++ leaves undefined, on operands that the compiler cannot see.
#include <climits>
#include <cmath>
#include <cstdio>
#include <initializer_list>

template <class T> __global__ void quotient(T x, T y, T* out) { *out = x / y; }
template <class T> __global__ void remainder(T x, T y, T* out) { *out = x % y; }
template <class From, class To> __global__ void cast(From x, To* out) { *out = To(x); }

static void* cell;

template <class T> void show_cell() {
  T value;
  cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost);
  printf(" %llx", value & ~0ull >> (64 - 8 * sizeof value));
}

template <class T> void divide(const char* type, T x, T y) {
  printf("%s %lld by %lld:", type, (long long)x, (long long)y);
  quotient<<<1, 1>>>(x, y, (T*)cell);
  show_cell<T>();
  remainder<<<1, 1>>>(x, y, (T*)cell);
  show_cell<T>();
  printf("\n");
}

template <class T> void divide_by_zero(const char* type) {
  for (long long x : {0ll, 7ll, -7ll, 7ll << 40}) divide<T>(type, x, 0);
}

template <class... To, class From> void cast_to(const char* type, From x) {
  printf("%s %g:", type, x);
  ((cast<<<1, 1>>>(x, (To*)cell), show_cell<To>()), ...);
  printf("\n");
}

template <class From> void casts(const char* type) {
  for (double x : {double(NAN), HUGE_VAL, -HUGE_VAL, -1.5, 200.0, 300.0, -300.0, 40000.0, 70000.0,
                   -70000.0, 3e9, 5e9, -5e9, 1e19, 1e30, -1e30})
    cast_to<signed char, unsigned char, short, unsigned short, int, unsigned, long long,
            unsigned long long>(type, From(x));
}

int main() {
  cudaMalloc(&cell, 8);
  printf("quotient and remainder\n");
  divide_by_zero<int>("int");
  divide_by_zero<unsigned>("unsigned");
  divide_by_zero<long long>("long long");
  divide_by_zero<unsigned long long>("unsigned long long");
  divide("int", INT_MIN, -1);
  divide("long long", LLONG_MIN, -1ll);
  printf("casts to 8, 16, 32 and 64 bits, signed then unsigned\n");
  casts<float>("float");
  casts<double>("double");
  printf("status %s\n", cudaGetErrorName(cudaGetLastError()));
}
