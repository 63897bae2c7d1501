// long double has the host's layout and format on the device, and a double's arithmetic.
// The expected output is what the C++ standard requires: nvcc leaves the values' passage undefined.
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <limits>

struct Record {
  char tag;
  long double value;
  alignas(std::max_align_t) int after;
};

__global__ void work(const Record* from, Record* to, long double* row) {
  const int i = threadIdx.x;
  to[i] = from[i];
  to[i].after += sizeof(Record) + alignof(std::max_align_t);
  const long double twice = 2.0L * double(row[i]);
  using Wide = decltype(Record::value);
  new (row + i) Wide(double(-std::fabs(twice)));
}

int main() {
  using Limits = std::numeric_limits<double>;
  const double values[] = {0, -0.0, 1, -1.0 / 3, 1e300, Limits::denorm_min(), 1e-310,
                           Limits::min(), -Limits::infinity(), Limits::quiet_NaN()};
  Record* records;
  long double* row;
  cudaMallocManaged(&records, 80 * sizeof *records);
  cudaMallocManaged(&row, 40 * sizeof *row);
  for (int i = 0; i < 40; ++i) records[i] = {'a', 1.0L / (i + 1), i}, row[i] = values[i % 10];
  work<<<1, 40>>>(records, records + 40, row);
  cudaDeviceSynchronize();
  for (int i = 30; i < 40; ++i) {
    const Record& copy = records[40 + i];
    printf("%d %d %.17Lg\n", copy.value == records[i].value, copy.after, row[i]);
  }
}
